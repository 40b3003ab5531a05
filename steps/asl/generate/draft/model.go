package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"strings"
	"time"

	"cliplan/steps/asl/machine"
)

// A Model answers a conversation whose turns alternate, the user's first and last.
type Model interface {
	// Ask may tell heard how many bytes of the answer have come.
	Ask(ctx context.Context, system string, turns []string, heard func(bytes int)) (string, error)
	fmt.Stringer
}

// KeyVariable names the environment variable that holds the API key.
const KeyVariable = "ANTHROPIC_API_KEY"

// Key returns the API key or "". One that comes from a file often brings its line end along.
func Key(getenv func(string) string) string { return strings.TrimSpace(getenv(KeyVariable)) }

var errCutOff = errors.New("the model's answer was cut off before its end")

// Choose returns the Anthropic API if there is a key, and else an installed claude command.
// The name of the model may be "". It contacts neither.
func Choose(getenv func(string) string, name string) (Model, error) {
	name = cmp.Or(name, getenv("AI_MODEL"))
	if key := Key(getenv); key != "" {
		return newAPI(key, getenv("ANTHROPIC_BASE_URL"), cmp.Or(name, string(DefaultModel))), nil
	}
	if path, err := exec.LookPath("claude"); err == nil {
		return command{path, name}, nil
	}
	return nil, errors.New("--ai needs " + KeyVariable + " or an installed claude command; without --ai no model is needed")
}

// LongestWait caps Timeout.
const LongestWait = 10 * time.Minute

// Timeout returns how long one answer about a machine may take, by sfn-test's formula.
func Timeout(m *machine.Machine) time.Duration {
	var maps, distributed, parallels, choices, lambdas, depth float64
	var variables, jsonata bool
	for _, s := range m.States {
		switch {
		case s.Kind == machine.Map && s.Map.Distributed:
			distributed++
		case s.Kind == machine.Map:
			maps++
		case s.Kind == machine.Parallel:
			parallels++
		case s.Kind == machine.Choice:
			choices++
		case s.Resource.Service == "lambda" || s.Kind == machine.Task && s.Resource.Service == "" && !s.Resource.Activity:
			lambdas++
		}
		level := 1.0
		for owner := s.Flow.Owner; owner != nil; owner = owner.Flow.Owner {
			level++
		}
		depth, variables, jsonata = max(depth, level), variables || s.Node.Get("Assign") != nil, jsonata || s.JSONata
	}
	seconds := float64(60+2*len(m.States)) * math.Pow(1.5, min(maps, 3)) * math.Pow(2, min(distributed, 2)) * math.Pow(1.3, min(parallels, 3))
	for _, extra := range []struct {
		applies bool
		factor  float64
	}{{choices > 2, 1.2}, {lambdas > 5, 1.1}, {variables, 1.2}, {jsonata, 1.3}, {depth > 3, 1.5}} {
		if extra.applies {
			seconds *= extra.factor
		}
	}
	return min(time.Duration(math.Round(seconds))*time.Second, LongestWait)
}
