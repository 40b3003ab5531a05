package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// manySnapshots has cases that each store one letter many times.
const manySnapshots = `
variable "letter" { default = "a" }
check "c" {
  for_each = range(200)
  value    = "${replace(format("%5000s", ""), " ", var.letter)}\n"
  expect { value = snapshot() }
}`

// wantWhole fails unless each snapshot, and the report, is all of what some run wrote.
func (s site) wantWhole() {
	whole := regexp.MustCompile(`^(a+|b+|c+)\n$`)
	paths, _ := filepath.Glob(filepath.Join(s.project, "snapshots/plan/*.txt"))
	for _, path := range paths {
		if text, _ := os.ReadFile(path); len(text) != 5001 || !whole.Match(text) {
			s.Errorf("%s has %d bytes", path, len(text))
		}
	}
	if text, _ := os.ReadFile(filepath.Join(s.project, "r.json")); len(paths) != 200 || !json.Valid(text) {
		s.Errorf("there are %d snapshots, and the report is %.200s", len(paths), text)
	}
}

func (s site) update(letter string) started {
	return s.start("cliplan", "run", "plan.hcl", "--update", "--report", "json=r.json", "--var", "letter="+letter)
}

func TestTwoUpdatesLeaveWholeFiles(t *testing.T) {
	s := newSite(t, map[string]string{"plan.hcl": manySnapshots})
	for _, r := range []started{s.update("b"), s.update("c")} {
		s.expect(r, 0, "200 passed")
	}
	s.wantWhole()
}

func TestAnEndedUpdateLeavesWholeFiles(t *testing.T) {
	s := newSite(t, map[string]string{"plan.hcl": manySnapshots})
	s.expect(s.update("a"), 0)
	first := filepath.Join(s.project, "snapshots/plan", entriesOf(filepath.Join(s.project, "snapshots/plan"))[0])
	for letter, signal := range map[string]syscall.Signal{"b": syscall.SIGINT, "c": syscall.SIGKILL} {
		s.must(os.Remove(first))
		r := s.update(letter)
		s.await("the first snapshot", func() bool { _, err := os.Stat(first); return err == nil })
		r.Process.Signal(signal) // it may have ended already
		r.Wait()
		s.wantWhole()
	}
	s.must(os.WriteFile(filepath.Join(filepath.Dir(first), ".cliplan-1.tmp"), []byte("half"), 0o644))
	s.expect(s.start("cliplan", "lint", "plan.hcl"), 0, ".cliplan-1.tmp is orphaned")
}

func TestOutputThatCannotBeWritten(t *testing.T) {
	s := newSite(t, map[string]string{"plan.hcl": manySnapshots, "log": "earlier\n"})
	for script, want := range map[string]string{
		`(cliplan run plan.hcl -v; echo "exit $?" >&2) | head -1 >/dev/null`:                                 "exit 1\n",
		`cliplan run plan.hcl >&-; echo "exit $?"`:                                                           "exit 1\n",
		`cliplan run plan.hcl --report json=r.json >/dev/full; echo "exit $?" $(head -c 26 r.json)`:          "no space left on device\nexit 2 {\"schema\":1,\"passed\":false\n",
		`cliplan run plan.hcl --report junit=/dev/full >/dev/null; echo "exit $?"`:                           "no space left on device\nexit 2\n",
		`cliplan run plan.hcl --report markdown=/dev/stdout >>log; head -2 log`:                              "earlier\n## cliplan: FAIL\n",
		`cliplan run plan.hcl --report json=plan.hcl 2>/dev/null; echo "exit $?" $(grep -c letter plan.hcl)`: "exit 2 2\n",
	} {
		r := s.start("sh", "-c", script)
		if r.Wait(); !strings.HasSuffix(r.output.String(), want) || strings.Contains(r.output.String(), "broken pipe") {
			t.Errorf("%s\ngot %q, want it to end in %q", script, r.output, want)
		}
	}
}
