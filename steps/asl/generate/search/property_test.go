package search

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"cliplan/lang/value"
)

// randomMachine returns a definition whose states read, overwrite and test a few
// fields in any order, so that many of its parts cannot be reached or must fail.
func randomMachine(r *rand.Rand) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	path := func() string {
		return pick("$", "$.a", "$.b", "$.a.b", "$.Payload", "$.Payload.a", "$.a[0]", "$.b[-1].a", "$.Cause", "$$.Execution.Input.a", "$$.State.EnteredTime")
	}
	read := func() string {
		return pick("P", "P", "$.a[*].b", "$.b[1:]", "$..a", "$.a[?(@.b > 1)]", "States.ArrayLength(P)", "States.MathAdd(P, 1)", "States.StringToJson(P)",
			"States.JsonToString(P)", "States.ArrayGetItem(P, $.b)", "States.Format($.b, P)", "States.JsonMerge(P, $.b, false)", "States.Array(P, P)",
			"States.ArrayPartition(P, 2)", "States.ArrayRange(0, P, 1)", "States.StringSplit(P, $.b)", "States.MathRandom(1, P)")
	}
	var query func(depth int) string
	query = func(depth int) string {
		if depth == 0 {
			return pick("$states.input", "$states.input.a", "$states.input.b", "$states.input.a.b", "$states.input.a[0]", "1", "0", "'x'", "[]", "null")
		}
		form := pick("X + X", "X & X", "X > X", "X = X", "X / X", "X in X", "(X ? X : X)", "$count(X)", "$sum(X)", "$exists(X)", "$merge([X, X])", "{'a': X, 'b': X}", "[X, X]",
			"(X)[a > 1]", "(X).(a * 2)", "$map(X, function($v) { $v.a })", "$lookup(X, X)", "$parse(X)", "$string(X)", "$partition(X, X)", "$append(X, X)", "$substring(X, X)", "(X or X)")
		for strings.Contains(form, "X") {
			form = strings.Replace(form, "X", query(r.IntN(depth)), 1)
		}
		return form
	}
	n := 3 + r.IntN(5)
	text := "StartAt: S0\nStates:"
	for i := range n {
		next, other := fmt.Sprint("S", i+1), fmt.Sprint("S", r.IntN(n+1))
		shape := fmt.Sprintf("Parameters: {a.$: %q, b.$: %q}", strings.ReplaceAll(read(), "(P", "("+path()), path())
		shape = strings.NewReplacer(`"P"`, `"$.a"`, ", P", ", $.a").Replace(shape)
		flow := pick("", "ResultPath: $.a, ", "ResultPath: null, ", "OutputPath: $.Payload, ", "InputPath: $.a, ") + "Next: " + next
		handlers := pick("", ", Catch: [{ErrorEquals: [States.ALL], Next: "+other+"}]", ", Retry: [{ErrorEquals: [States.ALL], MaxAttempts: 1}]")
		inner := fmt.Sprintf("{StartAt: I%d, States: {I%[1]d: {TASK, %s, End: true}}}", i, shape)
		text += fmt.Sprintf("\n\tS%d: {%s}", i, pick(
			"TASK, "+shape+", "+flow+handlers,
			"Type: Pass, "+shape+", "+flow,
			"Type: Map, ItemsPath: $.b, ItemProcessor: "+inner+", "+flow+handlers,
			"Type: Parallel, Branches: ["+inner+"], "+flow+handlers,
			fmt.Sprintf("Type: Choice, Default: %s, Choices: [{Variable: %q, %s, Next: %s}]", next, path(),
				pick("IsPresent: false", "NumericLessThan: 3", "StringEquals: x", "BooleanEquals: true", "NumericEqualsPath: $.b", "IsNull: true", "StringMatches: 'a*'"), other),
			fmt.Sprintf(`Type: Pass, QueryLanguage: JSONata, Output: "{%% %s %%}", Next: %s`, query(3), next),
			fmt.Sprintf(`Type: Choice, QueryLanguage: JSONata, Default: %s, Choices: [{Condition: "{%% %s > %s %%}", Next: %s}]`, next, query(2), query(1), other),
		))
	}
	return text + fmt.Sprintf("\n\tS%d: {Type: Succeed}", n)
}

// Whatever the definition, each case does what it says, each goal is met or
// called a gap, and a second search finds the same.
func TestRandomMachines(t *testing.T) {
	for seed := range uint64(60) {
		definition := randomMachine(rand.New(rand.NewPCG(seed, 1)))
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := compile(t, definition)
			again, err := Find(context.Background(), m, Options{})
			if err != nil {
				return // it has no end
			}
			if first, _ := findings(t, m); first.Effort != again.Effort || len(first.Cases) != len(again.Cases) || !value.Equal(first.Input, again.Input) || t.Failed() {
				t.Errorf("for this definition:\n%s", definition)
			}
		})
	}
}
