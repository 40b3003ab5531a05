package machine

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cliplan/lang"
	"cliplan/lang/value"
)

// corpus returns a folder of the data that is kept beside the repository.
func corpus(t *testing.T, name string) string {
	dir := filepath.Join("..", "..", "..", "..", "shared", "corpus", name)
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("the corpus is not there: %v", err)
	}
	return dir
}

func TestRecordedExecutions(t *testing.T) {
	for _, name := range []string{"asl-aws", "asl-reports"} {
		paths, _ := filepath.Glob(filepath.Join(corpus(t, name), "*.json"))
		if len(paths) == 0 {
			t.Fatalf("%s holds no recordings", name)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, recording := range parseJSONText(t, string(text)).(value.List) {
				if err := replay(recording.(*value.Object)); err != nil {
					t.Errorf("%s: %v", value.StringAt(recording, "id"), err)
				}
			}
		}
	}
}

func member(v value.Value, key string) *value.Object {
	return value.AsObject(v.(*value.Object).Get(key))
}

func replay(recording *value.Object) error {
	var options Options
	if value.StringAt(recording, "type") == "EXPRESS" {
		options.Type = Express
	}
	want := member(recording, "expect")
	m, diags := Compile(&lang.Source{Name: "recording"}, value.NodeOf(recording.Get("definition"), value.Span{}), options)
	if invalid := value.StringAt(want, "status") == "INVALID"; invalid != (m == nil) {
		return fmt.Errorf("AWS refused it: %t; diagnostics: %v", invalid, diags)
	} else if invalid {
		return nil
	}

	made, got := map[string]int{}, value.NewObject(8)
	path, outputs := value.List{}, value.List{}
	outcome, err := m.Run(context.Background(), Execution{
		Input: recording.Get("input"),
		Task: func(call *Call) (Answer, error) {
			calls, _ := member(recording, "tasks").Get(call.State.Name).(value.List)
			if made[call.State.Name]++; made[call.State.Name] > len(calls) {
				return Answer{}, fmt.Errorf("one call too many of %s", call.State.Name)
			}
			recorded := calls[made[call.State.Name]-1].(*value.Object)
			if input := recorded.Get("input"); input != nil && !alike(input, call.Input) {
				return Answer{}, fmt.Errorf("%s was sent %s, want %s", call.State.Name, value.JSON(call.Input), value.JSON(input))
			}
			if thrown := member(recorded, "throw"); thrown != nil {
				return Answer{Failure: &Failure{Error: thrown.Get("error"), Cause: thrown.Get("cause")}}, nil
			}
			return Answer{Result: recorded.Get("return")}, nil
		},
		Read: func(call *Call) (Dataset, error) {
			return Dataset{Objects: member(member(recording, "objects"), value.StringAt(call.Input, "Bucket"))}, nil
		},
		Observe: func(e *Event) {
			switch name := value.String(e.State.Name); {
			case e.Branch.Parent != nil:
			case e.Kind == Entered:
				path = append(path, name)
			case e.Kind == Exited:
				outputs = append(outputs, value.ObjectOf(value.M("state", name), value.M("output", e.Data)))
			}
		},
	})
	if err != nil {
		return err
	}
	for state, calls := range member(recording, "tasks").All() {
		if made[state] != len(calls.(value.List)) {
			return fmt.Errorf("%s was called %d times, want %d", state, made[state], len(calls.(value.List)))
		}
	}
	got.Set("status", value.String(outcome.Status))
	got.Set("states", path)
	got.Set("state_outputs", outputs)
	got.Set("variables", outcome.Variables)
	got.Set("elapsed", value.Duration(outcome.Elapsed))
	setIfThere(got, "output", outcome.Output)
	if f := outcome.Failure; f != nil {
		setIfThere(got, "error", f.Error)
		setIfThere(got, "cause", f.Cause)
	}
	for key, expected := range want.All() {
		if !alike(expected, got.Get(key)) {
			return fmt.Errorf("%s differs\nwant %s\ngot  %s", key, value.Preview(expected, 2000), value.Preview(got, 2000))
		}
	}
	return nil
}

// alike is equality in which <<ANY>> stands for any text.
func alike(want, got value.Value) bool {
	switch want := want.(type) {
	case value.String:
		if text, ok := got.(value.String); ok && strings.Contains(string(want), "<<ANY>>") {
			return regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(string(want)), "<<ANY>>", ".*") + "$").MatchString(string(text))
		}
	case value.List:
		list, ok := got.(value.List)
		return ok && slices.EqualFunc(want, list, alike)
	case *value.Object:
		o, ok := got.(*value.Object)
		return ok && o.Len() == want.Len() && !slices.ContainsFunc(want.Members(), func(m value.Member) bool { return !alike(m.Value, o.Get(m.Key)) })
	}
	return value.Equal(want, got)
}

func TestRealDefinitions(t *testing.T) {
	dir := corpus(t, "asl-real")
	invalid, err := os.ReadFile(filepath.Join(dir, "invalid.txt"))
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".json", ".yaml", ".yml", ".asl"}, filepath.Ext(name)) {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		text := lang.Text(content)
		if !strings.Contains(text, "StartAt") || strings.Contains(text, "AWS::") {
			return err
		}
		count++
		m, diags := compileSource(&lang.Source{Name: name, Text: text}, Options{})
		if refused := slices.Contains(strings.Fields(string(invalid)), name); refused != (m == nil) {
			t.Errorf("%s: want refused = %t", name, refused)
		}
		for _, d := range diags {
			t.Log(d)
		}
		return nil
	})
	if err != nil || count == 0 {
		t.Fatalf("read %d definitions: %v", count, err)
	}
}

// damage returns v with one part, chosen at random, removed or replaced by one of spares.
func damage(v value.Value, spares value.List, random *rand.Rand) value.Value {
	switch v := v.(type) {
	case *value.Object:
		if v.Len() > 0 && random.IntN(12) > 0 {
			m, changed := v.Members()[random.IntN(v.Len())], v.Clone()
			if changed.Set(m.Key, damage(m.Value, spares, random)); random.IntN(10) == 0 {
				changed.Delete(m.Key)
			}
			return changed
		}
	case value.List:
		if len(v) > 0 && random.IntN(6) > 0 {
			i, changed := random.IntN(len(v)), slices.Clone(v)
			changed[i] = damage(v[i], spares, random)
			return changed
		}
	}
	return spares[random.IntN(len(spares))]
}

// A damaged definition is refused or runs to an end; it never stops without either.
func TestDamagedDefinitions(t *testing.T) {
	spares := parseYAML(t, `[null, true, 0, -1, 1.5, "", x, $, $.a, $$.Map.Item, $v, "{% 1 %}", "{% $states.input %}", "${X}", States.Array(), [], [[]], [1], {}, {a.$: $}]`).(value.List)
	paths, _ := filepath.Glob(filepath.Join(corpus(t, "asl-aws"), "*.json"))
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		recordings := parseJSONText(t, string(text)).(value.List)
		for range 500 {
			recording := recordings[random.IntN(len(recordings))].(*value.Object)
			definition := damage(recording.Get("definition"), spares, random)
			m, diags := Compile(&lang.Source{}, value.NodeOf(definition, value.Span{}), Options{})
			if (m == nil) != diags.HasErrors() {
				t.Fatalf("%s: machine %v, diagnostics %v", value.JSON(definition), m, diags)
			} else if m == nil {
				continue
			}
			if slices.ContainsFunc(m.States, func(s *State) bool { return s.Flow.Start == nil || len(s.Successors()) < len(s.Rules)+len(s.Catchers) }) {
				t.Fatalf("%s has a transition to nowhere", value.JSON(definition))
			}
			e := scenario{objects: map[string]string{"*": "[1]"}}.execution(t)
			e.Input = recording.Get("input")
			if outcome, err := m.Run(context.Background(), e); err == nil && (outcome.Output == nil) == (outcome.Failure == nil) {
				t.Fatalf("%s ended with %+v", value.JSON(definition), outcome)
			}
		}
	}
}
