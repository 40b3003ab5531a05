package main

import (
	"fmt"
	"strings"
)

func languageRaces() []Race {
	return []Race{
		growing("plan-hcl", "5,000 cases written out in HCL", 5_000, writtenInHCL),
		growing("plan-yaml", "5,000 cases written out in YAML", 5_000, writtenInYAML),
		growing("plan-files", "1,000 plan files", 1_000, manyPlans),
		growing("plan-local", "10,000 cases that read a local of 10,000 results", 10_000, sharedLocal),
		growing("plan-misspelt", "lint of 10,000 misspelt names among 10,000", 10_000, misspeltNames),
		growing("data-json", "50 MB of JSON through data()", 480_000, overItems("length(%s.items) / 2")),
		growing("data-jq", "jq over 50 MB", 480_000, overItems(`jq(%s, "[.items[] | select(.owner.active) | .id] | length")`)),
	}
}

// numbered repeats a pattern, which is given each number from 0 up to n.
func numbered(n int, pattern string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, pattern, i)
	}
	return all.String()
}

const oneTask = `{"StartAt": "Store", "States": {"Store": {"Type": "Task", "Resource": "${Arn}", "End": true}}}`

func writtenInHCL(d *Desk, cases int) Tool {
	head := fmt.Sprintf("state_machine \"orders\" {\n  definition = %q\n", d.Write("task.asl.json", oneTask))
	return d.Cliplan(cases, "run", d.Write(fmt.Sprintf("cases%d.hcl", cases), head+numbered(cases, `
  case "order_%[1]d" {
    input = { id = %[1]d, name = "order-%[1]d", tags = ["a", "b"] }
    mock "Store" { return = { ok = true, id = %[1]d } }
    expect {
      output = subset({ id = %[1]d })
      path   = ["Store"]
    }
  }
`)+"}\n"))
}

func writtenInYAML(d *Desk, cases int) Tool {
	head := fmt.Sprintf("state_machine:\n  orders:\n    definition: %s\n    case:", d.Write("task.asl.json", oneTask))
	return d.Cliplan(cases, "run", d.Write(fmt.Sprintf("cases%d.plan.yaml", cases), head+numbered(cases, `
      order_%[1]d:
        input: {id: %[1]d, name: order-%[1]d, tags: [a, b]}
        mock: {Store: {return: {ok: true, id: %[1]d}}}
        expect:
          output: !subset {id: %[1]d}
          path: [Store]
`)))
}

func manyPlans(d *Desk, files int) Tool {
	d.Write("common.hcl", "locals { base = 1 }\n")
	folder := fmt.Sprint("plans", files)
	for i := range files {
		d.Write(fmt.Sprintf("%s/p%d.hcl", folder, i), fmt.Sprintf(`include = ["../common.hcl"]
check "sum_%d" {
  value = local.base + %[1]d
  expect { value = %d }
}
`, i, i+1))
	}
	return d.Cliplan(files, "run", folder)
}

func sharedLocal(d *Desk, cases int) Tool {
	return d.Cliplan(2*cases, "run", d.Write(fmt.Sprintf("local%d.hcl", cases), fmt.Sprintf(`
check "first" {
  for_each = range(%d)
  value    = each.value
  expect { value = each.value }
}
locals { all = [for c in check.first : c.value] }
check "second" {
  for_each = range(%[1]d)
  value    = local.all[each.value]
  expect { value = each.value }
}
`, cases)))
}

func misspeltNames(d *Desk, names int) Tool {
	plan := "locals {\n" + numbered(names, "  order_number_%[1]d = %[1]d\n  copy_%[1]d = local.ordr_number_%[1]d\n") + "}\n"
	lint := d.Cliplan(names, "lint", d.Write(fmt.Sprintf("misspelt%d.hcl", names), plan))
	lint.Exit, lint.Passed = 1, Lines(`there is no local`)
	return lint
}

// overItems returns a plan whose expression, given a data file, must count half its items.
func overItems(expression string) func(*Desk, int) Tool {
	return func(d *Desk, items int) Tool {
		const item = `{"id":%[1]d,"name":"item-%[1]d","price":12.5,"tags":["a","bc"],"owner":{"login":"user","active":`
		file := d.Write(fmt.Sprintf("items%d.json", items), `{"items":[`+strings.TrimSuffix(numbered(items/2, item+"true}},"+item+"false}},"), ",")+"]}")
		return d.Cliplan(1, "run", d.Write(fmt.Sprintf("items%d.hcl", items), fmt.Sprintf(`
check "count" {
  value = %s
  expect { value = %d }
}
`, fmt.Sprintf(expression, fmt.Sprintf("data(%q)", file)), items/2)))
	}
}
