// Package bench is the kind that times a program, alone or against another build.
package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps"
	"cliplan/steps/stats"
)

// Kind returns the kind bench.
func Kind() eval.Kind {
	return eval.Kind{
		Schema: lang.Schema{
			Name: "bench", Group: "performance", Order: lang.Alone, Timeout: 10 * time.Minute, Provides: steps.FolderNames(),
			Doc: "The time and memory of a program, measured while no other step runs. Each run has a fresh copy of the seed, which is made off the clock, and must exit as expected.",
			Example: `cli "notes" { command = ["../dist/notes"] }
cli "released" { command = ["../dist/notes-1.3.0"] }

bench "start" {
  cli     = cli.notes
  against = cli.released
  args    = ["--version"]
  expect {
    median  = between(null, "50ms")
    max_rss = between(null, bytes("40MB"))
    ratio   = between(null, 1.2)
  }
}`,
			Attrs: append(steps.Settings("cli", "args", "env", "inherit_env", "stdin", "seed", "write", "dir", "network", "canaries", "allow_canaries"),
				lang.Attr{Name: "against", Type: lang.Ref("cli"), Doc: "Another build, run with the same settings. The two take turns, so that a busy spell slows both."},
				lang.Attr{Name: "runs", Type: lang.Count, Default: value.Int(20), Doc: "How many runs to time."},
				lang.Attr{Name: "warmup", Type: lang.Count, Default: value.Int(3), Doc: "How many runs go first and are not timed."},
			),
			Result: []lang.Field{
				{Name: "exit", Type: cty.Number, Default: value.Int(0), Doc: "The exit code. What is expected of it is checked on every run, of both builds."},
				{Name: "stdout", Type: cty.String, Doc: "The standard output of the last run."},
				{Name: "stderr", Type: cty.String, Doc: "Its standard error."},
				{Name: "min", Type: lang.Duration, Doc: "The shortest real time."},
				{Name: "median", Type: lang.Duration, Doc: "The middle one."},
				{Name: "mean", Type: lang.Duration, Doc: "The average."},
				{Name: "p95", Type: lang.Duration, Doc: "The time that 95% of the runs did not exceed."},
				{Name: "max", Type: lang.Duration, Doc: "The longest."},
				{Name: "max_rss", Type: cty.Number, Doc: "The peak resident memory of the largest process, in bytes."},
				{Name: "runs", Type: cty.Number, Doc: "How many runs were timed."},
				{Name: "ratio", Type: cty.Number, Doc: "The median, over the pairs of runs, of `cli`'s time divided by that of `against`: above 1 is slower. " +
					"While noise leaves it open whether what is expected of it holds, more pairs are run, and if the builds then differ past the bound but cannot be told apart, the step is an error."},
				{Name: "ratio_low", Type: cty.Number, Doc: "The low end of the ratio's 99% confidence interval."},
				{Name: "ratio_high", Type: cty.Number, Doc: "Its high end."},
				{Name: "rss_ratio", Type: cty.Number, Doc: "`max_rss` divided by that of `against`."},
			},
		},
		Check: check,
		Run:   run,
	}
}

func check(b *eval.Block) hcl.Diagnostics {
	diags := steps.CheckSettings(b)
	if b.Known("runs") && b.Int("runs") == 0 {
		diags = append(diags, b.Errorf("runs", "nothing-checked", "runs must be at least 1")...)
	}
	if err := limit.Cases.Check("the number of runs", max(b.Int("runs"), b.Int("warmup"))); err != nil {
		diags = append(diags, b.Errorf("runs", "limit", "%v", err)...)
	}
	for _, field := range []string{"ratio", "ratio_low", "ratio_high", "rss_ratio"} {
		if b.Expects(field) && !b.Has("against") {
			diags = append(diags, b.Expect().Errorf(field, "missing-setting", `%s compares two builds, so it needs the setting "against"`, field)...)
		}
	}
	return diags
}

// A build is one side of the comparison, with what its runs have given.
type build struct {
	setting        string
	times          []time.Duration
	peak           int64
	exit           int
	stdout, stderr string
}

// A bench is one step under way.
type bench struct {
	block  *eval.Block
	builds []*build
	exit   value.Value // what is expected of it
	failed eval.Result // of the run that ended the bench, if one did
}

var errRunFailed = errors.New("a run failed")

func run(ctx context.Context, b *eval.Block) (eval.Result, error) {
	if diags := check(b); diags != nil {
		return eval.Result{}, diags
	}
	s := &bench{block: b, builds: []*build{{setting: "cli"}}, exit: expected(b, "exit")}
	if s.exit == nil {
		s.exit = value.Int(0)
	}
	if b.Ref("against") != nil {
		s.builds = append(s.builds, &build{setting: "against"})
	}
	ratio, err := s.measure(ctx)
	if errors.Is(err, errRunFailed) {
		return s.failed, nil
	} else if err != nil {
		return eval.Result{}, err
	}
	result := s.result(ratio)
	if ratio.blurred {
		return eval.Result{Details: result.Details}, b.Expect().Errorf("ratio", "noise",
			"the machine is too noisy for a verdict: after %d pairs the ratio is %.2f, but may be anywhere from %.2f to %.2f; raise runs or timeout",
			len(s.builds[0].times), ratio.Median, ratio.Low, ratio.High)
	}
	return result, nil
}

func expected(b *eval.Block, field string) value.Value {
	if !b.Expects(field) {
		return nil
	}
	return b.Expect().Value(field)
}

func (s *bench) measure(ctx context.Context) (ratio comparison, err error) {
	// Exact memory costs a pause at each exit, so it is taken off the clock where there is a warm-up.
	warmup, runs, began := s.block.Int("warmup"), s.block.Int("runs"), time.Now()
	for i := 0; i < warmup+runs && err == nil; i++ {
		err = s.round(ctx, i, i >= warmup, i < warmup || warmup == 0)
	}
	if err != nil || len(s.builds) == 1 {
		return ratio, err
	}
	want := expected(s.block, "ratio")
	holds := func(ratio float64) bool { return want == nil || match.Holds(want, value.Float(stats.Round(ratio, 3))) }
	return compare(s.builds[0], s.builds[1], holds, func() (bool, error) {
		if time.Since(began) > s.block.Timeout()/2 {
			return false, nil
		}
		return true, s.round(ctx, warmup+len(s.builds[0].times), true, false)
	})
}

// round runs each build once. They take turns to go first, so that neither is always the one to warm a cache.
func (s *bench) round(ctx context.Context, index int, timed, weighed bool) error {
	for i := range s.builds {
		side := s.builds[(i+index)%len(s.builds)]
		launch, ended, err := steps.Measure(ctx, s.block, side.setting, weighed)
		if err != nil {
			return err
		}
		failures := launch.Judge(ended)
		crashed := ended.Signal != "" && s.exit.Kind() == value.MatcherKind // which a loose check such as not(0) is not to let pass
		if ended.Killed == nil && (crashed || !match.Holds(s.exit, value.Int(ended.Exit))) {
			failures = append(failures, s.block.Failure(side.setting, "run %d %s, so its time means nothing; if that is meant, expect that exit code", index+1, steps.Ending(ended)))
		}
		if failures != nil {
			s.failed = eval.Result{Failures: failures, Explain: launch.Explain(ended)}
			return errRunFailed
		}
		if side.exit, side.stdout, side.stderr = ended.Exit, ended.Stdout, ended.Stderr; timed {
			side.times = append(side.times, ended.Duration.Round(time.Microsecond))
		}
		if weighed && ended.PeakBlurred && s.block.Expects("rss_ratio") {
			return s.block.Expect().Errorf("rss_ratio", "noise", "the memory of so small a program cannot be told from cliplan's own here, so the ratio would be 1 whatever they use")
		} else if weighed {
			side.peak = max(side.peak, ended.PeakMemory)
		}
	}
	return nil
}

func (s *bench) result(ratio comparison) eval.Result {
	own := s.builds[0]
	figures := value.ObjectOf(
		value.M("min", value.Duration(slices.Min(own.times))), value.M("median", value.Duration(stats.Median(own.times))),
		value.M("mean", value.Duration(stats.Mean(own.times))), value.M("p95", value.Duration(stats.P95(own.times))),
		value.M("max", value.Duration(slices.Max(own.times))), value.M("max_rss", value.Int(own.peak)), value.M("runs", value.Int(len(own.times))))
	summary := fmt.Sprintf("%s: median %s (min %s, p95 %s, n = %d), peak memory %s", s.block.Address(),
		stats.Brief(stats.Median(own.times)), stats.Brief(slices.Min(own.times)), stats.Brief(stats.P95(own.times)), len(own.times), stats.Size(own.peak))
	if len(s.builds) > 1 {
		rounded := func(x float64) value.Value { return value.Float(stats.Round(x, 3)) }
		figures.Set("ratio", rounded(ratio.Median))
		figures.Set("ratio_low", rounded(ratio.Low))
		figures.Set("ratio_high", rounded(ratio.High))
		figures.Set("rss_ratio", rounded(float64(own.peak)/float64(max(s.builds[1].peak, 1))))
		summary += fmt.Sprintf("; %.2f times as long as %s (%.2f to %.2f)", ratio.Median, s.block.Ref("against").Address(), ratio.Low, ratio.High)
		if ratio.open {
			summary += ", which is too near the bound to be sure"
		}
	}
	s.block.Engine().Note(summary)
	plot := report.Plot{Title: "Real time of each run", Unit: "ms"}
	for _, side := range s.builds {
		plot.Series = append(plot.Series, report.Series{Name: s.block.Ref(side.setting).Address(), Samples: stats.Milliseconds(side.times)})
	}
	fields := figures.With("exit", value.Int(own.exit))
	fields.Set("stdout", value.String(own.stdout))
	fields.Set("stderr", value.String(own.stderr))
	return eval.Result{Fields: eval.Fields{Values: fields}, Details: &report.Details{Figures: figures, Plots: []report.Plot{plot}}}
}
