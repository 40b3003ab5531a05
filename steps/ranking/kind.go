// Package ranking is the kind that scores a search command against graded labels.
package ranking

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps"
)

// Kind returns the kind ranking.
func Kind() eval.Kind {
	ids := cty.List(cty.String)
	return eval.Kind{
		Schema: lang.Schema{
			Name: "ranking", Group: "performance", Order: lang.Alone, Timeout: 10 * time.Minute,
			Doc: "The quality of a search. The command runs once for each query, in a fresh copy of the seed and while no other step runs. " +
				"A document of grade 1 or more is relevant, and a query that has one is answerable. Scores are means over those, rounded to 6 places.",
			Example: `cli "notes" { command = ["../dist/notes"] }

ranking "search" {
  cli  = cli.notes
  args = ["search", query.text, "--json"]
  hits = json.results
  queries = [
    { text = "milk", split = "dev", labels = { n1 = 2, n4 = 1 } },
    { text = "dentist", split = "held_out", labels = { n2 = 2 } },
    { text = "zeppelin", split = "held_out", labels = {} },
  ]
  expect {
    false_hits = 0
    split "held_out" { ndcg = between(0.8, null) }
  }
}`,
			Provides: append(steps.FolderNames(),
				lang.Field{Name: "query", Type: lang.Data, Doc: "The element of `queries` that is being run."},
				lang.Field{Name: "json", Type: lang.Data, Doc: "For `hits` and `candidates`: the command's output as JSON."},
				lang.Field{Name: "lines", Type: ids, Doc: "Likewise: the lines of its output that are not blank."}),
			Attrs: append(steps.Settings("cli", "args", "env", "inherit_env", "stdin", "seed", "write", "dir", "network", "canaries", "allow_canaries"), []lang.Attr{
				{Name: "queries", Type: lang.Data, Required: true, Doc: "A list of objects, often from `data()`. Each has an `id` (or else its `text` serves), `labels`, perhaps a `split`, and whatever `args` reads. " +
					"`labels` maps document ids to grades: 2 for an answer, 1 for support, 0 for a distractor. A list of ids gives each a 2."},
				{Name: "labels", Type: cty.List(lang.Data), Doc: "The labels as a table of their own, with the columns `query`, `id` and `grade`."},
				{Name: "split", Type: cty.String, Doc: "Run only the queries of this split, so that tuning never sees the held-out ones."},
				{Name: "hits", Type: lang.Data, Doc: "The results, best first: ids, or objects whose other fields are kept as the explanation. By default `json`."},
				{Name: "id_field", Type: cty.String, Default: value.String("id"), Doc: "The field that identifies a hit that is an object."},
				{Name: "candidates", Type: lang.Data, Doc: "What the search considered before it ranked, in the form of `hits`. By default all the hits, past `k` too."},
				{Name: "k", Type: lang.Count, Default: value.Int(10), Doc: "How many hits count."},
				{Name: "exit_codes", Type: cty.List(lang.Count), Default: value.List{value.Int(0)}, Doc: "The codes with which the command may exit. `grep` needs `[0, 1]`."},
			}...),
			Result: resultFields(),
			Views:  []lang.Schema{{Name: "split", Label: "NAME", Doc: "The same fields for the queries of one split.", Result: resultFields()}},
		},
		Check: check,
		Run:   run,
	}
}

func resultFields() []lang.Field {
	ids := cty.List(cty.String)
	return []lang.Field{
		{Name: "recall", Type: cty.Number, Doc: "The share of a query's relevant documents that are among its first `k` hits."},
		{Name: "mrr", Type: cty.Number, Doc: "One over the rank of the first relevant hit, or 0 if that is past `k`."},
		{Name: "ndcg", Type: cty.Number, Doc: "Normalised discounted cumulative gain at `k`. A grade g gains 2^g - 1."},
		{Name: "success", Type: cty.Number, Doc: "The share of queries with a relevant hit among the first `k`."},
		{Name: "success_at", Type: cty.Map(cty.Number), Doc: "The same by cut-off, for those of 1, 3, 5 and 10 that are not past `k`."},
		{Name: "pool_recall", Type: cty.Number, Doc: "The recall of all the `candidates`: the best that ranking them could reach."},
		{Name: "answerable", Type: cty.Number, Doc: "How many queries were scored."},
		{Name: "unanswerable", Type: cty.Number, Doc: "How many have no relevant document."},
		{Name: "false_hits", Type: cty.Number, Doc: "How many hits those got, within `k`."},
		{Name: "median", Type: lang.Duration, Doc: "The median real time of a query."},
		{Name: "p95", Type: lang.Duration, Doc: "The time that 95% of the queries did not exceed."},
		{Name: "max_rss", Type: cty.Number, Doc: "The peak resident memory of any query, in bytes."},
		{Name: "worse", Type: ids, Doc: "The queries with a lower recall, MRR or nDCG, or more false hits, than in the run that `--previous` names. With nothing to compare with it is null, so that `worse = []` fails; `one_of([], null)` allows that."},
		{Name: "better", Type: ids, Doc: "The queries that changed only for the better, or null likewise."},
		{Name: "queries", Type: cty.Map(lang.Data), Doc: "Each query by id: its scores, the relevant documents that it `missed`, and its `hits` with their `id`, `grade` and `explanation`."},
	}
}

func check(b *eval.Block) hcl.Diagnostics {
	diags := steps.CheckSettings(b)
	if b.Known("k") && b.Int("k") == 0 {
		diags = append(diags, b.Errorf("k", "type", "k must be at least 1")...)
	}
	if !b.HasChecks() {
		diags = append(diags, lang.Warnf(b.Range(""), "nothing-checked", "this ranking passes whatever it scores; add a threshold, such as expect { ndcg = between(0.8, null) }"))
	}
	if !b.Known("queries", "labels", "split") {
		return diags
	}
	_, splits, problems := readQueries(b)
	for _, view := range b.Views("split") {
		if problems == nil && !slices.Contains(splits, view.Label()) {
			diags = append(diags, view.Errorf("", "unknown-name", "no query has the split %q%s", view.Label(), lang.Suggest(view.Label(), splits))...)
		}
	}
	return append(diags, problems...)
}

func run(ctx context.Context, b *eval.Block) (eval.Result, error) {
	queries, _, diags := readQueries(b)
	if diags != nil {
		return eval.Result{}, diags
	}
	all := outcomes{}
	for _, q := range queries {
		o, failed, err := search(ctx, b, q)
		if o == nil {
			return failed, err
		}
		all = append(all, o)
	}
	sum := digest(queries)
	if obstacle := compareWithPrevious(ctx, b, all, sum); obstacle != "" && (b.Engine().Previous != "" || b.Expects("worse")) {
		b.Engine().Note(b.Address() + ": worse and better are null, since " + obstacle)
	}
	figures := all.figures(b.Int("k"))
	for _, line := range all.summary(figures, b.Int("k")) {
		b.Engine().Note(b.Address() + ": " + line)
	}
	stored := figures.With("k", value.Int(b.Int("k")))
	stored.Set("queries_sha256", sum)
	return eval.Result{
		Fields:  eval.Fields{Values: figures},
		Details: &report.Details{Figures: stored, Plots: all.plots()},
		View: func(view *eval.Block) ([]eval.Subject, error) {
			part := seq.Filter(all, func(o *outcome) bool { return o.split == view.Label() })
			if len(part) == 0 {
				return nil, fmt.Errorf("no query of the split %q was run", view.Label())
			}
			return []eval.Subject{{Fields: eval.Fields{Values: part.figures(b.Int("k"))}}}, nil
		},
		Explain: func(r *report.Result) {
			if !b.Private() {
				r.Failures[len(r.Failures)-1].Detail += all.weakest(b.Engine().Mask.Mask)
			}
		},
	}, nil
}

// search runs one query. With no outcome, the result or the error says why.
func search(ctx context.Context, step *eval.Block, q query) (*outcome, eval.Result, error) {
	b := step.With("query", q.row)
	launch, ended, err := steps.Measure(ctx, b, "cli", true)
	if err != nil {
		return nil, eval.Result{}, err
	}
	fail := func(failures ...report.Failure) (*outcome, eval.Result, error) {
		for i := range failures {
			failures[i].Message = fmt.Sprintf("query %q: %s", q.id, failures[i].Message)
		}
		return nil, eval.Result{Failures: failures, Explain: launch.Explain(ended)}, nil
	}
	if failures := launch.Judge(ended); failures != nil {
		return fail(failures...)
	}
	if !value.AsList(b.Value("exit_codes")).Contains(value.Int(ended.Exit)) {
		return fail(b.Failure("exit_codes", "the command %s", steps.Ending(ended)))
	}
	lines := value.List{}
	for line := range strings.Lines(ended.Stdout) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, value.String(line))
		}
	}
	b.Provide("lines", lines)
	decoded, notJSON := value.ParseJSON(ended.Stdout)
	if notJSON == nil {
		b.Provide("json", decoded)
	}
	o := &outcome{query: q, took: ended.Duration.Round(time.Microsecond), peak: ended.PeakMemory}
	var pool []hit
	if o.hits, err = readHits(b, "hits", decoded); err == nil {
		if pool = o.hits; b.Has("candidates") {
			pool, err = readHits(b, "candidates", nil)
		}
	}
	if err != nil && notJSON != nil {
		return fail(b.Failure("hits", "stdout is not JSON; for one id a line, set hits = lines"))
	} else if err != nil {
		return fail(b.Failure("hits", "%v", err))
	}
	o.judge(pool, b.Int("k"))
	return o, eval.Result{}, nil
}
