package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"cliplan/lang"
)

// A site is a project with a temporary folder of its own, so that all that a run leaves can be seen.
type site struct {
	*testing.T
	project, temp, marks string
}

func newSite(t *testing.T, files map[string]string) site {
	t.Parallel()
	top, err := os.MkdirTemp("/tmp", "site-") // which any user can reach
	if err != nil {
		t.Fatal(err)
	}
	s := site{t, filepath.Join(top, "project"), filepath.Join(top, "temp"), filepath.Join(top, "marks")}
	t.Cleanup(func() {
		s.chmodProject(0o755, 0o644)
		os.RemoveAll(top)
	})
	for name, text := range files {
		s.must(lang.WriteFile(filepath.Join(s.project, name), []byte(strings.ReplaceAll(text, "MARKS", s.marks))))
	}
	for _, dir := range []string{top, s.temp, s.marks} {
		s.must(os.MkdirAll(dir, 0o777))
		s.must(os.Chmod(dir, 0o777))
	}
	return s
}

func (s site) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s site) chmodProject(folders, files fs.FileMode) {
	s.must(filepath.WalkDir(s.project, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			return os.Chmod(path, folders)
		}
		return os.Chmod(path, files)
	}))
}

type started struct {
	*exec.Cmd
	output *bytes.Buffer
}

func (s site) start(args ...string) started {
	r := started{exec.Command(args[0], args[1:]...), new(bytes.Buffer)}
	r.Dir, r.Env, r.Stdout, r.Stderr = s.project, append(os.Environ(), "CI=", "TMPDIR="+s.temp), r.output, r.output
	s.must(r.Start())
	s.Cleanup(func() { r.Process.Kill() })
	return r
}

// expect waits for a run, which must end with a code and have printed each text.
func (s site) expect(r started, code int, texts ...string) {
	s.Helper()
	r.Wait()
	if r.ProcessState.ExitCode() != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(r.output.String(), text) }) {
		s.Errorf("%v: want exit code %d and %q, got %v and\n%s", r.Args, code, texts, r.ProcessState, r.output)
	}
}

func (s site) await(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatal("waited in vain for ", what)
		}
	}
}

func entriesOf(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (s site) awaitMarks(n int) {
	s.await(fmt.Sprint(n, " marks"), func() bool { return len(entriesOf(s.marks)) >= n })
}

// awaitNoStrays waits for the end of the processes that have marked their ids.
func (s site) awaitNoStrays() {
	for _, pid := range entriesOf(s.marks) {
		s.await("the end of process "+pid, func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

func (s site) wantLeft(want ...string) {
	if s.Helper(); !slices.Equal(entriesOf(s.temp), want) {
		s.Errorf("the temporary folder holds %v, want %v", entriesOf(s.temp), want)
	}
}

const quickPlan = `
cli "true" { command = ["true"] }
contract "quick" {
  cli = cli.true
  case "c" {}
}`

// busyPlan never ends. Each of its programs marks three processes: itself, a child and a grandchild.
const busyPlan, busyMarks = `
locals {
  family = "trap '' HUP; : >MARKS/$$; sh -c ': >MARKS/$$; sleep 600 & : >MARKS/$!; wait' & "
}
cli "sh" { command = ["sh", "-c"] }
seed "s" { files = { a = "a" } }
exec "helper" { command = ["sh", "-c", "${local.family} wait"] }
service "server" {
  cli  = cli.sh
  args = ["${local.family} echo ready; wait"]
  ready { output = "ready" }
}
mcp "silent" {
  cli     = cli.sh
  args    = ["${local.family} wait"]
  timeout = "10m"
}
contract "c" {
  cli     = cli.sh
  seed    = seed.s
  timeout = "10m"
  args    = ["${local.family} wait", service.server.url]
  case "piped" {
    expect { stdout = snapshot() }
  }
  case "terminal" { tty = true }
}`, 5 * 3

func TestASignalEndsEverything(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newSite(t, map[string]string{"busy.hcl": busyPlan})
			r := s.start("env", "--default-signal=HUP", "cliplan", "run", "busy.hcl", "-j", "8", "--update")
			s.awaitMarks(busyMarks)
			s.must(r.Process.Signal(signal))
			s.expect(r, 130, "interrupted")
			s.awaitNoStrays()
			s.wantLeft()
			if written := entriesOf(s.project); len(written) != 1 {
				t.Errorf("the project holds %v", written)
			}
		})
	}
}

func TestALaterRunClearsWhatAKilledOneLeft(t *testing.T) {
	s := newSite(t, map[string]string{"busy.hcl": busyPlan, "quick.hcl": quickPlan})
	s.expect(s.start("cliplan", "run", "quick.hcl", "--keep"), 0)
	// A lock that has yet to be taken, another machine's, and files that only look like one.
	for name, text := range map[string]string{
		"cliplan-1.lock": "", "cliplan-1-2": "", "cliplan-2.lock": "held by cliplan on another host\n", "cliplan-2-1": "",
		"cliplan-notes.lock": "x", "cliplan-notes-1": "", "cliplan-2027.lock": "4711", "cliplan-2027-01": "",
	} {
		s.must(os.WriteFile(filepath.Join(s.temp, name), []byte(text), 0o600))
	}
	spared := entriesOf(s.temp)

	r := s.start("cliplan", "run", "busy.hcl", "-j", "8", "--update")
	s.awaitMarks(busyMarks)
	inUse := entriesOf(s.temp)
	s.expect(s.start("cliplan", "run", "quick.hcl"), 0)
	s.wantLeft(inUse...)

	s.must(r.Process.Kill())
	s.expect(r, -1)
	s.awaitNoStrays()
	s.wantLeft(inUse...)
	s.expect(s.start("cliplan", "run", "quick.hcl"), 0)
	s.wantLeft(spared...)
}

func TestARunUnderNohupOutlivesItsTerminal(t *testing.T) {
	s := newSite(t, map[string]string{"plan.hcl": `
cli "sh" { command = ["sh", "-c"] }
contract "c" {
  cli = cli.sh
  case "c" {
    run "waits" { args = [": >MARKS/$$; until test -e MARKS/go; do sleep 0.01; done"] }
    run "can_be_hung_up" {
      args = ["kill -HUP $$"]
      expect { signal = "SIGHUP" }
    }
  }
}`})
	r := s.start("nohup", "cliplan", "run", "plan.hcl")
	s.awaitMarks(1)
	s.must(r.Process.Signal(syscall.SIGHUP))
	s.must(os.WriteFile(filepath.Join(s.marks, "go"), nil, 0o600))
	s.expect(r, 0, "2 passed")
}

func TestAnInnerRunDiesWithItsCase(t *testing.T) {
	s := newSite(t, map[string]string{"busy.hcl": busyPlan, "outer.hcl": `
cli "inner" { command = ["cliplan", "run", "./busy.hcl", "-j", "8", "--update"] }
contract "outer" {
  cli     = cli.inner
  network = "loopback"
  timeout = "10m"
  case "c" {}
}`})
	r := s.start("cliplan", "run", "outer.hcl")
	s.awaitMarks(busyMarks)
	s.must(r.Process.Signal(syscall.SIGINT))
	s.expect(r, 130)
	s.awaitNoStrays()
	s.wantLeft()
}

// writingPlan changes its seed, leaves what its owner cannot delete, and has a snapshot.
const writingPlan = `
cli "sh" { command = ["sh", "-c"] }
seed "s" { from = "fixture" }
contract "c" {
  cli  = cli.sh
  seed = seed.s
  case "c" {
    for_each = range(12)
    args     = ["echo ${each.value} >>d/a; cat d/a; mkdir -p x/y; touch x/y/z; chmod 0 x/y x; chmod 555 d . ~"]
    expect { stdout = "a\n${each.value}\n" }
  }
  case "stored" {
    args = ["seq 2000"]
    expect { stdout = snapshot("stored.txt") }
  }
}`

func TestTwoRunsAtOnce(t *testing.T) {
	s := newSite(t, map[string]string{"plan.hcl": writingPlan, "fixture/d/a": "a\n"})
	for _, r := range []started{s.start("cliplan", "run", "plan.hcl", "--update"), s.start("cliplan", "run", "plan.hcl", "--update")} {
		s.expect(r, 0, "13 passed")
	}
	s.expect(s.start("cliplan", "run", "plan.hcl"), 0, "13 passed")
	s.wantLeft()
	if written := entriesOf(s.project); len(written) != 3 {
		t.Errorf("the project holds %v", written)
	}
}

func TestAnOrdinaryUserInAReadOnlyCheckout(t *testing.T) {
	s := newSite(t, map[string]string{"plan.hcl": writingPlan, "fixture/d/a": "a\n", "stored.txt": "old\n"})
	s.chmodProject(0o555, 0o444)
	command := []string{"cliplan"}
	if os.Geteuid() == 0 {
		program, err := exec.LookPath("cliplan")
		s.must(err)
		reachable := filepath.Join(s.marks, "cliplan")
		s.must(exec.Command("install", "-m", "755", program, reachable).Run())
		if command = []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", reachable}; exec.Command(command[0], append(command[1:], "version")...).Run() != nil {
			t.Skip("root cannot become another user here")
		}
	}
	s.expect(s.start(append(command, "run", "plan.hcl", "--only", "contract.c.c")...), 0, "12 passed")
	s.expect(s.start(append(command, "run", "plan.hcl", "--update")...), 2, "stored.txt", "permission denied")
	s.expect(s.start(append(command, "record", "-o", "new.hcl", "--", "no-such-program")...), 2)
	s.wantLeft()
}

// onSmallDisk runs shell with a folder replaced by a file system of 64 KiB.
func (s site) onSmallDisk(dir, script string) started {
	mounting := []string{"unshare", "--map-root-user", "--mount", "sh", "-c"}
	mount := "mount -t tmpfs -o size=64k tmpfs " + lang.Resolve(s.project, dir)
	if exec.Command(mounting[0], append(mounting[1:], mount)...).Run() != nil {
		s.Skip("a small file system cannot be mounted here")
	}
	return s.start(append(mounting, mount+" && "+script)...)
}

func TestAFullTemporaryFolder(t *testing.T) {
	s := newSite(t, map[string]string{"fixture/big": strings.Repeat("x", 40<<10), "plan.hcl": `
cli "true" { command = ["true"] }
seed "s" { from = "fixture" }
contract "c" {
  cli = cli.true
  case "seeded" { seed = seed.s }
  case "written" { write = { big = format("%100000s", "x") } }
}`})
	r := s.onSmallDisk(s.temp, `cliplan run plan.hcl -j 1; echo "exit $? left [$(ls $TMPDIR)]"`)
	s.expect(r, 0, "ERROR contract.c.seeded", "ERROR contract.c.written", "no space left on device", "exit 2 left []")
}

func TestAFullDiskLosesNothing(t *testing.T) {
	s := newSite(t, map[string]string{"out/.keep": "", "plan.hcl": `
cli "seq" { command = ["seq", "2000"] }
seed "s" { files = { "a.txt" = "new" } }
corpus "c" {
  seed = seed.s
  to   = "out/corpus"
}
contract "c" {
  cli = cli.seq
  case "c" {
    expect { stdout = snapshot("out/stored.txt") }
  }
}`})
	r := s.onSmallDisk("out", `mkdir out/corpus; echo old | tee out/stored.txt out/plan.hcl >out/corpus/a.txt; cat /dev/zero >out/filler
		cliplan run plan.hcl --update; run=$?
		cliplan init --force -o out/plan.hcl
		echo exits $run $? hold $(cat out/stored.txt out/plan.hcl out/corpus/*) among $(ls -A out out/corpus)`)
	s.expect(r, 0, "no space left on device", "exits 2 2 hold old old old among out: corpus filler plan.hcl stored.txt out/corpus: a.txt\n")
	s.wantLeft()
}
