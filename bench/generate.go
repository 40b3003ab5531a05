package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// The router of 100 routes has 303 states, about ten times as many as the largest real definition.
func generateRaces() []Race {
	race := func(name, work string, tool func(*Desk, string) Tool) Race {
		return Race{name, work, func(d *Desk) []Tool {
			largest := Tool{Missing: noDefinitions}
			if definition := largestDefinition(d); definition != "" {
				largest = tool(d, definition)
			}
			largest.Name = "the largest real definition"
			return append(growth(d, func(d *Desk, routes int) Tool { return tool(d, router(d, routes)) }, 100), largest)
		}}
	}
	return []Race{
		race("generate", "`generate test` on a machine of 303 states", generating),
		race("mutate", "`mutate` on its 500 cases, with 1,601 mutants", mutating),
	}
}

// generating must reach every state and branch.
func generating(d *Desk, definition string) Tool {
	summary := regexp.MustCompile(`(\d+) of (\d+) states and (\d+) of (\d+) branches`)
	return Tool{
		Name: "cliplan", Args: []string{d.cliplan, "generate", "test", definition, "-o", definition + ".hcl", "--force"}, Cases: 1,
		Passed: func(_, stderr string) (int, error) {
			if n := summary.FindStringSubmatch(stderr); n == nil || n[1] != n[2] || n[3] != n[4] {
				return 0, errors.New("the plan leaves something uncovered")
			}
			return 1, nil
		},
	}
}

// mutating must find that the generated cases kill most mutants.
func mutating(d *Desk, definition string) Tool {
	args := generating(d, definition).Args
	generate := exec.Command(args[0], args[1:]...)
	generate.Dir = d.Dir
	d.err = errors.Join(d.err, generate.Run())
	return Tool{
		Name: "cliplan", Args: []string{d.cliplan, "mutate", definition + ".hcl", "--min", "75", "--format", "json"}, Cases: 1,
		Passed: func(stdout, _ string) (int, error) {
			var report struct{ Killed int }
			err := json.Unmarshal([]byte(stdout), &report)
			return min(report.Killed, 1), err
		},
	}
}

// router writes a machine that sends its input along one of some routes, each of three states.
func router(d *Desk, routes int) string {
	var rules, states []string
	for i := range routes {
		rules = append(rules, fmt.Sprintf(`{"Variable": "$.kind", "StringEquals": "k%d", "Next": "Call%[1]d"}`, i))
		states = append(states, fmt.Sprintf(`
"Call%d": {"Type": "Task", "Resource": "arn:aws:states:::lambda:invoke", "Next": "Check%[1]d",
  "Parameters": {"FunctionName": "f%[1]d", "Payload": {"id.$": "$.id"}}, "ResultSelector": {"amount.$": "$.Payload.amount"}, "ResultPath": "$.last",
  "Retry": [{"ErrorEquals": ["Lambda.ServiceException"]}], "Catch": [{"ErrorEquals": ["States.ALL"], "Next": "Failed"}]},
"Check%[1]d": {"Type": "Choice", "Choices": [{"Variable": "$.last.amount", "NumericGreaterThan": %[1]d, "Next": "Note%[1]d"}], "Default": "Done"},
"Note%[1]d": {"Type": "Pass", "Parameters": {"route": %[1]d, "amount.$": "$.last.amount"}, "ResultPath": "$.note", "Next": "Done"}`, i))
	}
	return d.Write(fmt.Sprintf("router%d.asl.json", routes), fmt.Sprintf(`{"StartAt": "Route", "States": {
"Route": {"Type": "Choice", "Choices": [%s], "Default": "Failed"},%s,
"Done": {"Type": "Succeed"}, "Failed": {"Type": "Fail", "Error": "Rejected"}}}`, strings.Join(rules, ",\n"), strings.Join(states, ",")))
}

// largestDefinition copies the real definitions, and returns the one with the most states, or "".
func largestDefinition(d *Desk) (largest string) {
	names, _ := copyDefinitions(d) // without any, the row says so
	state, most := regexp.MustCompile(`\bType"?: `), 0
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(d.Dir, name))
		d.err = errors.Join(d.err, err)
		if states := len(state.FindAllIndex(content, -1)); states > most {
			largest, most = name, states
		}
	}
	return largest
}
