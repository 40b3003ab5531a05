package ranking

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/eval/runs"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/stats"
)

// An outcome is how one query fared.
type outcome struct {
	query
	score
	hits       []hit // the first k
	missed     []string
	poolRecall float64
	took       time.Duration
	peak       int64

	compared bool     // with the previous run
	losses   []string // since then, in words
	gained   bool
}

type outcomes []*outcome

func idsOf(hits []hit) []string {
	return seq.Map(hits, func(h hit) string { return h.id })
}

func (o *outcome) answerable() bool { return o.labels.relevant() > 0 }

func (o *outcome) judge(pool []hit, k int) {
	if o.hits = slices.Clone(o.hits[:min(k, len(o.hits))]); !o.answerable() {
		return
	}
	o.score, o.poolRecall = o.labels.score(idsOf(o.hits), k), o.labels.score(idsOf(pool), len(pool)).recall
	missed := maps.Clone(o.labels)
	for _, h := range o.hits {
		delete(missed, h.id)
	}
	maps.DeleteFunc(missed, func(_ string, grade int) bool { return grade == 0 })
	o.missed = slices.Sorted(maps.Keys(missed))
}

func rounded(x float64) value.Number { return value.Float(stats.Round(x, 6)) }

// scores returns the figures by which two runs of a query compare.
func (o *outcome) scores() *value.Object {
	if !o.answerable() {
		return value.ObjectOf(value.M("false_hits", value.Int(len(o.hits))))
	}
	return value.ObjectOf(value.M("ndcg", rounded(o.ndcg)), value.M("recall", rounded(o.recall)), value.M("mrr", rounded(o.mrr)))
}

func (o *outcome) value() value.Value {
	hits := make(value.List, len(o.hits))
	for i, h := range o.hits {
		hits[i] = value.ObjectOf(value.M("id", value.String(h.id)), value.M("grade", value.Int(o.labels[h.id])), value.M("explanation", h.explanation.Clone()))
	}
	v := o.scores()
	v.Set("split", value.String(o.split))
	v.Set("duration", value.Duration(o.took))
	v.Set("missed", value.Strings(o.missed))
	v.Set("hits", hits)
	return v
}

// compareWithPrevious notes each query's losses and gains, or says why it cannot.
func compareWithPrevious(ctx context.Context, b *eval.Block, all outcomes, digest value.Value) (obstacle string) {
	previous := runs.From(ctx).PreviousFigures(b.Address())
	earlier, _ := previous.Get("queries").(*value.Object)
	switch {
	case b.Engine().Previous == "":
		return "no --previous run was given"
	case earlier == nil:
		return "the previous run has no scores of this step"
	case !value.Equal(previous.Get("k"), value.Int(b.Int("k"))):
		return "the previous run had another k"
	case !value.Equal(previous.Get("queries_sha256"), digest):
		b.Engine().Note(b.Address() + ": the queries or their labels have changed since the previous run, which can move scores too")
	}
	for _, o := range all {
		before, _ := earlier.Get(b.Engine().Mask.Mask(o.id)).(*value.Object)
		for name, now := range o.scores().All() {
			was, known := before.Get(name).(value.Number)
			o.compared = o.compared || known
			switch change := now.(value.Number).Cmp(was); {
			case !known || change == 0:
			case change < 0 != (name == "false_hits"):
				o.losses = append(o.losses, fmt.Sprintf("%s from %s to %s", name, was, now))
			default:
				o.gained = true
			}
		}
	}
	if !all.compared() {
		return "the previous run had none of these queries"
	}
	return ""
}

func (all outcomes) compared() bool {
	return slices.ContainsFunc(all, func(o *outcome) bool { return o.compared })
}

// figures returns the result fields. With no answerable query there are no scores, so a threshold fails.
func (all outcomes) figures(k int) *value.Object {
	scored := seq.Filter(all, (*outcome).answerable)
	mean := func(of func(*outcome) float64) value.Value {
		sum := 0.0
		for _, o := range scored {
			sum += of(o)
		}
		return rounded(sum / float64(len(scored)))
	}
	success := func(within int) value.Value {
		return mean(func(o *outcome) float64 {
			if o.first > 0 && o.first <= within {
				return 1
			}
			return 0
		})
	}
	figures := value.NewObject(len(resultFields()))
	if len(scored) > 0 {
		byCutoff := value.NewObject(4)
		for _, cutoff := range []int{1, 3, 5, 10} {
			if cutoff <= k {
				byCutoff.Set(strconv.Itoa(cutoff), success(cutoff))
			}
		}
		figures.Set("recall", mean(func(o *outcome) float64 { return o.recall }))
		figures.Set("mrr", mean(func(o *outcome) float64 { return o.mrr }))
		figures.Set("ndcg", mean(func(o *outcome) float64 { return o.ndcg }))
		figures.Set("success", success(k))
		figures.Set("success_at", byCutoff)
		figures.Set("pool_recall", mean(func(o *outcome) float64 { return o.poolRecall }))
	}
	falseHits, peak, worse, better, queries := 0, int64(0), value.List{}, value.List{}, value.NewObject(len(all))
	for _, o := range all {
		if peak = max(peak, o.peak); !o.answerable() {
			falseHits += len(o.hits)
		}
		if o.losses != nil {
			worse = append(worse, value.String(o.id))
		} else if o.gained {
			better = append(better, value.String(o.id))
		}
		queries.Set(o.id, o.value())
	}
	figures.Set("answerable", value.Int(len(scored)))
	figures.Set("unanswerable", value.Int(len(all)-len(scored)))
	figures.Set("false_hits", value.Int(falseHits))
	figures.Set("median", value.Duration(stats.Median(all.times())))
	figures.Set("p95", value.Duration(stats.P95(all.times())))
	figures.Set("max_rss", value.Int(peak))
	figures.Set("worse", value.Null{})
	figures.Set("better", value.Null{})
	if all.compared() {
		figures.Set("worse", worse)
		figures.Set("better", better)
	}
	figures.Set("queries", queries)
	return figures
}

func (all outcomes) times() []time.Duration {
	return seq.Map(all, func(o *outcome) time.Duration { return o.took })
}

const mostShown = 5

// summary returns the scores, and a line for each of the first queries that got worse.
func (all outcomes) summary(figures *value.Object, k int) []string {
	lines := []string{fmt.Sprintf("at %d, recall %v, MRR %v, nDCG %v over %v answerable queries", k, figures.Get("recall"), figures.Get("mrr"), figures.Get("ndcg"), figures.Get("answerable"))}
	worse := slices.DeleteFunc(slices.Clone(all), func(o *outcome) bool { return o.losses == nil })
	for _, o := range worse[:min(len(worse), 2*mostShown)] {
		lines = append(lines, fmt.Sprintf("worse since the previous run: %q, %s", o.id, strings.Join(o.losses, ", ")))
	}
	if more := len(worse) - 2*mostShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more are worse", more))
	}
	return lines
}

func (all outcomes) plots() []report.Plot {
	quality, at := report.Plot{Title: "nDCG of each answerable query"}, map[string]int{}
	for _, o := range all {
		if !o.answerable() {
			continue
		}
		if _, seen := at[o.split]; !seen {
			at[o.split], quality.Series = len(quality.Series), append(quality.Series, report.Series{Name: cmp.Or(o.split, "queries")})
		}
		series := &quality.Series[at[o.split]]
		series.Samples = append(series.Samples, stats.Round(o.ndcg, 3))
	}
	return []report.Plot{quality, {Title: "Real time of each query", Unit: "ms", Series: []report.Series{{Name: "queries", Samples: stats.Milliseconds(all.times())}}}}
}

// weakest shows the queries that got worse or scored lowest, with their first hits.
func (all outcomes) weakest(mask func(string) string) string {
	weak := slices.DeleteFunc(slices.Clone(all), func(o *outcome) bool {
		return o.losses == nil && (o.ndcg > 1-1e-9 || !o.answerable() && len(o.hits) == 0)
	})
	slices.SortStableFunc(weak, func(a, b *outcome) int {
		return cmp.Or(cmp.Compare(min(len(b.losses), 1), min(len(a.losses), 1)), cmp.Compare(a.ndcg, b.ndcg))
	})
	shown := func(text string) string { return value.Printable(value.Clip(mask(text), 120)) }
	var lines []string
	for _, o := range weak[:min(len(weak), mostShown)] {
		verdict := "nothing should be found"
		if o.answerable() {
			verdict = fmt.Sprintf("nDCG %.3f", o.ndcg)
		}
		if o.missed != nil {
			verdict += ", missed " + shown(strings.Join(o.missed, ", "))
		}
		lines = append(lines, fmt.Sprintf("query %q: %s", shown(o.id), verdict))
		for i, h := range o.hits[:min(len(o.hits), mostShown)] {
			line := fmt.Sprintf("  %d. %s (grade %d)", i+1, shown(h.id), o.labels[h.id])
			if h.explanation.Len() > 0 {
				line += " " + shown(value.JSON(h.explanation))
			}
			lines = append(lines, line)
		}
	}
	if more := len(weak) - mostShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more; the JSON and HTML reports hold every query", more))
	}
	return strings.Join(lines, "\n")
}
