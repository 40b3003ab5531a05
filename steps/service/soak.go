package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps"
	"cliplan/steps/stats"
)

// Soak returns the kind soak.
func Soak() eval.Kind {
	settings := onLoopback("cli", "args", "env", "inherit_env", "stdin", "seed", "write", "dir", "network", "canaries", "allow_canaries", "leak_rules")
	return eval.Kind{
		Schema: lang.Schema{
			Name: "soak", Group: "performance", Order: lang.Alone, Provides: steps.FolderNames(),
			Doc: "Cases that are run in order, round after round, against a service whose memory is watched. The first case that fails ends it. `timeout` is for each run of a case.",
			Example: `cli "notes" { command = ["../dist/notes"] }

service "api" {
  cli  = cli.notes
  args = ["serve", "--port", port]
  ready { port = port }
}

soak "api" {
  service  = service.api
  duration = "10m"
  cli      = cli.notes
  case "sync" { args = ["sync", service.api.url] }
  expect { memory_growth = between(null, bytes("20MB")) }
}`,
			Attrs: append([]lang.Attr{
				{Name: "service", Type: lang.Ref("service"), Required: true, Doc: "The service to watch."},
				{Name: "duration", Type: lang.Duration, Required: true, Doc: "How long to go on after the warm-up."},
				{Name: "warmup", Type: lang.Duration, Doc: "How long to run before memory is first noted, while caches fill. By default a fifth of `duration`; always at least one round."},
			}, settings...),
			Result: []lang.Field{
				{Name: "rounds", Type: cty.Number, Doc: "How often each case ran."},
				{Name: "memory_growth", Type: cty.Number, Doc: "`memory_end` less `memory_start`."},
				{Name: "memory_start", Type: cty.Number, Doc: "Resident bytes of the service and its children: the median of the first tenth of the readings after the warm-up."},
				{Name: "memory_end", Type: cty.Number, Doc: "The same for the last tenth."},
				{Name: "max_rss", Type: cty.Number, Doc: "The highest reading."},
			},
			Child: &lang.Schema{
				Name: "case", Doc: "One run of a program in each round, in a fresh copy of the seed.",
				Attrs: settings, Result: steps.ProgramFields(),
			},
		},
		Check: steps.CheckSettings,
		Run:   runSoak,
	}
}

// A soak counts rounds and reads the memory of its service between them.
type soak struct {
	*service
	step             *eval.Block
	warmup, duration time.Duration

	began, warm, lastRead time.Time
	rounds                int
	readings              []int64
	err                   error
	over                  bool // the time was served
}

func runSoak(_ context.Context, b *eval.Block) (eval.Result, error) {
	watched := b.Ref("service")
	s := &soak{step: b, began: time.Now(), duration: b.Duration("duration"), warmup: b.Duration("warmup")}
	if !b.Has("warmup") {
		s.warmup = s.duration / 5
	}
	if err := b.Err(); err != nil {
		return eval.Result{}, err
	}
	s.service = watched.Handle().(*service)
	return eval.Result{Child: s.runCase, Again: s.again, Finish: s.finish}, nil
}

func (s *soak) runCase(ctx context.Context, c *eval.Block) (eval.Result, error) {
	result, err := steps.RunAlone(ctx, c)
	explain, round := result.Explain, s.rounds+1
	result.Explain = func(r *report.Result) {
		if explain != nil {
			explain(r)
		}
		if !c.Private() {
			s.explain(r)
		}
		r.Notes = append(r.Notes, report.Note{Label: "round", Text: fmt.Sprintf("%d, after %s", round, time.Since(s.began).Round(time.Millisecond))})
	}
	return result, err
}

func (s *soak) again() bool {
	const mostReadings = 500
	s.rounds++
	now := time.Now()
	if now.Sub(s.began) < s.warmup {
		return !s.hasEnded()
	}
	if s.warm.IsZero() {
		s.warm = now
	}
	s.over = len(s.readings) > 0 && now.Sub(s.warm) >= s.duration
	if s.over || now.Sub(s.lastRead) >= s.duration/mostReadings {
		var reading int64
		reading, s.err = s.resident()
		s.readings, s.lastRead = append(s.readings, reading), now
	}
	return !s.over && s.err == nil && !s.hasEnded()
}

// resident adds up the service's processes: a launcher's own memory says nothing of its server.
func (s *soak) resident() (total int64, err error) {
	family, err := s.process.Members()
	for _, m := range family {
		total += m.Resident
	}
	if err == nil && total == 0 {
		err = errors.New("its process is gone")
	}
	return total, err
}

func (s *soak) finish() eval.Result {
	problem := func(format string, args ...any) eval.Result {
		return eval.Result{Failures: []report.Failure{s.step.Failure("", format, args...)}}
	}
	switch {
	case s.hasEnded():
		return problem("%s %s in round %d", s.block.Address(), steps.Ending(s.process.Wait()), s.rounds+1)
	case s.err != nil:
		return problem("cannot read the memory of %s: %v", s.block.Address(), s.err)
	case !s.over:
		return problem("the soak stopped in round %d, before its time was up", s.rounds+1)
	}
	tenth := (len(s.readings) + 9) / 10
	start, end := stats.Median(s.readings[:tenth]), stats.Median(s.readings[len(s.readings)-tenth:])
	figures := value.ObjectOf(
		value.M("rounds", value.Int(s.rounds)), value.M("memory_growth", value.Int(end-start)),
		value.M("memory_start", value.Int(start)), value.M("memory_end", value.Int(end)), value.M("max_rss", value.Int(slices.Max(s.readings))))
	s.step.Engine().Note(fmt.Sprintf("%s: %d rounds, memory from %s to %s", s.step.Address(), s.rounds, stats.Size(start), stats.Size(end)))
	series := report.Series{Name: s.block.Address()}
	for _, reading := range s.readings {
		series.Samples = append(series.Samples, stats.Round(float64(reading)/1e6, 2))
	}
	return eval.Result{
		Fields:  eval.Fields{Values: figures},
		Details: &report.Details{Figures: figures, Plots: []report.Plot{{Title: "Resident memory", Unit: "MB", Series: []report.Series{series}}}},
	}
}
