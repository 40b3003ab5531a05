package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// randomPlan has passing, failing and skipped cases, steps that need others, ordered
// runs, asserts across cases, a machine whose coverage and mocks may fall short, and a script that is swept.
func randomPlan(r *rand.Rand) string {
	var b strings.Builder
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	block := func(header string, lines ...string) {
		fmt.Fprintf(&b, "%s {\n%s\n}\n", header, strings.Join(lines, "\n"))
	}
	block(`check "c0"`, "value = 1", "expect { value = "+pick("1", "1", "2")+" }")
	for i := range r.IntN(4) {
		block(fmt.Sprintf(`check "c%d"`, i+1), fmt.Sprintf("for_each = range(%d)", 1+r.IntN(4)),
			pick("value = each.value", "value = check.c0.value"), pick("", "", `skip = "not today"`), "expect { value = between(0, 2) }")
	}
	block(`cli "echo"`, `command = ["cliplan", "eval"]`)
	block(`contract "ordered"`, "cli = cli.echo", `case "runs" {`, `run "a" { args = ["`+pick("1", "nope")+`"] }`, `run "b" { args = [run.a.stdout] }`, "}")
	if r.IntN(2) == 0 {
		block(`contract "across"`, "cli = cli.echo", `case "a" { args = ["1"] }`, `case "b" {`, `args = ["`+pick("1", "2", "2")+`"]`, pick("", "", "live = true"), "}",
			"assert { condition = case.a.json == case.b.json }", "assert { condition = case.a.json == "+pick("1", "1", "2")+" }")
	}
	cases := func(failing string, inputs ...string) (text string) {
		for i := range 1 + r.IntN(4) {
			text += fmt.Sprintf("case \"c%d\" {\n%s\n%s\n}\n", i, pick(inputs...),
				pick("", "", "", "", "", `skip = "not today"`, "live = true", "depends_on = [check.c0]", failing))
		}
		return text
	}
	const review, small, large = `mock "Review" { return = {} }`, "input = { amounts = [1] }", "input = { amounts = [900] }"
	block(`mock_set "review"`, review)
	block(`state_machine "m"`, `definition = "refund.asl.json"`, pick(review, "use = [mock_set.review]"),
		pick("", "mock \"Transfer\" {\nprobability = 0.5\nreturn = { n = call.index }\n}"), `mock "Transfer" { return = {} }`,
		cases("expect { path = [] }", small, small, large, small+"\nuse = [mock_set.review]"), "coverage { states = "+pick("50", "80", "100")+" }")
	block(`workflow "w"`, `script = "ask.js"`, pick("sweep = true", "args_as_text = true"), `mock "ask" { return = "yes" }`,
		cases("expect { phases = [\"No\"] }", "args = { ask = true }", "args = { ask = false }", `args = "none"`), "coverage { branches = "+pick("50", "100")+" }")
	return b.String()
}

const askScript = `export const meta = { name: "ask", description: "Asks once" }
if (!args.ask) return null
return (await agent("Well?", { label: "ask" }))?.length
`

type mergedResult struct {
	ID, Status, Kind, Reason string
	Failures                 []struct {
		Message, File string
		Line          int
	}
}

type mergedReport struct {
	Passed   bool
	Summary  map[string]int
	Results  []mergedResult
	Coverage []mergedCoverage
}

type mergedCoverage struct {
	File   string
	Hidden bool
	Points []map[string]any
}

var lawSeeds = flag.Int("run-seeds", 12, "how many generated projects are run whole and divided")

// However a run is divided, among workers or among shards, it gives the same report.
func TestDividingARunChangesNothing(t *testing.T) {
	definition, err := os.ReadFile("../../examples/ci/refund.asl.json")
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(*lawSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(seed, 0))
			files := map[string]string{"a.hcl": randomPlan(r), "b.hcl": randomPlan(r), "refund.asl.json": string(definition), "ask.js": askScript}
			checkout := func() string { return writeTree(t, t.TempDir(), files) } // each machine has its own
			read := func(text string, code int) (mergedReport, int) {
				var report mergedReport
				if err := json.Unmarshal([]byte(text), &report); err != nil || len(report.Results) == 0 {
					t.Fatalf("%v\n%s", err, text)
				}
				report.Coverage = slices.DeleteFunc(report.Coverage, func(c mergedCoverage) bool { return c.Hidden }) // of mocks, which are not counted
				return report, code
			}
			want, wantCode := read(cliplan(t, checkout(), "run", ".", "--format", "json", "-j", "1"))
			same := func(how, text string, code int) {
				got, code := read(text, code)
				if diff := cmp.Diff(want, got); diff != "" || code != wantCode {
					t.Fatalf("%s: exit code %d, want %d (-want +got):\n%s\n%s", how, code, wantCode, diff, files["a.hcl"]+files["b.hcl"])
				}
			}
			text, code := cliplan(t, checkout(), "run", ".", "--format", "json", "-j", "16")
			same("-j 16", text, code)

			count, reports := 1+r.IntN(5), t.TempDir()
			if seed == 0 { // more shards than cases
				count = len(want.Results) + 2
			}
			var names []string
			for _, i := range r.Perm(count) {
				names = append(names, filepath.Join(reports, fmt.Sprint(i)))
				cliplan(t, checkout(), "run", ".", "--shard", fmt.Sprintf("%d/%d", i+1, count), "--report", "json="+names[len(names)-1])
			}
			text, code = cliplan(t, reports, slices.Concat([]string{"merge", "--format", "json"}, names)...)
			same(fmt.Sprint(count, " shards"), text, code)
		})
	}
}
