//go:build unix

package proc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cliplan/lang/limit"
)

// roles are programs that the test binary can stand in for.
var roles = map[string]func(args []string){}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		roles[os.Args[1]](os.Args[2:])
		return
	}
	os.Exit(m.Run())
}

func folder(t testing.TB) *Folder {
	t.Helper()
	seed := Empty()
	f, err := seed.Folder()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(f.Release(), seed.Close()); err != nil {
			t.Error(err)
		}
	})
	return f
}

func in(f *Folder, args ...string) Command {
	return Command{Args: args, Dir: f.Root, Env: f.Env(), Folder: f}
}

func shell(t *testing.T, script string) Command { return in(folder(t), "sh", "-c", script) }

func role(t *testing.T, args ...string) Command {
	self, _ := os.Executable()
	return in(folder(t), append([]string{self}, args...)...)
}

func start(t *testing.T, c Command) *Process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Second)
	t.Cleanup(cancel)
	p, err := Start(ctx, c)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func run(t *testing.T, c Command) Result {
	t.Helper()
	r := start(t, c).Wait()
	if r.Killed != nil {
		t.Fatalf("killed: %v", r.Killed)
	}
	return r
}

func TestEndings(t *testing.T) {
	for _, row := range []struct {
		name, script, stdin    string
		exit                   int
		signal, stdout, stderr string
	}{
		{name: "both streams", script: "echo a; echo b >&2; exit 3", exit: 3, stdout: "a\n", stderr: "b\n"},
		{name: "bytes", script: `printf '\0\377\r\n'`, stdout: "\x00\xff\r\n"},
		{name: "signal", script: "kill -TERM $$", exit: 143, signal: "SIGTERM"},
		{name: "no input", script: "cat"},
		{name: "more input than a pipe holds", script: "cat", stdin: strings.Repeat("x", 1<<20), stdout: strings.Repeat("x", 1<<20)},
		{name: "input that is not read", script: "true", stdin: strings.Repeat("x", 1<<20)},
		{name: "no way to the user's terminal", script: "(: </dev/tty) 2>/dev/null || echo none", stdout: "none\n"},
	} {
		t.Run(row.name, func(t *testing.T) {
			c := shell(t, row.script)
			c.Stdin = row.stdin
			if r := run(t, c); r.Exit != row.exit || r.Signal != row.signal || r.Stdout != row.stdout || r.Stderr != row.stderr {
				t.Errorf("got exit %d, signal %q, stdout %.40q, stderr %q", r.Exit, r.Signal, r.Stdout, r.Stderr)
			}
		})
	}
}

func TestCannotStart(t *testing.T) {
	f := folder(t)
	f.Write("plain", "text")
	f.Write("crlf", "#!/bin/sh\r\n")
	os.WriteFile(filepath.Join(f.Root, "bare"), []byte("echo\n"), 0o755)
	for want, args := range map[string][]string{
		"the command is empty":    nil,
		"is not on PATH":          {"no-such-program"},
		"no shell splits":         {"git status"},
		"there is no such file":   {"./missing"},
		"not executable":          {"./plain"},
		"it is a folder":          {"../home"},
		"interpreter is missing":  {"./crlf"},
		"a script needs a #!":     {"./bare"},
		"argument 1 holds a NUL":  {"echo", "a\x00"},
		"are too long; pass larg": {"echo", strings.Repeat("x", 8<<20)},
	} {
		if _, err := Run(t.Context(), in(f, args...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEnvironmentIsBare(t *testing.T) {
	t.Setenv("SHOP_TOKEN", "secret")
	t.Setenv("SHOP_MODE", "test")
	c := shell(t, `echo "[$SHOP_TOKEN] $TZ $HOME $PWD"`)
	if got, want := run(t, c).Stdout, fmt.Sprintf("[] UTC %s %s\n", c.Folder.Home, c.Folder.Root); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	env := Env{"SHOP_MODE=old"}
	env.Inherit("SHOP_*", "NOT_SET_ANYWHERE")
	if slices.Sort(env); !slices.Equal(env, Env{"SHOP_MODE=test", "SHOP_TOKEN=secret"}) {
		t.Errorf("inherited %q", env)
	}
}

func TestContextKills(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	p, err := Start(ctx, shell(t, "trap '' TERM INT; echo up; sleep 600"))
	if err != nil {
		t.Fatal(err)
	}
	p.Await(ctx, func(out, _ string) bool { return out != "" })
	cause := errors.New("too slow")
	cancel(cause)
	if r := p.Wait(); r.Killed != cause || r.Stdout != "up\n" {
		t.Errorf("got %+v", r)
	}
}

func TestOutputPastTheLimit(t *testing.T) {
	defer func(was int64) { limit.Data.Max = was }(limit.Data.Max)
	limit.Data.Max = 4
	if r := run(t, shell(t, "printf 1234")); r.Stdout != "1234" {
		t.Errorf("at the limit: %+v", r)
	}
	for _, script := range []string{"printf 12345", "yes >&2"} {
		var past *limit.Error
		if r := start(t, shell(t, script)).Wait(); !errors.As(r.Killed, &past) {
			t.Errorf("%s: %+v", script, r)
		}
	}
}

func TestDialogue(t *testing.T) {
	const prompts = `printf 'name? '; read a; printf 'name? '; read b; echo "$a+$b"`
	answers := []Send{{After: "name? ", Text: "x\n"}, {After: "name? ", Text: "y\n"}}
	for _, row := range []struct {
		name, script, stdin string
		terminal            bool
		sends               []Send
		stdout              string
		exit, unsent        int
	}{
		{name: "pipes", script: prompts, sends: answers, stdout: "name? name? x+y\n"},
		{name: "terminal", script: prompts, terminal: true, sends: answers, stdout: "name? x\nname? y\nx+y\n"},
		{name: "is a terminal", script: "test -t 0 -a -t 1 && stty size >&2", terminal: true, stdout: "24 80\n"},
		{name: "no CR to add, which is slow", script: "stty -a | grep -c -e -onlcr; stty onlcr; echo a", terminal: true, stdout: "1\na\n"},
		{name: "typed input ends", script: "cat >/dev/null", stdin: "a\n", terminal: true, stdout: "a\n"},
		{name: "ctrl-c", script: "trap 'exit 7' INT; stty -echo; echo up; read a", terminal: true, sends: []Send{{After: "up\n", Text: "\x03"}}, stdout: "up\n", exit: 7},
		{name: "signal", script: "echo up >&2; read a", sends: []Send{{After: "up", Signal: Terminate}}, exit: 143},
		{name: "prompt never comes", script: "printf 'name? '; read a", sends: answers, stdout: "name? ", unsent: 1},
	} {
		t.Run(row.name, func(t *testing.T) {
			c := shell(t, row.script)
			c.Stdin, c.Terminal, c.Sends = row.stdin, row.terminal, row.sends
			if r := run(t, c); r.Stdout != row.stdout || r.Exit != row.exit || len(r.Unsent) != row.unsent {
				t.Errorf("got %+v", r)
			}
		})
	}
}

func TestLongLived(t *testing.T) {
	c := shell(t, `trap '' TERM; while read line; do echo "got $line"; done`)
	c.OpenEnd = true
	p := start(t, c)
	replies := bufio.NewReader(p.Stdout())
	for _, word := range []string{"a", "b"} {
		fmt.Fprintln(p.Stdin(), word)
		if reply, err := replies.ReadString('\n'); reply != "got "+word+"\n" {
			t.Fatalf("got %q, %v", reply, err)
		}
	}
	if r := p.Stop(Terminate, time.Millisecond); r.Signal != "SIGKILL" || r.Killed != nil {
		t.Errorf("got %+v", r)
	}
	if rest, err := replies.ReadString('\n'); rest != "" || err == nil {
		t.Errorf("after the end: %q, %v", rest, err)
	}
}

func TestFreshScriptsAreNeverBusy(t *testing.T) {
	var all sync.WaitGroup
	for range 4 {
		f := folder(t)
		all.Go(func() {
			for range 25 {
				f.Write("script", "#!/bin/sh\n")
				if _, err := Run(t.Context(), in(f, "./script")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
}

// BenchmarkSpawn sets a whole case, guard and folder included, beside os/exec.
func BenchmarkSpawn(b *testing.B) {
	b.Run("bare", func(b *testing.B) {
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				exec.Command("/bin/echo", runtime.GOOS).Output()
			}
		})
	})
	b.Run("case", func(b *testing.B) {
		seed := Empty()
		defer seed.Close()
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				f, _ := seed.Folder()
				Run(b.Context(), in(f, "/bin/echo", runtime.GOOS))
				f.Release()
			}
		})
	})
}
