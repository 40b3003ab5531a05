//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A watcher is a running `cliplan run --watch`.
type watcher struct {
	*testing.T
	dir   string
	lines *bufio.Scanner
}

func startWatch(t *testing.T, dir string, args ...string) watcher {
	t.Parallel()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("cliplan", append([]string{"run", "--watch"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, w, w
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	w.Close()
	r.SetReadDeadline(time.Now().Add(time.Minute))
	t.Cleanup(func() {
		defer r.Close()
		cmd.Process.Signal(os.Interrupt)
		if cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
			t.Errorf("after Ctrl-C: %v", cmd.ProcessState)
		}
	})
	return watcher{t, dir, bufio.NewScanner(r)}
}

// next reads up to the next pause, and wants each text on the way.
func (w watcher) next(want ...string) {
	w.Helper()
	said := ""
	for !strings.Contains(said, "watching for changes") {
		if !w.lines.Scan() {
			w.Fatalf("%v, while waiting for %q after:\n%s", w.lines.Err(), want, said)
		}
		said += w.lines.Text() + "\n"
	}
	for _, text := range want {
		if !strings.Contains(said, text) {
			w.Fatalf("no %q in:\n%s", text, said)
		}
	}
}

func (w watcher) save(name, text string) { writeTree(w.T, w.dir, map[string]string{name: text}) }

func checkOf(name, file string) string {
	return `check "` + name + `" {
  value = file("../` + file + `")
  expect { value = "good" }
}
`
}

func TestWatchRunsOnlyWhatIsAffected(t *testing.T) {
	w := startWatch(t, writeTree(t, t.TempDir(), map[string]string{
		"plans/a.hcl": checkOf("a", "a.txt"), "plans/b.hcl": checkOf("b", "b.txt"), "a.txt": "good", "b.txt": "good",
	}), "--report", "json=plans/report.json")
	w.next("PASS 2 passed")
	w.save("unrelated.txt", "")
	w.save("a.txt", "bad")
	w.next("a.txt changed; running plans/a.hcl\n", "FAIL 1 failed in")
	w.save("plans/b.hcl", checkOf("b", "new/b.txt"))
	w.next("running plans/b.hcl\n", "cannot read new/b.txt", "still failing: plans/a.hcl")
	w.save("new/b.txt", "good")
	w.next("new/b.txt changed; running plans/b.hcl\n", "PASS 1 passed")
	w.save("plans/c.hcl", "check {")
	w.next("plans/c.hcl:1")
	w.save("plans/c.hcl", `check "c" {`+"\nvalue = 1\n"+`expect { value = snapshot("c.json") }`+"\n}")
	w.next("running plans/c.hcl\n", "FAIL 1 failed in")
	w.save("plans/c.json", "1\n")
	w.next("running plans/c.hcl\n", "PASS 1 passed")
	os.Remove(filepath.Join(w.dir, "a.txt"))
	w.next("running plans/a.hcl\n", "cannot read a.txt")
}

func TestWatchKeepsToTheSelection(t *testing.T) {
	w := startWatch(t, writeTree(t, t.TempDir(), map[string]string{
		"plans/a.hcl": checkOf("a", "a.txt"), "plans/b.hcl": checkOf("b", "b.txt"), "plans/c.hcl": checkOf("c", "a.txt"), "a.txt": "good", "b.txt": "good",
	}), "--only", "check.a", "--only", "check.b")
	w.next("PASS 2 passed")
	w.save("a.txt", "bad")
	w.next("running plans/a.hcl\n", "FAIL 1 failed in")
}

func TestWatchJudgesTheGoalsOfAGroupInEachRun(t *testing.T) {
	const definition = `{"StartAt": "If", "States": {
		"If": {"Type": "Choice", "Choices": [{"Variable": "$", "NumericEquals": 1, "Next": "One"}], "Default": "Other"},
		"One": {"Type": "Succeed"}, "Other": {"Type": "Succeed"}}}`
	plan := func(machine, inputs string) string {
		return "state_machine \"m\" {\ndefinition = \"../" + machine + "\"\ncase \"c\" {\nfor_each = " + inputs + "\ninput = each.value\n}\ncoverage { states = 100 }\n}"
	}
	w := startWatch(t, writeTree(t, t.TempDir(), map[string]string{
		"a.json": definition, "b.json": definition, "plans/a.hcl": plan("a.json", "[1, 2]"), "plans/b.hcl": plan("b.json", "[1, 2]"),
	}), "--group", "asl")
	w.next("PASS 4 passed")
	w.save("plans/b.hcl", plan("b.json", "[1]"))
	w.next("running plans/b.hcl\n", "not reached: Other")
}

func TestWatchFollowsTheSourcesOfPrograms(t *testing.T) {
	dir := writeTree(t, t.TempDir(), map[string]string{
		"plans/a.hcl": checkOf("a", "a.txt"), "a.txt": "good", "src/main.sh": "exit 0", ".gitignore": "*.log",
		"plans/build.hcl": `exec "build" {
  command = ["sh", "-c", "date >> ../build.log; cp ../src/main.sh ../built; sh ../built"]
  outputs = { bin = "../built" }
}`})
	git(t, dir, "init")
	w := startWatch(t, dir)
	w.next("PASS 2 passed")
	w.save("a.txt", "bad")
	w.next("a.txt changed; running plans/a.hcl\n")
	w.save("src/main.sh", "exit 33")
	w.next("cliplan: src/main.sh changed; running plans/build.hcl\n", "33")
}

func TestWatchDoesNotChaseItsOwnOutput(t *testing.T) {
	w := startWatch(t, writeTree(t, t.TempDir(), map[string]string{
		"plans/a.hcl": `exec "log" { command = ["sh", "-c", "echo >> ../log"] }`,
		"plans/b.hcl": checkOf("b", "b.txt"), "b.txt": "good",
	}))
	w.next("PASS 2 passed", "log changed; running plans/a.hcl", "log changed during several runs in a row")
	w.save("b.txt", "bad")
	w.next("running plans/b.hcl\n")
}

func TestWatchJudgesCoverageOverAllPlansOfAMachine(t *testing.T) {
	const definition = `{"StartAt": "If", "States": {
		"If": {"Type": "Choice", "Choices": [{"Variable": "$", "NumericEquals": 1, "Next": "One"}], "Default": "Other"},
		"One": {"Type": "Succeed"}, "Other": {"Type": "Succeed"}}}`
	plan := func(input string) string {
		return "state_machine \"m\" {\ndefinition = \"../m.asl.json\"\ncase \"c\" { input = " + input + " }\ncoverage { states = 100 }\n}"
	}
	w := startWatch(t, writeTree(t, t.TempDir(), map[string]string{
		"m.asl.json": definition, "plans/a.hcl": plan("1"), "plans/b.hcl": plan("2"), "plans/c.hcl": checkOf("c", "c.txt"), "c.txt": "good",
	}))
	w.next("PASS 3 passed")
	w.save("plans/b.hcl", plan("33"))
	w.next("running plans/a.hcl, plans/b.hcl\n", "PASS 2 passed")
	w.save("plans/b.hcl", plan("1"))
	w.next("not reached: Other")
	w.save("m.asl.json", strings.Replace(definition, `"$"`, `"$.x"`, 1))
	w.next("m.asl.json changed; running plans/a.hcl, plans/b.hcl\n", "States.Runtime")
}
