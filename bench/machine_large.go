package main

import (
	"fmt"
	"strings"
)

func csvPlan(d *Desk, rows int) Tool {
	table := "id,sku\n" + numbered(rows, "%d,sku-%[1]d\n")
	d.Write("csv.asl.json", strings.Replace(mapMachine, `"InputType": "JSON"`, `"InputType": "CSV"`, 1))
	return d.Cliplan(1, "run", d.Write(fmt.Sprintf("csv%d.hcl", rows), fmt.Sprintf(`
state_machine "import" {
  definition = "csv.asl.json"
  case "all" {
    reader "Import" { files = { "*" = %q } }
    mock "Store" { return = { Payload = { id = "row-${call.index}", sku = call.input.Payload.sku } } }
    expect {
      state "Import" { iterations = %d }
    }
  }
}
`, d.Write(fmt.Sprintf("rows%d.csv", rows), table), rows)))
}

// nestedPlan runs an inline Map of 100 items in each child of a Distributed Map.
func nestedPlan(d *Desk, children int) Tool {
	d.Write("nested.asl.json", `{"StartAt": "Outer", "States": {"Outer": {"Type": "Map", "End": true,
  "ItemsPath": "$.outer", "ItemSelector": {"inner.$": "$.inner"}, "ResultPath": null,
  "ItemProcessor": {"ProcessorConfig": {"Mode": "DISTRIBUTED", "ExecutionType": "STANDARD"}, "StartAt": "Inner", "States": {
    "Inner": {"Type": "Map", "ItemsPath": "$.inner", "End": true, "ItemProcessor": {"StartAt": "Work", "States": {
      "Work": {"Type": "Task", "Resource": "${Arn}", "End": true}}}}}}}}}`)
	return d.Cliplan(1, "run", d.Write(fmt.Sprintf("nested%d.hcl", children), fmt.Sprintf(`
state_machine "nested" {
  definition = "nested.asl.json"
  mock "Work" { return = 1 }
  case "all" {
    input = { outer = range(%d), inner = range(100) }
    expect {
      state "Work" { visits = %d }
    }
  }
}
`, children, 100*children)))
}

// longPlan has a chain of Tasks, each with a mock of its own. It is an Express
// workflow, since the history of a Standard one has no room for 5,000 Tasks.
func longPlan(d *Desk, length int) Tool {
	var states, mocks strings.Builder
	for i := range length {
		fmt.Fprintf(&states, `"S%d": {"Type": "Task", "Resource": "${Arn}", "Next": "S%d"},`+"\n", i, i+1)
		fmt.Fprintf(&mocks, "  mock \"S%d\" { return = %[1]d }\n", i)
	}
	definition := d.Write(fmt.Sprintf("long%d.asl.json", length), fmt.Sprintf(`{"StartAt": "S0", "States": {%s"S%d": {"Type": "Succeed"}}}`, &states, length))
	return d.Cliplan(100, "run", d.Write(fmt.Sprintf("long%d.hcl", length), fmt.Sprintf(`
state_machine "long" {
  definition = %q
  type       = "EXPRESS"
%s
  case "through" {
    for_each = range(100)
    expect { output = %d }
  }
}
`, definition, &mocks, length-1)))
}
