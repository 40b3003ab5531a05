package eval_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-hclog"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"cliplan/eval"
	"cliplan/eval/mask"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/property"
	"cliplan/lang/value"
)

// A journal records what the toy kinds do.
type journal struct {
	sync.Mutex
	events  []string
	running int
	crowded bool // something ran beside what must run alone
}

func (j *journal) note(event string, entering int, alone bool) {
	j.Lock()
	defer j.Unlock()
	j.events, j.running = append(j.events, event), j.running+entering
	j.crowded = j.crowded || alone && j.running > 1
}

// run gives back its setting `out`, or does what that says.
func (j *journal) run(ctx context.Context, b *eval.Block) (eval.Result, error) {
	alone := strings.HasPrefix(b.Address(), "solo")
	j.note("start "+b.Address(), 1, alone)
	defer j.note("end "+b.Address(), -1, alone)
	result := eval.Result{
		Fields: eval.Fields{Values: value.ObjectOf(value.M("out", value.String(b.String("out"))))}, Child: j.run,
		Close: func(context.Context) error { j.note("close "+b.Address(), 0, false); return nil },
	}
	switch b.String("out") {
	case "error":
		return result, errors.New("no verdict")
	case "stray":
		result.Close = func(context.Context) error { return eval.Failed{Message: "it ended badly"} }
	case "panic":
		panic("a bug")
	case "hang":
		<-ctx.Done()
		return result, context.Cause(ctx)
	}
	return result, nil
}

func (j *journal) kinds() []eval.Kind {
	attrs := []lang.Attr{{Name: "out", Type: cty.String}}
	fields := []lang.Field{{Name: "out", Type: cty.String}}
	leaf := &lang.Schema{Name: "run", Optional: true, Attrs: attrs, Result: fields}
	child := &lang.Schema{Name: "case", Optional: true, Attrs: attrs, Result: fields, Child: leaf, Order: lang.InOrder}
	return []eval.Kind{
		{Schema: lang.Schema{Name: "toy", Attrs: attrs, Result: fields, Child: child}, Run: j.run},
		{Schema: lang.Schema{Name: "solo", Attrs: attrs, Result: fields, Order: lang.Alone}, Run: j.run},
	}
}

// outcomes runs a plan and returns a line for each listed result.
func outcomes(t rapid.TB, j *journal, text string, options eval.Options, filter eval.Filter) []string {
	e := &eval.Engine{Kinds: j.kinds(), Files: &lang.Files{Dir: "/"}, Mask: &mask.Masker{}, Log: hclog.NewNullLogger(), Options: options}
	e.Getenv = func(string) (string, bool) { return "", false }
	source := &lang.Source{Name: "p.hcl", Text: text}
	if strings.HasPrefix(text, "---\n") {
		source.Name = "p.plan.yaml"
	}
	plan, diags := (&lang.Loader{Files: e.Files, Grammar: lang.Grammar(eval.Schemas(e.Kinds))}).Load(source)
	program, more := e.Check(context.Background(), plan)
	if diags = append(diags, more...); diags.HasErrors() {
		t.Fatalf("%s\n%v", text, diags)
	}
	selection, err := eval.Select([]*eval.Program{program}, filter)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	var walk func([]*report.Result)
	walk = func(results []*report.Result) {
		for _, r := range results {
			if r.Leaf || r.Status > report.Passed {
				line := r.ID + " " + r.Status.String()
				if len(r.Failures) > 0 {
					line += ": " + r.Failures[0].Message
				}
				lines = append(lines, line)
			}
			walk(r.Children)
		}
	}
	walk(e.Run(context.Background(), selection, nil).Results)
	return lines
}

func TestVerdicts(t *testing.T) {
	for _, row := range []struct {
		name, plan string
		options    eval.Options
		only       []string
		want       []string
	}{
		{name: "a failure skips only what depends on it", plan: `
			toy "a" {
				expect { out = "x" }
			}
			toy "b" { out = toy.a.out }
			toy "c" { depends_on = [toy.b] }
			toy "d" {}`,
			want: []string{"toy.a failed: out differs", "toy.b skipped", "toy.c skipped", "toy.d passed"}},
		{name: "errors, panics and timeouts leave no verdict", plan: `
			toy "a" {
				for_each = ["error", "panic", "hang"]
				out      = each.value
				timeout  = "10ms"
			}`,
			want: []string{`toy.a["error"] errored: no verdict`, `toy.a["panic"] errored: cliplan has a bug here: a bug`, `toy.a["hang"] errored: timed out after 10ms`}},
		{name: "a failed run skips the later ones unless keep_going", plan: `
			toy "a" {
				case "c" {
					for_each   = [false, true]
					keep_going = each.value
					run "one" { out = "error" }
					run "two" {}
				}
			}`,
			want: []string{`toy.a.c["false"].one errored: no verdict`, `toy.a.c["false"].two skipped`, `toy.a.c["true"].one errored: no verdict`, `toy.a.c["true"].two passed`}},
		{name: "expectations are inherited and asserts add up", plan: `
			toy "a" {
				expect { out = "x" }
				assert { condition = self.out != "z" }
				case "inherits" { out = "y" }
				case "replaces" {
					for_each = ["y", "z"]
					out      = each.value
					expect { out = each.value }
				}
			}`,
			want: []string{"toy.a.inherits failed: out differs", `toy.a.replaces["y"] passed`, `toy.a.replaces["z"] failed: the assert does not hold`}},
		{name: "only brings what is needed", only: []string{"toy.b.c.two"}, plan: `
			toy "a" { out = "x" }
			toy "other" {}
			toy "b" {
				case "c" {
					run "one" { out = toy.a.out }
					run "two" {}
					run "three" {}
				}
			}`,
			want: []string{"toy.a passed", "toy.b.c.one passed", "toy.b.c.two passed"}},
		{name: "bail", options: eval.Options{Bail: true}, plan: `
			toy "a" { out = "error" }
			toy "b" {}`,
			want: []string{"toy.a errored: no verdict", "toy.b skipped"}},
		{name: "a skip may wait for a result", plan: `
			toy "a" { out = "old" }
			toy "b" { skip = toy.a.out == "old" ? "too old" : null }
			toy "c" { skip = toy.a.out == "new" ? "too new" : null }`,
			want: []string{"toy.a passed", "toy.b skipped", "toy.c passed"}},
	} {
		t.Run(row.name, func(t *testing.T) {
			row.options.Jobs = 1
			if diff := cmp.Diff(row.want, outcomes(t, &journal{}, row.plan, row.options, eval.Filter{Only: row.only})); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

// anyPlan draws a plan without cycles, and the edges between its blocks.
func anyPlan(t *rapid.T) (text string, edges [][2]string) {
	var done []string
	var block func(header, address string, children []string)
	block = func(header, address string, children []string) {
		text += header + " {\n"
		if len(done) > 0 && rapid.Bool().Draw(t, "refers") {
			on := rapid.SampledFrom(done).Draw(t, "on")
			text, edges = text+"depends_on = ["+on+"]\n", append(edges, [2]string{address, on})
		}
		if rapid.IntRange(0, 7).Draw(t, "fails") == 7 {
			text += "out = \"error\"\n"
		}
		for i := range min(len(children), 1) * rapid.IntRange(0, 3).Draw(t, "children") {
			block(fmt.Sprintf(`%s "n%d"`, children[0], i), fmt.Sprint(address, ".n", i), children[1:])
		}
		text, done = text+"}\n", append(done, address)
	}
	for i := range rapid.IntRange(1, 6).Draw(t, "steps") {
		if rapid.IntRange(0, 4).Draw(t, "alone") == 4 {
			block(fmt.Sprintf(`solo "n%d"`, i), fmt.Sprint("solo.n", i), nil)
		} else {
			block(fmt.Sprintf(`toy "n%d"`, i), fmt.Sprint("toy.n", i), []string{"case", "run"})
		}
	}
	return text, edges
}

func TestSchedulingChangesNoVerdict(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text, edges := anyPlan(t)
		j := &journal{}
		serial := outcomes(t, &journal{}, text, eval.Options{Jobs: 1}, eval.Filter{})
		if diff := cmp.Diff(serial, outcomes(t, j, text, eval.Options{Jobs: 16}, eval.Filter{})); diff != "" {
			t.Fatalf("%s\n-j 1 against -j 16:\n%s", text, diff)
		}
		if j.crowded {
			t.Fatalf("%s\na solo step did not run alone: %q", text, j.events)
		}
		at := func(event string) int { return slices.Index(j.events, event) }
		for _, event := range j.events {
			if address, started := strings.CutPrefix(event, "start "); started && at("close "+address) < at("end "+address) {
				t.Fatalf("%s\n%s was not closed after it ended: %q", text, address, j.events)
			}
		}
		for _, edge := range edges {
			if user, used := edge[0], edge[1]; at("start "+user) >= 0 && (at("end "+used) > at("start "+user) || at("close "+used) < at("close "+user)) {
				t.Fatalf("%s\n%s was not ready or not open for %s: %q", text, used, user, j.events)
			}
		}
	})
}

func TestShardsCoverTheWhole(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text, _ := anyPlan(t)
		total := rapid.IntRange(2, 4).Draw(t, "shards")
		var joined []string
		for shard := 1; shard <= total; shard++ {
			joined = append(joined, outcomes(t, &journal{}, text, eval.Options{Jobs: 2}, eval.Filter{Shard: shard, Total: total})...)
		}
		whole := outcomes(t, &journal{}, text, eval.Options{Jobs: 2}, eval.Filter{})
		slices.Sort(whole)
		slices.Sort(joined)
		if diff := cmp.Diff(whole, slices.Compact(joined)); diff != "" {
			t.Fatalf("%s\n-whole +shards:\n%s", text, diff)
		}
	})
}

func TestUpdateWaitsForTheClose(t *testing.T) {
	for out, written := range map[string]bool{"fine": true, "stray": false} {
		path := filepath.Join(t.TempDir(), "s.txt")
		plan := fmt.Sprintf("toy \"a\" {\nout = %q\nexpect { out = snapshot(%q) }\n}", out, path)
		got := outcomes(t, &journal{}, plan, eval.Options{Jobs: 1, Update: true}, eval.Filter{})
		if _, err := os.Stat(path); (err == nil) != written {
			t.Errorf("%s: want a snapshot: %t, got %v after %q", out, written, err, got)
		}
	}
}
