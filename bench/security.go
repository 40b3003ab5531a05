package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

func securityRaces() []Race {
	return []Race{
		{"leaks", "leak scan of 67 MB of logs", func(d *Desk) []Tool {
			ours := noLeak(d, "logs", 8)
			gitleaks := Tool{
				Name: "gitleaks", Args: strings.Fields("gitleaks dir --no-banner --redact -f json -r - logs"), Exit: 1, Slow: true,
				Cases: 8, Passed: Lines(`"RuleID": "jwt"`), Target: Target{Faster: 30},
			}
			ripgrep := Tool{Name: "ripgrep, plain patterns only", Args: []string{"rg", "--no-ignore", "-n", "logs"}, Cases: 8, Passed: Lines(`^logs`), Target: Target{AtMost: 2.5}}
			for _, pattern := range plainPatterns {
				ripgrep.Args = append(ripgrep.Args, "-e", pattern)
			}
			return []Tool{ours, Find(gitleaks, "go install github.com/zricethezav/gitleaks/v8@v8.30.1"), Find(ripgrep, "install ripgrep")}
		}},
		growing("leaks-growth", "leak scan of 1 GB of logs", 120, func(d *Desk, files int) Tool { return noLeak(d, fmt.Sprint("logs", files), files) }).under(100),
	}
}

const benchCanary = "canary-7f3a9c1e"

// plainPatterns are the built-in rules and the canary, with no decoding.
var plainPatterns = []string{
	`(?i-u)\bbearer\s+[a-z0-9._~+/=-]{12,}`,
	`(?-u)\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`,
	`(?-u)\+[1-9]([ ().-]*\d){9,14}\b`,
	`(?i-u)(token|password|api[_-]?key)["'\s]*[:=]["'\s]*[a-z0-9._~+/=-]{16,}`,
	benchCanary,
}

// logText returns 8.4 MB of a web service's logs that end in one leak. One line in
// 2,000 has colour codes, percent escapes or JSON escapes.
func logText() string {
	random := rand.New(rand.NewPCG(1, 2))
	usual := []string{
		"INFO request done method=GET path=/notes/%d status=200 id=%08x",
		`{"level":"debug","event":"cache miss","shard":%d,"id":"%08x"}`,
		"INFO worker %d finished its batch and went back to the queue, job %08x",
		"WARN slow query on table notes, %d rows read, request %08x",
	}
	rare := []string{
		"WARN refreshing the token of session %d before it expires, request %08x",
		"INFO GET /search?q=shopping%%20list&page=%d served from replica %08x",
		`{"level":"error","message":"cannot open \"notes.db\"\n  at store.js:%d","id":"%08x"}`,
		"\x1b[32mINFO\x1b[0m synced %d notes with the server, cursor %08x",
	}
	var text strings.Builder
	for i := 0; text.Len() < 8<<20; i++ {
		lines := usual
		if i%1500 == 0 {
			lines = rare
		}
		fmt.Fprintf(&text, "2026-01-02T10:%02d:%02dZ "+lines[random.IntN(4)]+"\n", i/60%60, i%60, random.IntN(100_000), random.Uint32())
	}
	return text.String() + "session " + "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiJtYWRlLXVwLXVzZXIifQ" + ".Zq8LmN3vXr7TbK2wYc9HdF4gJs6PaE1u\n"
}

func noLeak(d *Desk, folder string, files int) Tool {
	text := logText()
	for i := range files {
		d.Write(fmt.Sprintf("%s/%d.log", folder, i), text)
	}
	return leakScan(d, folder, map[string]any{"canaries": []string{benchCanary}}, files)
}
