package main

import (
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"cliplan/steps/asl/generate"
	"cliplan/steps/asl/generate/draft"
	"cliplan/steps/asl/machine"
)

// aiFlags are the flags by which generate asks a model.
type aiFlags struct {
	wanted   bool
	name     string
	attempts int
	timeout  time.Duration

	flags *pflag.FlagSet
}

func (a *aiFlags) add(flags *pflag.FlagSet) {
	a.flags = flags
	flags.BoolVar(&a.wanted, "ai", false, "send the definition to a model for realistic data: the Anthropic API if "+draft.KeyVariable+" is set, else the claude command")
	flags.StringVar(&a.name, "ai-model", "", "the `MODEL` to ask (default: AI_MODEL, else "+string(draft.DefaultModel)+" or the command's own)")
	flags.IntVar(&a.attempts, "max-attempts", 2, "ask for at most `N` drafts")
	flags.Func("timeout", "wait this `DURATION` for each draft; a bare number is milliseconds (default: by the machine's size, at most 10m)", func(text string) (err error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "ms"
		}
		if a.timeout, err = time.ParseDuration(text); err != nil || a.timeout <= 0 {
			return errors.New("expected a duration above zero, such as 90s")
		}
		return nil
	})
}

// settle gives a job its model, if one is wanted.
func (a *aiFlags) settle(c *caller, job *generate.Job) error {
	for _, name := range []string{"ai-model", "max-attempts", "timeout"} {
		if !a.wanted && a.flags.Changed(name) {
			return usageError("--" + name + " is for a model, and none is asked without --ai")
		}
	}
	if a.attempts < 1 {
		return usageError("--max-attempts takes a number from 1")
	}
	if !a.wanted {
		return nil
	}
	c.mask.Add(draft.KeyVariable, draft.Key(os.Getenv))
	model, err := draft.Choose(os.Getenv, a.name)
	job.Drafter = func(prover generate.Prover, m *machine.Machine) generate.Drafter {
		return draft.Writer{Model: model, Machine: m, Prover: prover, Attempts: a.attempts, Timeout: a.timeout, Say: c.say, Mask: c.mask.Mask}
	}
	return err
}
