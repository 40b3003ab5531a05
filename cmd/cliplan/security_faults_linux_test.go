package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// auditPlan finds var.findings things, once the file MARKS/hold is gone.
const auditPlan = `
variable "findings" { default = 1 }
cli "sh" { command = ["sh", "-c"] }
seed "app" {
  files = { a = "a" }
  run "commit" {
    cli  = cli.sh
    args = ["git init -q && git add . && git commit -qm first"]
  }
}
scan "audit" {
  checkouts = [seed.app.root]
  names     = ["app"]
  baseline  = "out/baseline.json"
  analyzer "count" {
    command = ["sh", "-c", ": >MARKS/$$; while test -e MARKS/hold; do sleep 0.01; done; seq ${var.findings}"]
    mapping = "{ rule: \"number\", id: . }"
  }
}`

func TestAStoppedScanLeavesNothingThatSeemsWhole(t *testing.T) {
	for signal, reason := range map[syscall.Signal]string{syscall.SIGINT: "the run was interrupted", syscall.SIGKILL: "it has not finished"} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newSite(t, map[string]string{"plan.hcl": auditPlan})
			hold := filepath.Join(s.marks, "hold")
			s.must(os.WriteFile(hold, nil, 0o600))
			r := s.start("cliplan", "run", "plan.hcl", "--update", "--out", "run")
			s.awaitMarks(2)
			s.must(r.Process.Signal(signal))
			r.Wait()
			s.awaitNoStrays()
			s.expect(s.start("cliplan", "compare", "run", "run"), 2, "it is incomplete: "+reason)
			s.must(os.Remove(hold))
			s.expect(s.start("cliplan", "run", "plan.hcl"), 1, "the baseline out/baseline.json does not exist")
		})
	}
}

func TestTwoScansAtOnce(t *testing.T) {
	s := newSite(t, map[string]string{"plan.hcl": auditPlan})
	r := s.start("sh", "-c", `for out in same same other; do cliplan run plan.hcl --update --var findings=300 --out $out & done; wait`)
	s.expect(r, 0, "same already exists")
	s.expect(s.start("cliplan", "compare", "same", "other", "--format", "text"), 0, "0 new, 0 came back, 0 fixed, 300 unchanged")
	s.expect(s.start("cliplan", "run", "plan.hcl", "--var", "findings=300"), 0)
}

func TestAFullDiskKeepsTheBaseline(t *testing.T) {
	s := newSite(t, map[string]string{"plan.hcl": auditPlan, "out/.keep": ""})
	r := s.onSmallDisk("out", `cliplan run plan.hcl --update >/dev/null
		cliplan run plan.hcl --update --var findings=1000 --out out/run; full=$?
		cliplan compare out/run out/run
		cliplan run plan.hcl; echo exits $full $?`)
	s.expect(r, 0, "the run could not be recorded", "no space left on device", "it has not finished", "exits 2 0")
}

func TestALeakScanWithFewFileDescriptors(t *testing.T) {
	files := map[string]string{"policy.json": `{"paths": ["logs"], "canaries": ["canary-7f3a9c1e"]}`}
	for i := range 200 {
		files[fmt.Sprintf("logs/%s%d.log", strings.Repeat("d/", i/4), i)] = "canary-7f3a9c1e"
	}
	s := newSite(t, files)
	r := s.start("sh", "-c", `ulimit -n 20; GOMAXPROCS=32 cliplan security no-leak . policy.json --format text`)
	s.expect(r, 1, "200 leaks")
}
