package machine

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
)

func parseJSONText(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := value.ParseJSON(text)
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

func compileSource(source *lang.Source, options Options) (*Machine, hcl.Diagnostics) {
	tree, diags := Parse(source)
	if tree == nil {
		return nil, diags
	}
	return Compile(source, tree, options)
}

func parseYAML(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := value.ParseYAML(text)
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

// definitionOf completes states, written as the members of a YAML map, with the
// first as StartAt. FN stands for the Resource of a Task, and DISTRIBUTED for a ProcessorConfig.
func definitionOf(top, states string) *lang.Source {
	states = strings.NewReplacer(
		"FN", "Type: Task, Resource: 'arn:aws:lambda:us-east-1:123456789012:function:f'",
		"DISTRIBUTED,", "ProcessorConfig: {Mode: DISTRIBUTED, ExecutionType: STANDARD},",
	).Replace(strings.TrimSpace(states))
	first, _, _ := strings.Cut(states, ":")
	return &lang.Source{Name: "m.yaml", Text: fmt.Sprintf("{%s StartAt: %s, States: {%s}}", top, first, states)}
}

// A scenario is one execution, written in YAML's flow style.
type scenario struct {
	name        string
	top, states string // as definitionOf takes them
	kind        Type
	input       string
	// answers has each Task's answers in turn, the last for ever: return, throw with
	// cause, delay, heartbeat, hang. A Task without any gives its input back.
	answers string
	objects map[string]string
	// want is a part of what happened: status, output, error, cause, elapsed,
	// variables, files, and when each call was made. Success is implied unless it has an error.
	want string
}

func runScenarios(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			got, want := s.run(t), parseYAML(t, "{"+s.want+"}").(*value.Object)
			if want.Get("error") == nil && want.Get("status") == nil {
				want.Set("status", value.String(StatusSucceeded))
			}
			for key, expected := range want.All() {
				if !alike(expected, got.Get(key)) {
					t.Errorf("%s: want %s in\n%s", key, value.JSON(expected), value.Preview(got, 3000))
				}
			}
		})
	}
}

func (s scenario) compile(t testing.TB) *Machine {
	m, diags := compileSource(definitionOf(s.top, s.states), Options{Type: s.kind})
	if m == nil {
		t.Fatal(diags.Errs())
	}
	return m
}

func (s scenario) execution(t testing.TB) Execution {
	script, made := parseYAML(t, "{"+s.answers+"}").(*value.Object), map[string]int{}
	objects := value.NewObject(len(s.objects))
	for key, content := range s.objects {
		objects.Set(key, value.String(content))
	}
	return Execution{
		Input: parseYAML(t, cmp.Or(s.input, "{}")),
		Read:  func(*Call) (Dataset, error) { return Dataset{Objects: objects}, nil },
		Task: func(call *Call) (Answer, error) {
			answers, _ := script.Get(call.State.Name).(value.List)
			if answers == nil {
				return Answer{Result: call.Input}, nil
			}
			made[call.State.Name]++
			return answerOf(answers[min(made[call.State.Name], len(answers))-1].(*value.Object)), nil
		},
	}
}

func answerOf(o *value.Object) Answer {
	a := Answer{Result: o.Get("return"), Hang: o.Get("hang") != nil}
	a.Delay, _ = value.AsDuration(o.Get("delay"))
	a.Heartbeat, _ = value.AsDuration(o.Get("heartbeat"))
	if name := o.Get("throw"); name != nil {
		a.Failure = &Failure{Error: name, Cause: o.Get("cause")}
	}
	return a
}

func (s scenario) run(t testing.TB) *value.Object {
	got, e := value.NewObject(8), s.execution(t)
	var calls []string
	e.Observe = func(e *Event) {
		switch e.Kind {
		case Called:
			calls = append(calls, fmt.Sprintf("%s@%s", e.Branch.Where(e.State), e.At))
		case Exported:
			files := value.NewObject(4)
			for name, text := range e.Export.Files().All() {
				if parsed, err := value.ParseJSON(value.Plain(text)); err == nil {
					text = parsed
				}
				files.Set(name, text)
			}
			got.Set("files", files)
		}
	}
	outcome, err := s.compile(t).Run(context.Background(), e)
	if err != nil {
		t.Fatal(err)
	}
	got.Set("status", value.String(outcome.Status))
	got.Set("elapsed", value.Duration(outcome.Elapsed))
	setIfThere(got, "output", outcome.Output)
	if f := outcome.Failure; f != nil {
		got.Set("error", cmp.Or[value.Value](f.Error, value.Null{}))
		setIfThere(got, "cause", f.Cause)
		got.Set("where", value.String(f.Where))
	}
	got.Set("variables", outcome.Variables)
	got.Set("calls", value.String(strings.Join(calls, " ")))
	return got
}
