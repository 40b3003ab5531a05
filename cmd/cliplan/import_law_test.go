package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cliplan/lang"
)

// The law: another tool's file and the plan imported from it give the same verdicts.
// Each file is drawn at random, with every case made to pass or to fail, so the two
// cannot agree by both being wrong.

func init() {
	// recite is `recite STREAM EXIT TEXT`. It also saves the text as said.txt.
	programs["recite"] = func() {
		stream := map[string]*os.File{"stdout": os.Stdout, "stderr": os.Stderr}[os.Args[1]]
		exit, _ := strconv.Atoi(os.Args[2])
		fmt.Fprint(stream, os.Args[3])
		if err := os.WriteFile("said.txt", []byte(os.Args[3]), 0o600); err != nil {
			log.Fatal(err)
		}
		syscall.Exit(exit)
	}
}

type fields = map[string]any

// A draw makes up one project.
type draw struct {
	*rand.Rand
	t   *testing.T
	dir string
}

func pick[T any](d draw, choices ...T) T { return choices[d.IntN(len(choices))] }

// text is what a printer of HCL could get wrong.
func (d draw) text() string {
	var text strings.Builder
	for range d.IntN(3) {
		text.WriteString(pick(d, "a", "for", "null", " ", "${x}", "$${", "%{if}", "$", `"`, `\`, `\u0041`, "\n", "\t", "EOT", "e\u0301", "é", "😀", "#", "./a", "1", "subset(1)"))
	}
	return text.String()
}

func (d draw) value(depth int) any {
	switch d.IntN(2 + 2*min(depth, 1)) {
	case 0:
		return d.text()
	case 1:
		return json.RawMessage(pick(d, "null", "true", "false", "0", "-1", "1.50", "1e21", "-0.001", "[]", "{}"))
	case 2:
		return []any{d.value(depth - 1), d.value(depth - 1)}
	}
	return fields{d.text(): d.value(depth - 1), d.text(): d.value(depth - 1)}
}

func (d draw) json(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		d.t.Fatal(err)
	}
	return string(text)
}

func (d draw) write(name, text string) string {
	if err := lang.WriteFile(filepath.Join(d.dir, name), []byte(text)); err != nil {
		d.t.Fatal(err)
	}
	return name
}

// unless returns right, or wrong for a case that is to fail.
func unless(fails bool, right, wrong any) any {
	if fails {
		return wrong
	}
	return right
}

// holdsLaw takes a function that writes a file, and says which of its cases must fail.
func holdsLaw(t *testing.T, project func(d draw) (path string, fails []bool)) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			d := draw{rand.New(rand.NewPCG(seed, 0)), t, t.TempDir()}
			path, fails := project(d)
			report, _ := cliplan(t, d.dir, "run", "--format", "json", path)
			direct := strings.Split(strings.TrimSpace(verdicts(report)), "\n")
			if len(direct) != len(fails) {
				t.Fatalf("want %d results, got\n%s", len(fails), report)
			}
			for i, line := range direct {
				if want := unless(fails[i], "passed", "failed").(string); !strings.HasPrefix(line, want) {
					t.Errorf("want %s, got %s", want, line)
				}
			}
			if diff := cmp.Diff(verdicts(report), imported(t, d.dir, path)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

const lawMachine = `{"StartAt": "Each", "States": {
  "Each": {"Type": "Map", "ItemsPath": "$.items", "MaxConcurrency": 1, "Next": "Both", "ItemProcessor": {"StartAt": "Ask", "States": {
    "Ask": {"Type": "Task", "Resource": "${Ask}", "End": true, "Catch": [{"ErrorEquals": ["Caught"], "Next": "Mend"}]},
    "Mend": {"Type": "Pass", "End": true}}}},
  "Both": {"Type": "Parallel", "ResultPath": null, "End": true, "Assign": {"run.$": "$$.Execution.Name", "all.$": "$$.Execution.Input"}, "Branches": [
    {"StartAt": "L", "States": {"L": {"Type": "Succeed"}}}, {"StartAt": "R", "States": {"R": {"Type": "Succeed"}}}]}}}`

// mock returns a mock for Ask, and what Ask then gives for two items.
func (d draw) mock(items []any) (mock fields, results []any) {
	a, b, cause := d.value(2), d.value(2), "c"+d.text()
	thrown, caught := fields{"type": "Caught", pick(d, "cause", "message"): cause}, fields{"Error": "Caught", "Cause": cause}
	file := func(ending, text string) string { return "./" + d.write(fmt.Sprint(d.Uint32(), ending), text) }
	switch d.IntN(7) {
	case 0:
		return fields{"type": "fixed", "response": a, "delay": d.IntN(100)}, []any{a, a}
	case 1:
		return fields{"type": "fixed", "responseFile": file(pick(d, ".json", ".yaml", ".txt"), d.json(a))}, []any{a, a}
	case 2:
		return fields{"type": "stateful", "responses": []any{fields{"error": thrown}, a}}, []any{caught, a}
	case 3:
		return fields{"type": "stateful", "responsesFile": file(".jsonl", d.json(a)+"\n"+d.json(b))}, []any{a, b}
	case 4:
		return fields{"type": "conditional", "conditions": []fields{{"when": fields{"input": items[1]}, "response": b}, {"default": a}}}, []any{a, b}
	case 5:
		return fields{"type": "error", "error": thrown, "probability": 0}, []any{fields{}, fields{}}
	}
	return fields{"type": "error", "error": thrown}, []any{caught, caught}
}

func TestSuitesAgreeWithTheirImports(t *testing.T) {
	holdsLaw(t, func(d draw) (string, []bool) {
		items := []any{fields{"n": 0, "v": d.value(2)}, fields{"n": 1, "v": d.value(2)}}
		base, usual := d.mock(items)
		base["state"], base["description"] = "Ask", d.text()
		fails := make([]bool, 60)
		var cases []fields
		for i := range fails {
			fails[i] = d.IntN(2) == 0
			c, results := fields{"name": d.text(), "description": d.text(), "input": fields{"items": items}}, usual
			var override fields
			if d.IntN(4) > 0 {
				override, results = d.mock(items)
			}
			switch wrong := fails[i]; d.IntN(9) {
			case 5:
				c["executionContext"] = fields{"name": "mine"}
				c["stateExpectations"] = []fields{{"state": "Both", "variables": fields{"run": unless(wrong, "mine", "test-execution")}}}
			case 6:
				c["stateExpectations"] = []fields{{"state": "Both", "outputMatching": unless(wrong, "partial", "exact"), "variables": fields{"all": fields{"items": []fields{{"n": 0}, {"n": 1}}}}}}
			case 7:
				override = fields{"type": "error", "error": fields{"type": "Fatal", "cause": "out of stock"}}
				c["expectedError"] = fields{"type": "Fatal", "cause": unless(wrong, "of stock", "in stock")}
			case 0:
				c["expectedOutput"] = unless(wrong, results, []any{results[0], "other"})
			case 1:
				c["expectedPath"] = unless(wrong, []string{"Each", "Both"}, []string{"Both", "Each"})
			case 2:
				c["stateExpectations"] = []fields{{"state": pick(d, "Each[1].Ask", "Each.1.Ask"), "input": items[1], "output": unless(wrong, results[1], "other")}}
			case 3:
				c["mapExpectations"] = []fields{{"state": "Each", "iterationCount": unless(wrong, 2, 3), "iterationPaths": fields{"pathMatching": "includes", "all": []string{"Ask"}}}}
			case 4:
				c["parallelExpectations"] = []fields{{"state": "Both", "branchCount": 2, "branchPaths": fields{"1": []any{unless(wrong, "R", "L")}}}}
			default:
				override, c["expectedError"] = fields{"type": "error", "error": fields{"type": "Fatal"}}, unless(wrong, "Fatal", "Other")
			}
			if override != nil {
				override["state"], c["mockOverrides"] = "Ask", []fields{override}
			}
			cases = append(cases, c)
		}
		return d.write("drawn.test.yaml", d.json(fields{
			"version": "1.0", "name": d.text(), "testCases": cases,
			"stateMachine": d.write("drawn.asl.json", lawMachine),
			"baseMock":     d.write("drawn.mock.yaml", d.json(fields{"version": "1.0", "mocks": []fields{base}})),
			"assertions":   fields{"outputMatching": pick(d, "partial", "exact"), "pathMatching": pick(d, "exact", "includes")},
		})), fails
	})
}

func TestContractsAgreeWithTheirImports(t *testing.T) {
	holdsLaw(t, func(d draw) (string, []bool) {
		fixture, canary := d.text(), "canary-51c0ffee"
		fails := make([]bool, 24)
		cases := []fields{{"id": "first", "args": []string{"stdout", "0", `{"id": 7}`}, "exit": 0, "stream": "stdout", "kind": "json", "capture": fields{"id": "/id"}}}
		for i := 1; i < len(fails); i++ {
			fails[i] = d.IntN(2) == 0
			stream, exit, v, code := pick(d, "stdout", "stderr"), d.IntN(3), d.value(2), "c"+d.text()
			said := d.json(fields{"v": v, "id": 7, "error": fields{"code": code}})
			c := fields{"id": fmt.Sprint(i, d.text()), "args": []string{stream, strconv.Itoa(exit), said}, "exit": exit, "stream": stream, "kind": "json"}
			switch wrong := fails[i]; d.IntN(14) {
			case 0:
				c["exit"] = unless(wrong, exit, 9)
			case 1:
				c["json"] = fields{"v": unless(wrong, v, "other")}
			case 2:
				c["json"] = fields{"id": unless(wrong, "{{id}}", "#{{id}}")}
			case 3:
				c["errorCode"] = unless(wrong, code, "other")
			case 4:
				c["kind"], c["contains"] = "text", unless(wrong, d.json(v), "other")
			case 5:
				c["snapshot"] = d.write(fmt.Sprint(i, ".snap"), unless(wrong, said, "other").(string))
			case 6:
				c["files"] = []fields{{"path": "said.txt", "text": said, "json": fields{"v": unless(wrong, v, "other")}}}
			case 7:
				c["args"], c["stream"], c["kind"] = []string{"stderr", strconv.Itoa(exit), code}, "stdout", "text"
				if d.IntN(2) == 0 {
					c["diagnostic"] = unless(wrong, code, code+" ")
				} else {
					c["diagnosticPattern"] = unless(wrong, regexp.QuoteMeta(code), regexp.QuoteMeta(code[1:]))
				}
			case 8:
				c["files"] = []fields{{"path": "said.txt", "sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(unless(wrong, said, "other").(string))))}}
			case 9:
				c["args"], c["stream"], c["kind"], c["allowSensitiveOutput"] = []string{"stdout", strconv.Itoa(exit), canary}, "stdout", "text", !wrong
			case 10:
				c["args"], c["json"] = []string{stream, strconv.Itoa(exit), `["{{id}}"]`}, []any{unless(wrong, "7", "{{id}}")}
			case 11:
				name := fmt.Sprint("own-", i)
				c["capture"], c["files"] = fields{name: "/error/code"}, []fields{{"path": "said.txt", "json": fields{"error": fields{"code": unless(wrong, "{{"+name+"}}", "{{"+name+"}} ")}}}}
			case 12:
				c["stream"] = unless(wrong, stream, map[string]string{"stdout": "stderr", "stderr": "stdout"}[stream])
			default:
				c["files"] = []fields{{"path": "in/fixture.txt", "unchanged": true, "text": unless(wrong, fixture, "other")}}
			}
			cases = append(cases, c)
		}
		return d.write("plan.json", d.json(fields{"command": "recite", "canaries": []string{canary}, "fixtures": []fields{{"path": "in/fixture.txt", "text": fixture}}, "cases": cases})), fails
	})
}
