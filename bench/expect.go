package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// failing turns a run of cliplan into one that must fail, and say so once in its text.
func failing(t Tool, says string) Tool {
	t.Args, t.Exit, t.Cases, t.Passed = t.Args[:len(t.Args)-len([]string{"--format", "json"})], 1, 1, Lines(says)
	return t
}

func expectRaces() []Race {
	const items = 520_000
	races := []Race{
		growing("expect-subset", "50 MB of JSON under subset", items, func(d *Desk, n int) Tool {
			return outputPlan(d, n, "item", `subset({ items = every({ tags = ["a", "b"] }) })`)
		}),
		growing("expect-subset-failing", "50 MB of JSON under subset, every item failing", items, func(d *Desk, n int) Tool {
			return failing(outputPlan(d, n, "item", `subset({ items = every({ tags = ["a", "c"] }) })`), fmt.Sprintf("^FAIL.* differs in %d places", n))
		}),
		growing("expect-snapshot", "50 MB of JSON under a snapshot", items, func(d *Desk, n int) Tool { return snapshotPlan(d, n, "item") }),
		growing("expect-snapshot-failing", "50 MB of JSON under a snapshot, failing with a diff", items, func(d *Desk, n int) Tool {
			return failing(snapshotPlan(d, n, "other"), `^  \+ \.items\[\d+\]\.name +"other`)
		}),
	}
	for _, form := range []struct{ name, got, want string }{
		{"values", `i`, `i`},
		{"subsets", `{ id = i, ok = true }`, `subset({ id = i })`},
		{"patterns", `"file-${i}.txt"`, `matching("^file-${i}[.]")`},
	} {
		plan := func(d *Desk, n, from int) Tool {
			return d.Cliplan(1, "run", d.Write(fmt.Sprintf("list%d.hcl", n), fmt.Sprintf(`
check "list" {
  value = [for i in range(%d) : %s]
  expect { value = unordered([for i in reverse(range(%d, %d)) : %s]) }
}
`, n, form.got, from, from+n, form.want)))
		}
		name, work := "expect-unordered-"+form.name, "unordered on 10,000 "+form.name+" in reverse"
		races = append(races, growing(name, work, 10_000, func(d *Desk, n int) Tool { return plan(d, n, 0) }),
			growing(name+"-failing", work+", half failing", 10_000, func(d *Desk, n int) Tool {
				return failing(plan(d, n, n/2), fmt.Sprintf("^FAIL.* differs in %d places", n))
			}))
	}
	return append(races, growing("chain", "a chain of 1,000 dependent steps", 1000, chainPlan),
		Race{"mock-computed", "100,000 calls of a mock that reads call", mockRace})
}

func mockRace(d *Desk) []Tool {
	d.Write("calls.asl.json", `{"StartAt": "Each", "States": {"Each": {"Type": "Map", "End": true, "ResultPath": null,
  "ItemReader": {"Resource": "arn:aws:states:::s3:getObject", "ReaderConfig": {"InputType": "JSON"}, "Parameters": {"Bucket": "b", "Key": "k"}},
  "ItemProcessor": {"ProcessorConfig": {"Mode": "DISTRIBUTED", "ExecutionType": "EXPRESS"}, "StartAt": "Store", "States": {
    "Store": {"Type": "Task", "Resource": "${Arn}", "End": true}}}}}}`)
	plan := func(name, answer string) Tool {
		t := d.Cliplan(1, "run", d.Write(name+".hcl", fmt.Sprintf(`
state_machine "calls" {
  definition = "calls.asl.json"
  case "all" {
    reader "Each" { items = range(100000) }
    mock "Store" { return = %s }
    expect {
      state "Store" { visits = 100000 }
    }
  }
}
`, answer)))
		t.Name = name
		return t
	}
	return []Tool{plan("cliplan", "{ id = call.input, n = call.index }"), plan("a fixed mock", "{ id = 1, n = 0 }")}
}

// inventory is about 100 bytes of JSON for each item. The one in the middle has a name of its own.
func inventory(items int, middle string) []byte {
	text := []byte(`{"items":[`)
	for i := range items {
		name := "item"
		if i == items/2 {
			name = middle
		}
		text = fmt.Appendf(text, `{"id":%d,"name":"%s %[1]d","tags":["a","b"],"price":%[1]d.5,"note":"kept in a dry place"},`, i, name)
	}
	return append(text[:len(text)-1], "]}"...)
}

func outputPlan(d *Desk, items int, middle, want string) Tool {
	return d.Cliplan(1, "run", d.Write(fmt.Sprintf("output%d.hcl", items), fmt.Sprintf(`
cli "cat" { command = ["cat"] }
contract "output" {
  cli = cli.cat
  case "large" {
    args = [abspath(%q)]
    expect { json = %s }
  }
}
`, d.Write(fmt.Sprintf("output%d.json", items), string(inventory(items, middle))), want)))
}

func snapshotPlan(d *Desk, items int, middle string) Tool {
	var stored bytes.Buffer
	_ = json.Indent(&stored, inventory(items, "item"), "", "  ") // it is valid
	return outputPlan(d, items, middle, fmt.Sprintf("snapshot(%q)", d.Write(fmt.Sprintf("stored%d.json", items), stored.String()+"\n")))
}

func chainPlan(d *Desk, steps int) Tool {
	var plan strings.Builder
	for i, value := 0, "0"; i < steps; i, value = i+1, fmt.Sprintf("check.s%d.value + 1", i) {
		fmt.Fprintf(&plan, "check \"s%d\" {\n  value = %s\n  expect { value = %[1]d }\n}\n", i, value)
	}
	return d.Cliplan(steps, "run", d.Write(fmt.Sprintf("chain%d.hcl", steps), plan.String()))
}
