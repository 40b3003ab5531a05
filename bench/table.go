package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// printTable writes Markdown, which docs/performance.md takes as it is.
func printTable(to io.Writer, rows []row) error {
	table := tabwriter.NewWriter(to, 0, 0, 1, ' ', 0)
	line := func(cells ...string) { fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| ")) }
	line("Work", "Against", "Time", "Peer's", "Ratio", "By CPU", "Memory", "Peer's", "Target")
	line(slices.Repeat([]string{"---"}, 9)...)
	var skipped strings.Builder
	for _, r := range rows {
		if r.peer.Missing != "" {
			fmt.Fprintf(&skipped, "\nskipped %s for %s: %s", r.peer.Name, r.work, r.peer.Missing)
			continue
		}
		line(r.work, r.peer.Name, duration(r.ours.Wall), duration(r.them.Wall), r.ratio(r.ours.Wall, r.them.Wall), r.ratio(r.ours.CPU, r.them.CPU),
			megabytes(r.ours), megabytes(r.them), r.verdict())
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintln(to, skipped.String())
	return err
}

func duration(d time.Duration) string {
	if d >= 999500*time.Microsecond {
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}

func megabytes(s sample) string { return fmt.Sprintf("%.0f MB", float64(s.Memory)/1e6) }

// ratio is worded as the target is.
func (r row) ratio(ours, theirs time.Duration) string {
	if r.peer.Target.AtMost > 0 || ours > theirs {
		return fmt.Sprintf("%.3gx its time", float64(ours)/float64(theirs))
	}
	return fmt.Sprintf("%.3gx faster", float64(theirs)/float64(ours))
}

func (r row) verdict() string {
	target, share := r.peer.Target, float64(r.ours.Wall)/float64(r.them.Wall)
	var parts []string
	add := func(bound float64, format string, met bool) {
		if bound > 0 && met {
			parts = append(parts, fmt.Sprintf(format+": met", bound))
		} else if bound > 0 {
			parts = append(parts, fmt.Sprintf(format+": **missed**", bound))
		}
	}
	add(target.Faster, "%gx faster", 1/share >= target.Faster)
	add(target.AtMost, "at most %gx", share <= target.AtMost && (!target.Growth || float64(r.ours.Memory) <= target.AtMost*float64(r.them.Memory)))
	add(target.MemoryMB, "under %g MB", float64(r.ours.Memory)/1e6 < target.MemoryMB)
	return strings.Join(parts, "; ")
}
