package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
)

func contractRaces() []Race {
	return []Race{
		{"start", "one-case plan", func(d *Desk) []Tool {
			node := Tool{Name: "node -e 0", Args: []string{"node", "-e", "0"}, Passed: Lines(`.`), Target: Target{Faster: 6}}
			spawn := spawnLoop(d, 1)
			spawn.Target = Target{}
			idle := Tool{Name: "`cliplan version`", Args: []string{d.cliplan, "version"}, Passed: Lines(`^cliplan `), Cases: 1}
			return []Tool{echoPlan(d, 1), Find(node, "install Node.js"), spawn, idle}
		}},
		{"contracts", "200 JSON contracts", func(d *Desk) []Tool {
			const cases = 200
			return []Tool{echoPlan(d, cases), spawnLoop(d, cases), testscript(d, cases), venom(d, cases), bats(d, cases)}
		}},
		growing("contracts-growth", "10,000 contracts", 10_000, echoPlan).under(150),
		{"cli-contract", "cli-contract plan, 200 Node cases", cliContract},
	}
}

// Every tool has echo print this for case i, and checks the exit code and the id.
// The program costs almost nothing, so the time is the tool's own.
func echoed(i int) string { return fmt.Sprintf(`{"id":%d,"ok":true}`, i) }

func echoPlan(d *Desk, cases int) Tool {
	return d.Cliplan(cases, "run", d.Write(fmt.Sprintf("echo%d.hcl", cases), fmt.Sprintf(`
cli "echo" { command = ["echo"] }

contract "echo" {
  cli = cli.echo
  case "json" {
    for_each = range(%d)
    args     = [jsonencode({ id = each.value, ok = true })]
    expect { json = subset({ id = each.value }) }
  }
}
`, cases)))
}

// cliContract compares a translated plan with its Node processes alone, one after
// another as that format demands.
func cliContract(d *Desk) []Tool {
	const cases = 200
	script := d.Write("print.js", "console.log(process.argv[2])\n")
	var plan []string
	args := []string{d.Build("spawn", "build"), "-j=1", "-before=" + script, "node"}
	for i := range cases {
		plan = append(plan, fmt.Sprintf(`{"id": "case%d", "args": [%q], "exit": 0, "stream": "stdout", "kind": "json", "json": {"id": %[1]d}}`, i, echoed(i)))
		args = append(args, echoed(i))
	}
	file := d.Write("plan.json", fmt.Sprintf(`{"command": "node", "args": ["./%s"], "cases": [%s]}`, script, strings.Join(plan, ",\n")))
	bare := Tool{Name: "the Node processes alone", Args: args, Cases: cases, Passed: Lines(`^ok$`), Target: Target{AtMost: 1.1}}
	return []Tool{d.Cliplan(cases, "run", file), bare}
}

func spawnLoop(d *Desk, cases int) Tool {
	args := []string{d.Build("spawn", "build"), "echo"}
	for i := range cases {
		args = append(args, echoed(i))
	}
	return Tool{Name: "a Go loop that only spawns", Args: args, Cases: cases, Passed: Lines(`^ok$`), Target: Target{AtMost: 1.25}}
}

// testscript runs as a Go test, where its scripts are parallel. Its command-line
// form runs them one at a time.
func testscript(d *Desk, cases int) Tool {
	for i := range cases {
		d.Write(fmt.Sprintf("scripts/case%d.txtar", i), fmt.Sprintf("exec echo '%s'\nstdout '\"id\":%d,'\n", echoed(i), i))
	}
	return Tool{
		Name: "testscript", Args: []string{d.Build("testscript", "test", "-c"), "-test.v"}, Env: []string{"BENCH_SCRIPTS=scripts"},
		Cases: cases, Passed: Lines(`--- PASS: TestScripts/`), Target: Target{Faster: 1.2},
	}
}

func venom(d *Desk, cases int) Tool {
	var suite strings.Builder
	suite.WriteString("name: echo\ntestcases:\n")
	for i := range cases {
		fmt.Fprintf(&suite, `- name: case%d
  steps:
  - script: echo '%s'
    assertions: [result.code ShouldEqual 0, result.systemoutjson.id ShouldEqual %[1]d]
`, i, echoed(i))
	}
	return Find(Tool{
		Name: "venom", Args: []string{"venom", "run", d.Write("venom.yml", suite.String())}, Env: []string{"NO_COLOR=1"},
		Cases: cases, Passed: Lines(`case\d+ .*PASS`), Target: Target{Faster: 2.1},
	}, "go install github.com/ovh/venom/cmd/venom@v1.2.0")
}

func bats(d *Desk, cases int) Tool {
	var suite strings.Builder
	for i := range cases {
		fmt.Fprintf(&suite, "@test case%d {\n  run \"$ECHO\" '%s'\n  [ $status = 0 ]\n  [[ $output == *'\"id\":%[1]d,'* ]]\n}\n", i, echoed(i))
	}
	echo, _ := exec.LookPath("echo") // the program, not the shell's built-in
	args := []string{"bats", "--tap", d.Write("echo.bats", suite.String())}
	if _, err := exec.LookPath("parallel"); err == nil {
		args = append(args, "--jobs", strconv.Itoa(runtime.NumCPU()))
	}
	return Find(Tool{
		Name: "bats", Args: args, Env: []string{"ECHO=" + echo}, Slow: true,
		Cases: cases, Passed: Lines(`^ok \d+ case\d+$`), Target: Target{Faster: 30},
	}, "install bats")
}
