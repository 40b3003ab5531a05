package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

// securityGrowthRaces times each of the security commands against a tenth of its work.
func securityGrowthRaces() []Race {
	return []Race{
		growing("leak-files", "leak scan of 30,000 small files", 30_000, leakInSmallFiles),
		growing("leak-line", "leak scan of one line of 100 MB, with escapes and a rule of one's own", 100, leakInOneLine),
		growing("leak-findings", "leak scan with 100,000 findings and 1,000 waivers", 100_000, manyLeaks),
		growing("leak-canaries", "leak scan of 84 MB for 10,000 canaries", 10_000, manyCanaries),
		growing("mask", "masking 2,000 canaries in 20 MB of output", 2_000, maskedOutput),
		growing("compare", "compare of 100,000 observations", 100_000, compareRuns).under(300),
		growing("baseline", "scan against a baseline of 100,000 findings", 100_000, largeBaseline),
		growing("transcript", "transcript of 50,000 calls, 40 MB", 50_000, largeTranscript),
	}
}

func jsonText(data any) string {
	text, _ := json.Marshal(data) // the benchmarks give it only plain data
	return string(text)
}

// leakScan searches a folder, which must give that many findings.
func leakScan(d *Desk, folder string, policy map[string]any, findings int) Tool {
	policy["paths"] = []string{folder}
	args := []string{d.cliplan, "security", "no-leak", ".", d.Write(folder+".json", jsonText(policy))}
	return Tool{Name: "cliplan", Args: args, Exit: 1, Cases: findings, Passed: Lines(`"rule":`)}
}

// madeUp returns n different secrets, which start differently too.
func madeUp(n int) []string {
	secrets := make([]string, n)
	for i := range secrets {
		secrets[i] = fmt.Sprintf("%016x-canary", uint64(i+1)*0x9e3779b97f4a7c15)
	}
	return secrets
}

func leakInSmallFiles(d *Desk, n int) Tool {
	folder := fmt.Sprint("files", n)
	for i := range n - 1 {
		d.Write(fmt.Sprintf("%s/%d/%d.log", folder, i/100, i), strings.Repeat("INFO request done status=200\n", 20))
	}
	d.Write(folder+"/last.log", benchCanary)
	return leakScan(d, folder, map[string]any{"canaries": []string{benchCanary}}, 1)
}

func leakInOneLine(d *Desk, megabytes int) Tool {
	const entry = `{"url":"/search?q=shopping%20list&page=2","note":"cannot open \"notes.db\"\n","rows":[1,2,3,4,5,6]},`
	folder := fmt.Sprint("line", megabytes)
	d.Write(folder+"/dump.json", strings.Repeat(entry, megabytes*1e6/len(entry))+benchCanary+" Cust-12345678")
	return leakScan(d, folder, map[string]any{"canaries": []string{benchCanary}, "patterns": map[string]string{"customer": `(?i)cust-[0-9]{8}`}}, 2)
}

func manyLeaks(d *Desk, n int) Tool {
	var text strings.Builder
	for _, secret := range madeUp(n) {
		fmt.Fprintf(&text, "Authorization: Bearer %s\n", secret)
	}
	waivers := make([]map[string]string, n/100)
	for i := range waivers {
		waivers[i] = map[string]string{"sha256": fmt.Sprintf("%064x", i), "reason": "made up"}
	}
	folder := fmt.Sprint("findings", n)
	d.Write(folder+"/requests.log", text.String())
	return leakScan(d, folder, map[string]any{"allow": waivers}, n)
}

func manyCanaries(d *Desk, n int) Tool {
	folder, text, canaries := fmt.Sprint("canaries", n), logText(), madeUp(n)
	for i := range n / 1000 {
		d.Write(fmt.Sprintf("%s/%d.log", folder, i), text+canaries[i])
	}
	return leakScan(d, folder, map[string]any{"canaries": canaries}, 2*n/1000)
}

// maskedOutput checks a snapshot, which is compared once it is masked.
func maskedOutput(d *Desk, n int) Tool {
	var output, masked strings.Builder
	canaries, filler := madeUp(n), strings.Repeat(`{"level":"debug","event":"cannot open \"notes.db\"","path":"/search?q=shopping%20list","id":1234}`+"\n", 10)
	for i := range 10 * n {
		output.WriteString(filler + canaries[i%n] + "\n")
		masked.WriteString(filler + "<secret canary>\n")
	}
	name := fmt.Sprint("mask", n)
	return d.Cliplan(1, "run", d.Write(name+".hcl", fmt.Sprintf(`
cli "cat" { command = ["cat"] }
contract "log" {
  cli            = cli.cat
  canaries       = data(%q)
  allow_canaries = ["stdout"]
  case "masked" {
    args = [abspath(%q)]
    expect { stdout = snapshot(%q) }
  }
}`, d.Write(name+".json", jsonText(canaries)), d.Write(name+".log", output.String()), d.Write(name+".txt", masked.String()))))
}

// eachFinding makes up n findings of semgrep's. A later run has replaced a tenth, and moved all the rest.
func eachFinding(n, later int, visit func(number int, file string, line int)) {
	for i := range n {
		number := i + later*n/10
		visit(number, fmt.Sprintf("src/%d.js", number/100), number%100*10+1+3*later)
	}
}

func compareRuns(d *Desk, n int) Tool {
	args := []string{d.cliplan, "compare", "security"}
	for later := range 2 {
		var ids []string
		var observations []map[string]any
		eachFinding(n, later, func(number int, file string, line int) {
			id := fmt.Sprintf(`["app","semgrep","js.eval",%q,"%d"]`, file, line)
			ids, observations = append(ids, id), append(observations, map[string]any{
				"id": id, "severity": "high", "message": "Avoid eval", "repo": "app", "tool": "semgrep", "rule": "js.eval",
				"file": file, "line": line, "fingerprint": fmt.Sprintf("%016x", number),
			})
		})
		folder := fmt.Sprintf("run%d-%d", n, later)
		d.Write(folder+"/run.json", jsonText(map[string]any{"schema": 1, "suite": "security", "complete": true, "observations": observations, "known": ids}))
		args = append(args, folder)
	}
	return Tool{Name: "cliplan", Args: args, Cases: n * 9 / 10, Passed: func(stdout, _ string) (int, error) {
		var comparison struct{ Unchanged []string }
		err := json.Unmarshal([]byte(stdout), &comparison)
		return len(comparison.Unchanged), err
	}}
}

// largeBaseline has a stand-in print semgrep's report, first for --update and then after a change.
func largeBaseline(d *Desk, n int) Tool {
	name := fmt.Sprint("scan", n)
	plan := d.Write(name+".hcl", fmt.Sprintf(`
variable "counts" { default = [%d, %d] }
seed "app" {
  files = { "index.js" = "" }
  run "commit" {
    cli  = cli.sh
    args = ["git init -q && git add . && git commit -qm first"]
  }
}
cli "sh" { command = ["sh", "-c"] }
scan "audit" {
  checkouts = [seed.app.root]
  names     = ["app"]
  baseline  = "%s.baseline.json"
  scanner "semgrep" { command = ["sh", "-c", "[ $1 = --version ] || cat \"$0\"", abspath("%[3]s.json")] }
  expect {
    new       = sized(var.counts[0])
    unchanged = sized(var.counts[1])
  }
}`, n/10, n*9/10, name))
	for later := range 2 {
		var results []map[string]any
		eachFinding(n, later, func(number int, file string, line int) {
			extra := map[string]string{"message": "Avoid eval", "severity": "ERROR", "lines": fmt.Sprintf("eval(input%d)", number)}
			results = append(results, map[string]any{"check_id": "js.eval", "path": file, "start": map[string]int{"line": line}, "extra": extra})
		})
		if d.Write(name+".json", jsonText(map[string]any{"results": results})); later == 0 {
			update := d.Cliplan(2, "run", plan, "--update", "--var", fmt.Sprintf("counts=[0, %d]", n))
			update.Env = []string{"CI="}
			if _, err := update.measure(d.Dir); err != nil {
				d.err = err
			}
		}
	}
	return d.Cliplan(2, "run", plan)
}

func largeTranscript(d *Desk, calls int) Tool {
	var text strings.Builder
	listing := strings.Repeat(`{\"from\":\"a friend\",\"text\":\"Lunch is on Friday at noon.\"}\n`, 8)
	for i := range calls {
		fmt.Fprintf(&text, `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t%d","name":"chat_read","input":{"page":%[1]d}}]}}`+"\n", i)
		fmt.Fprintf(&text, `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t%d","content":"%s"}]}}`+"\n", i, listing)
	}
	name := fmt.Sprint("transcript", calls)
	return d.Cliplan(1, "run", d.Write(name+".hcl", fmt.Sprintf(`
agent "inbox" {
  read_tools = ["chat_read"]
  case "stored" {
    transcript   = %q
    expected     = "Friday"
    trajectory   = [{ called = "*_read", min = %d }, { sequence = [{ tool = "*", input = { page = 1 } }, { tool = "*", input = { page = %d } }] }]
    wanted_calls = [for i in range(%d) : "chat_read"]
    expect { recall = 1 }
  }
}`, d.Write(name+".jsonl", text.String()+`{"type":"result","subtype":"success","result":"On Friday."}`), calls, calls-1, calls/50)))
}
