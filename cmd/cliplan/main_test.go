package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"cliplan/steps/proc"
)

var update = flag.Bool("update", false, "rewrite docs/reference and the files that scripts compare with cmp")

// programs are on the PATH of every test. A test file may add a stand-in from its init.
var programs = map[string]func(){"cliplan": main}

// The race detector waits for a second in os.Exit(0), unless GORACE says otherwise. A
// case's bare environment lacks that, so there programs end by syscall.Exit.
func TestMain(m *testing.M) {
	if _, set := os.LookupEnv("GORACE"); !set {
		programs["cliplan"] = func() { syscall.Exit(dispatch(os.Args[1:])) }
	}
	for name, program := range programs {
		programs[name] = func() {
			program()
			syscall.Exit(0)
		}
	}
	testscript.Main(withGORACE{m}, programs)
}

// withGORACE runs the tests so that a race in a cliplan that they start fails it, without the wait.
type withGORACE struct{ *testing.M }

func (m withGORACE) Run() int {
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	return m.M.Run()
}

func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: *update, RequireExplicitExec: true, RequireUniqueNames: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			checkout, err := filepath.Abs("../..")
			env.Setenv("CHECKOUT", checkout)
			return err
		},
		Condition: func(name string) (bool, error) {
			if name != "guard" {
				return false, errors.New("there is no condition " + name)
			}
			return proc.GuardError() == nil, nil
		},
	})
}

// exits is `exits CODE PROGRAM [ARG...]`: exec, with the exit code checked.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// cliplan runs the command in a folder, and returns all its output and its exit code.
func cliplan(t testing.TB, dir string, args ...string) (string, int) {
	t.Helper()
	cmd := exec.Command("cliplan", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CI=")
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}
