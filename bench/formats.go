package main

import "fmt"

func formatRaces() (races []Race) {
	for _, format := range []string{"text", "json", "junit", "html", "markdown", "sarif", "github", "lcov"} {
		races = append(races,
			growing("format-"+format, "10,000 passing cases as "+format, 10_000, func(d *Desk, n int) Tool {
				t := reportedPlan(d, n, "each.value", format)
				t.Passed = Lines(fmt.Sprintf("^PASS %d passed", n))
				return t
			}),
			growing("format-"+format+"-failing", "10,000 failing cases as "+format, 10_000, func(d *Desk, n int) Tool {
				t := reportedPlan(d, n, "-1", format)
				t.Exit, t.Passed = 1, Lines(fmt.Sprintf("^FAIL %d failed in", n))
				return t
			}))
	}
	return races
}

func reportedPlan(d *Desk, cases int, want, format string) Tool {
	d.Write("echo.asl.json", `{"StartAt": "Echo", "States": {"Echo": {"Type": "Pass", "End": true}}}`)
	plan := d.Write(fmt.Sprintf("cases%d.hcl", cases), fmt.Sprintf(`
state_machine "echo" {
  definition = "echo.asl.json"
  case "order" {
    for_each = range(%d)
    input    = { id = each.value, paid = true }
    expect { output = subset({ id = %s }) }
  }
}
`, cases, want))
	return Tool{Name: "cliplan", Args: []string{d.cliplan, "run", plan, "--report", format + "=report"}, Cases: 1}
}
