package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

func machineRaces() []Race {
	return []Race{
		{"machine-few", "10 state machine cases", func(d *Desk) []Tool { return tableRace(d, choiceMachine, 10, 30) }},
		{"machine-choice", "2,000 table-driven Choice cases", func(d *Desk) []Tool { return tableRace(d, choiceMachine, 2000, 15) }},
		{"machine-jsonata", "2,000 JSONata cases", func(d *Desk) []Tool { return tableRace(d, jsonataMachine, 2000, 25) }},
		{"machine-suite", "5,000 cases as an sfn-test suite", func(d *Desk) []Tool {
			peer := tableRace(d, choiceMachine, 5000, 0)[1]
			return []Tool{d.Cliplan(5000, "run", "table.test.yaml"), peer}
		}},
		{"machine-map", "Distributed Map, 100,000 items", func(d *Desk) []Tool {
			return []Tool{mapPlan(d, 100_000), mapSuite(d, 100_000)}
		}},
		growing("machine-map-computed", "Distributed Map, 1,000,000 CSV rows, a computed mock", 1_000_000, csvPlan),
		growing("machine-map-file", "Distributed Map, 1,000,000 items read from a JSON file", 1_000_000, filePlan),
		growing("machine-nested", "nested Maps, 1,000,000 inner iterations", 10_000, nestedPlan),
		growing("machine-long", "100 cases through 500 states", 500, longPlan),
		growing("machine-longer", "100 cases through 5,000 states", 5000, longPlan),
		{"machine-lint", "lint of the real definitions, in one call", definitionsRace},
		growing("machine-map-growth", "Distributed Map, 1,000,000 items", 1_000_000, mapPlan),
	}
}

// A tableMachine is a definition with the input and the right output of case i.
type tableMachine struct {
	definition string
	row        func(i int) (input, output string)
}

var choiceMachine = tableMachine{`{"StartAt": "Route", "States": {
  "Route": {"Type": "Choice", "Default": "Small", "Choices": [
    {"And": [{"Variable": "$.member", "BooleanEquals": true}, {"Variable": "$.total", "NumericGreaterThanEquals": 500}], "Next": "Gold"},
    {"Variable": "$.total", "NumericGreaterThanEquals": 100, "Next": "Large"}]},
  "Gold": {"Type": "Pass", "Parameters": {"tier": "gold", "id.$": "$.id"}, "End": true},
  "Large": {"Type": "Pass", "Parameters": {"tier": "large", "id.$": "$.id"}, "End": true},
  "Small": {"Type": "Pass", "Parameters": {"tier": "small", "id.$": "$.id"}, "End": true}}}`,
	func(i int) (input, output string) {
		total, member, tier := i*97%1000, i%2 == 0, "small"
		if member && total >= 500 {
			tier = "gold"
		} else if total >= 100 {
			tier = "large"
		}
		return fmt.Sprintf(`{"id": %d, "total": %d, "member": %t}`, i, total, member), fmt.Sprintf(`{"tier": %q, "id": %d}`, tier, i)
	},
}

var jsonataMachine = tableMachine{`{"QueryLanguage": "JSONata", "StartAt": "Price", "States": {
  "Price": {"Type": "Pass", "Assign": {"total": "{% $sum($states.input.lines.(price * count)) %}"}, "Next": "Route"},
  "Route": {"Type": "Choice", "Choices": [{"Condition": "{% $total >= 100 %}", "Next": "Discount"}], "Default": "Invoice"},
  "Discount": {"Type": "Pass", "Assign": {"total": "{% $total - 10 %}"}, "Next": "Invoice"},
  "Invoice": {"Type": "Pass", "End": true, "Output": {
    "id": "{% 'order-' & $string($states.input.id) %}", "total": "{% $total %}", "bulk": "{% $count($states.input.lines[count > 2]) %}"}}}}`,
	func(i int) (input, output string) {
		price, count := i%90, i%5
		total := price*count + 7
		if total >= 100 {
			total -= 10
		}
		return fmt.Sprintf(`{"id": %d, "lines": [{"price": %d, "count": %d}, {"price": 7, "count": 1}]}`, i, price, count),
			fmt.Sprintf(`{"id": "order-%d", "total": %d, "bulk": %d}`, i, total, count/3)
	},
}

// tableRace gives cliplan the cases as a table, and sfn-test the same as its suite.
func tableRace(d *Desk, m tableMachine, cases int, faster float64) []Tool {
	d.Write("machine.asl.json", m.definition)
	var rows, suite strings.Builder
	suite.WriteString("version: \"1.0\"\nname: table\nstateMachine: ./machine.asl.json\ntestCases:\n")
	for i := range cases {
		input, output := m.row(i)
		fmt.Fprintf(&rows, "{\"input\": %s, \"output\": %s}\n", input, output)
		fmt.Fprintf(&suite, "  - name: case %d\n    input: %s\n    expectedOutput: %s\n", i, input, output)
	}
	d.Write("cases.jsonl", rows.String())
	plan := d.Write("plan.hcl", `
state_machine "table" {
  definition = "machine.asl.json"
  case "row" {
    for_each = data("cases.jsonl")
    input    = each.value.input
    expect { output = each.value.output }
  }
}
`)
	return []Tool{d.Cliplan(cases, "run", plan), sfnTest(d.Write("table.test.yaml", suite.String()), cases, Target{Faster: faster})}
}

// sfnTest is sfn-test 1.6.0. It is not on npm, so BENCH_SFN_TEST names a build of it.
func sfnTest(suite string, cases int, target Target) Tool {
	passed := regexp.MustCompile(`Passed: +(\d+)`)
	return Find(Tool{
		Name: "sfn-test", Args: []string{"sfn-test", "run", "--suite", "./" + suite}, Env: []string{"NO_COLOR=1"}, Cases: cases, Target: target, Slow: true,
		Passed: func(stdout, _ string) (int, error) {
			if found := passed.FindStringSubmatch(stdout); found != nil {
				return strconv.Atoi(found[1])
			}
			return 0, fmt.Errorf("no summary in %.200q", stdout)
		},
	}, "build version 1.6.0 from its source")
}

const mapMachine = `{"StartAt": "Import", "States": {"Import": {"Type": "Map", "End": true,
  "ItemReader": {"Resource": "arn:aws:states:::s3:getObject", "ReaderConfig": {"InputType": "JSON"}, "Parameters": {"Bucket": "in", "Key": "items.json"}},
  "ItemProcessor": {"ProcessorConfig": {"Mode": "DISTRIBUTED", "ExecutionType": "EXPRESS"}, "StartAt": "Store", "States": {
    "Store": {"Type": "Task", "Resource": "arn:aws:states:::lambda:invoke", "Parameters": {"FunctionName": "store", "Payload.$": "$"}, "OutputPath": "$.Payload", "End": true}}},
  "ResultWriter": {"Resource": "arn:aws:states:::s3:putObject", "Parameters": {"Bucket": "out", "Prefix": "results"}}}}}`

func mapFiles(d *Desk, count int) (items string) {
	type item struct {
		ID  int    `json:"id"`
		SKU string `json:"sku"`
	}
	all := make([]item, count)
	for i := range all {
		all[i] = item{i, fmt.Sprint("sku-", i)}
	}
	d.Write("map.asl.json", mapMachine)
	return d.Write(fmt.Sprintf("items%d.json", count), jsonText(all))
}

func mapPlan(d *Desk, items int) Tool { return readerPlan(d, "items = data(%q)", items) }

// filePlan leaves the decoding to the ItemReader.
func filePlan(d *Desk, items int) Tool { return readerPlan(d, `files = { "*" = %q }`, items) }

func readerPlan(d *Desk, supply string, items int) Tool {
	return d.Cliplan(1, "run", d.Write(fmt.Sprintf("map%d.hcl", items), fmt.Sprintf(`
state_machine "import" {
  definition = "map.asl.json"
  case "all" {
    reader "Import" { %s }
    mock "Store" { return = { Payload = { ok = true } } }
    expect {
      state "Import" { iterations = %d }
    }
  }
}
`, fmt.Sprintf(supply, mapFiles(d, items)), items)))
}

func mapSuite(d *Desk, items int) Tool {
	d.Write("map.mock.yaml", fmt.Sprintf(`version: "1.0"
mocks:
  - {state: Import, type: itemReader, dataFile: ./%s}
  - {state: Store, type: fixed, response: {Payload: {ok: true}}}
`, mapFiles(d, items)))
	return sfnTest(d.Write("map.test.yaml", fmt.Sprintf(`version: "1.0"
name: map
stateMachine: ./map.asl.json
baseMock: ./map.mock.yaml
testCases:
  - name: all
    input: {}
    mapExpectations: [{state: Import, iterationCount: %d}]
`, items)), 1, Target{Faster: 10, MemoryMB: 100})
}
