package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// printTables writes Markdown, which docs/performance.md takes as it is.
func printTables(to io.Writer, rows []row) error {
	peers := [][]string{{"Work", "Against", "Time", "Peer's", "Ratio", "By CPU", "Memory", "Peer's", "Target"}}
	growth := [][]string{{"Work", "Time", "Memory", "Times a tenth's time", "CPU", "Memory", "Target"}}
	var skipped strings.Builder
	for _, r := range rows {
		switch {
		case r.peer.Missing != "":
			fmt.Fprintf(&skipped, "skipped %s for %s: %s\n", r.peer.Name, r.work, r.peer.Missing)
		case r.peer.Target.Growth:
			growth = append(growth, []string{r.work, duration(r.ours.Wall), megabytes(r.ours),
				times(r.ours.Wall, r.them.Wall), times(r.ours.CPU, r.them.CPU), times(r.ours.Memory, r.them.Memory), r.verdict()})
		default:
			peers = append(peers, []string{r.work, r.peer.Name, duration(r.ours.Wall), duration(r.them.Wall),
				r.ratio(r.ours.Wall, r.them.Wall), r.ratio(r.ours.CPU, r.them.CPU), megabytes(r.ours), megabytes(r.them), r.verdict()})
		}
	}
	_, err := io.WriteString(to, markdown(peers)+markdown(growth)+skipped.String())
	return err
}

// markdown lays out a heading and its lines, if it has any.
func markdown(lines [][]string) string {
	if len(lines) == 1 {
		return ""
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	for _, cells := range slices.Insert(lines, 1, slices.Repeat([]string{"---"}, len(lines[0]))) {
		fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| "))
	}
	table.Flush()
	return text.String() + "\n"
}

func times[T ~int64](a, b T) string { return fmt.Sprintf("%.1f", float64(a)/float64(b)) }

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
