package main

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

func mergeCommand() command {
	return command{
		name: "merge", args: "REPORT...", summary: "Join the JSON reports of all shards, and judge the whole",
		doc: "It refuses a missing, repeated or foreign shard, judges coverage and unused mocks, and exits as `run` would have. " +
			"It needs only the reports. Given the one report of a run that was not split, it turns that into other formats.",
		setup: func(flags *pflag.FlagSet) action {
			var output outputFlags
			output.add(flags)
			return func(_ context.Context, c *caller, args []string) error {
				if len(args) == 0 {
					return usageError("name the JSON report of each shard")
				}
				if err := output.spare(c, "a report to merge", args...); err != nil {
					return err
				}
				run, err := mergeReports(c.files, args)
				if err != nil {
					return output.refuse(c, err)
				}
				output.withdraw(c)
				return output.write(c, run)
			}
		},
	}
}

func mergeReports(files *lang.Files, paths []string) (*report.Run, error) {
	var parts []report.Part
	for _, path := range paths {
		text, err := files.Text(path, limit.Report)
		if err != nil {
			return nil, err
		}
		if err := value.CheckUTF8(text); err != nil {
			return nil, fmt.Errorf("%s: %w", files.Name(path), err)
		}
		parts = append(parts, report.Part{Name: files.Name(path), Text: text})
	}
	return report.Merge(parts)
}
