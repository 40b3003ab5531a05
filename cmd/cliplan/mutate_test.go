package main

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"

	"cliplan/eval"
	"cliplan/eval/mask"
	"cliplan/eval/project"
	"cliplan/lang"
	"cliplan/steps/asl/mutate"
)

// Only a mutant comes to Detour, and no case notices. Its mock reads the environment.
const (
	detourMachine = `{"StartAt": "Pick", "States": {
  "Pick": {"Type": "Choice", "Choices": [{"Variable": "$.ok", "BooleanEquals": true, "Next": "Done"}], "Default": "Detour"},
  "Detour": {"Type": "Task", "Resource": "arn:aws:lambda:us-east-1:123456789012:function:f", "Next": "Done"},
  "Done": {"Type": "Succeed"}}}`
	detourPlan = `state_machine "m" {
  definition = "m.asl.json"
  timeout    = "1s"
  mock "Detour" {
    return   = env("DETOUR_${call.index}")
    optional = true
  }
  case "ok" { input = { ok = true } }
}`
)

// killsWith counts the mutants that are killed when each detour does something.
func killsWith(t *testing.T, onDetour func()) (kills int, err error) {
	dir := t.TempDir()
	for name, text := range map[string]string{"m.asl.json": detourMachine, "p.hcl": detourPlan} {
		if err := lang.WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	c, flags := &caller{files: &lang.Files{Dir: dir}, mask: new(mask.Masker), log: hclog.NewNullLogger()}, new(planFlags)
	suite := mutate.Suite{Jobs: 1}
	suite.Engine = func() (*eval.Engine, error) {
		e, err := c.engine(flags, eval.Options{Jobs: 1})
		e.Getenv = func(name string) (string, bool) {
			if name == "DETOUR_0" {
				onDetour()
			}
			return "", true
		}
		return e, err
	}
	suite.Load = func(ctx context.Context, e *eval.Engine) ([]*eval.Program, error) {
		files, err := c.check(ctx, e, flags, []string{"p.hcl"})
		return project.Programs(files), err
	}
	outcomes, err := suite.Run(t.Context())
	for _, o := range outcomes {
		if o.KilledBy != "" {
			kills++
		}
	}
	return kills, err
}

func TestMutateCountsOnlyATimeoutThatRepeats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		detours := 0
		once, err := killsWith(t, func() {
			if detours++; detours == 1 {
				time.Sleep(time.Minute)
			}
		})
		if once != 0 || detours < 2 || err != nil {
			t.Errorf("one timeout gave %d kills in %d detours (%v), want none", once, detours, err)
		}
		if always, err := killsWith(t, func() { time.Sleep(time.Minute) }); always == 0 || err != nil {
			t.Errorf("repeated timeouts gave %d kills (%v), want some", always, err)
		}
	})
}

func TestMutateTakesNoPanicForAKill(t *testing.T) {
	kills, err := killsWith(t, func() { panic("a bug") })
	if _, failing := errors.AsType[mutate.Failing](err); !failing || kills != 0 {
		t.Errorf("got %d kills and %v, want no score", kills, err)
	}
}
