package main

import (
	"fmt"
	"strconv"
)

func timingRaces() []Race {
	const runs = 500
	return []Race{{"timing", "`bench` of 500 runs of a small program", func(d *Desk) []Tool {
		plan := d.Write("timing.hcl", fmt.Sprintf(`
cli "git" { command = ["git", "--version"] }
bench "git" {
  cli  = cli.git
  runs = %d
}
`, runs))
		return []Tool{d.Cliplan(1, "run", plan), Find(Tool{
			Name: "hyperfine", Args: []string{"hyperfine", "-N", "--style", "basic", "--warmup", "3", "--runs", strconv.Itoa(runs), "git --version"},
			Passed: Lines(fmt.Sprintf(` %d runs`, runs)), Cases: 1,
		}, "install the package hyperfine")}
	}}}
}
