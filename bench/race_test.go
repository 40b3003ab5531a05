//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == meterWord {
		main()
	}
	os.Exit(m.Run())
}

func TestATimeCountsOnlyIfEveryCasePassed(t *testing.T) {
	for script, want := range map[string]string{
		"echo ok; echo ok":         "",
		"echo ok":                  "peer: it passed 1 of 2 cases and exited 0",
		"echo ok; echo ok; exit 3": "peer: it passed 2 of 2 cases and exited 3",
	} {
		race := Race{Setup: func(d *Desk) []Tool {
			return []Tool{
				{Args: []string{"true"}, Passed: Lines("^ok$")},
				{Name: "peer", Args: []string{"sh", d.Write("peer.sh", script)}, Passed: Lines("^ok$"), Cases: 2},
			}
		}}
		rows, err := race.run(&Desk{Dir: filepath.Join(t.TempDir(), "race")}, schedule{rounds: 1})
		if want == "" && (err != nil || rows[0].them.Memory == 0) || want != "" && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}

func TestTable(t *testing.T) {
	ours, them := sample{Wall: time.Second, CPU: time.Second, Memory: 2e6}, sample{Wall: 2 * time.Second, CPU: 3 * time.Second}
	var table strings.Builder
	printTables(&table, []row{
		{"work", Tool{Name: "a", Target: Target{Faster: 3, MemoryMB: 5}}, ours, them},
		{"work", Tool{Name: "b", Target: Target{AtMost: 1}}, ours, them},
		{"work", Tool{Name: "a tenth", Target: Target{AtMost: 10, Growth: true}}, ours, sample{Wall: time.Second, Memory: 1e5}},
		{"work", Find(Tool{Name: "c", Args: []string{"no-such-peer"}}, "install it"), ours, sample{}},
	})
	for _, want := range []string{"| 2x faster", "| 3x faster ", "3x faster: **missed**; under 5 MB: met", "0.5x its time", "at most 1x: met", "| 20.0 ", "at most 10x: **missed**", "skipped c for work: not on PATH or in BENCH_NO_SUCH_PEER; install it"} {
		if !strings.Contains(table.String(), want) {
			t.Errorf("no %q in\n%s", want, &table)
		}
	}
}
