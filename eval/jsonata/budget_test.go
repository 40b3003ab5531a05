package jsonata

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// grown is an expression that applies step, a function of $a, 100,000 times.
func grown(step string) string { return `$reduce([1..100000], function($a, $i) { ` + step + ` }, "x")` }

// doubled is a value of 2^60 leaves that takes almost no memory.
const doubled = `$reduce([1..60], function($a, $i) { {"l": $a, "r": $a} }, 1)`

func TestLimits(t *testing.T) {
	setLimit(t, limit.Data, 1<<20)
	setLimit(t, limit.JSONataHeap, 32<<20)
	setLimit(t, limit.JSONataRegex, int64(time.Millisecond))
	chain := strings.Repeat("+1", 15_000)
	deep := grown(`{"a": $a}`)
	for name, c := range map[string]struct {
		source string
		limit  *limit.Limit
	}{
		"brackets":         {strings.Repeat("[", 30_000), limit.JSONataDepth},
		"chain":            {"1" + chain + chain, limit.JSONataDepth},
		"chain of chains":  {"(1" + chain + ")" + chain, limit.JSONataDepth},
		"long pattern":     {"/" + strings.Repeat("()", 15_000) + "/", limit.JSONataDepth},
		"parents":          {"a.[%" + strings.Repeat(",%", 300) + "]", limit.Nesting},
		"recursion":        {`($f := function() { 1 + $f() }; $f())`, limit.JSONataDepth},
		"recursive $eval":  {`($e := "$eval($e)"; $eval($e))`, limit.JSONataDepth},
		"deep result":      {deep, limit.JSONataDepth},
		"deep descendants": {`$count((` + deep + `).**)`, limit.JSONataDepth},
		"cycle":            {`{} ~> |$|{"self": $}|`, limit.JSONataDepth},
		"shared result":    {doubled, limit.Data},
		"shared text":      {`$length($string(` + doubled + `))`, limit.Data},
		"concatenation":    {grown(`$a & $a`), limit.Data},
		"join":             {grown(`$join([$a, $a])`), limit.Data},
		"replacement":      {grown(`$replace($a, "x", "xx")`), limit.Data},
		"padding":          {`$pad("", 1e15)`, limit.Data},
		"roman":            {`$formatInteger(1e15, "I")`, limit.Data},
		"appending":        {grown(`$append($a, $a)`), limit.JSONataHeap},
		"many ranges":      {`[1..10000].[1..10000]`, limit.JSONataHeap},
		"backtracking":     {`$contains($pad("", 60, "a") & "!", /^(a|aa)+\1$/)`, limit.JSONataRegex},
	} {
		_, err := evaluate(t.Context(), c.source, nil, Options{})
		if refusal, _ := errors.AsType[*limit.Error](err); refusal == nil || refusal.Limit != c.limit || !strings.HasPrefix(err.Error(), CodeLimit) {
			t.Errorf("%s: got %v, want a refusal by the %s limit", name, err, c.limit.Name)
		}
	}
}

func TestStepsGrowWithTheInput(t *testing.T) {
	setLimit(t, limit.QuerySteps, 10_000)
	const pairs = `$count($[($n := $; $count($$[$ < $n]) > 0)])`
	var numbers value.List
	for i := range 300 {
		numbers = append(numbers, value.Int(i))
	}
	if got := outcome(evaluate(t.Context(), pairs, numbers, Options{})); got != "299" {
		t.Errorf("got %s, want 299", got)
	}
	for _, options := range []Options{{}, {Steps: 5000}} {
		_, err := evaluate(t.Context(), `($f := function() { $f() }; $f())`, nil, options)
		if refusal, _ := errors.AsType[*limit.Error](err); refusal == nil || refusal.Limit != limit.QuerySteps {
			t.Errorf("got %v, want a refusal by the limit on steps", err)
		}
	}
}

func TestEndlessRecursionIsRefusedWhateverTheInput(t *testing.T) {
	setLimit(t, limit.Turns, 1000)
	_, err := evaluate(t.Context(), `($f := function() { $f() }; $f())`, value.List{value.Int(1)}, Options{})
	if refusal, _ := errors.AsType[*limit.Error](err); refusal == nil || refusal.Limit != limit.Turns {
		t.Errorf("got %v, want a refusal by the limit on turns", err)
	}
}

func TestSlowSearchesAddUp(t *testing.T) {
	setLimit(t, limit.JSONataRegex, int64(100*time.Millisecond))
	_, err := evaluate(t.Context(), `[1..20000].$contains($pad("", 22, "a") & "!", /^(a|aa)+$/)`, nil, Options{})
	if refusal, _ := errors.AsType[*limit.Error](err); refusal == nil || refusal.Limit != limit.JSONataRegex {
		t.Errorf("got %v, want a refusal by the limit on searches", err)
	}
}

func TestQuadraticSearchesAreUsual(t *testing.T) {
	const taken = 600 * time.Microsecond // by /(.*)=(.*)/ on such a line without a match
	if got := usualFor(200); got < 10*taken {
		t.Errorf("a line of 200 is allowed %v, too little for a busy machine", got)
	}
}

func TestGarbageIsNotCounted(t *testing.T) {
	setLimit(t, limit.JSONataHeap, 8<<20)
	got := outcome(evaluate(t.Context(), `$count($reduce([1..3000], $append, []))`, nil, Options{}))
	if got != "3000" {
		t.Errorf("got %s, want 3000", got)
	}
}

func TestEndlessWorkIsStopped(t *testing.T) {
	for _, source := range []string{
		`($f := function() { $f() }; $f())`,
		doubled + " = " + doubled,
		`$distinct([1, ` + doubled + `])`,
		`function($a)<` + strings.Repeat("n?", 80) + `s>{ 1 }(` + strings.Repeat("1,", 40) + `1)`,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		_, byContext := evaluate(ctx, source, nil, Options{})
		cancel()
		_, byOption := evaluate(t.Context(), source, nil, Options{Timeout: 5 * time.Millisecond})
		if !errors.Is(byContext, context.DeadlineExceeded) || !errors.Is(byOption, context.DeadlineExceeded) {
			t.Errorf("%s: got %v and %v, want the deadline", source, byContext, byOption)
		}
	}
}
