package expr

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cliplan/lang/limit"
)

// The limits are lowered, so that each is reached at once.
func TestRunawayWorkIsRefused(t *testing.T) {
	for l, most := range map[*limit.Limit]int64{limit.Turns: 50_000, limit.Data: 100_000, limit.QuerySteps: 10_000} {
		defer func(usual int64) { l.Max = usual }(l.Max)
		l.Max = most
	}
	for text, want := range map[string]string{
		`[for a in range(1000) : [for b in range(1000) : b if false]]`:        "turns limit",
		`[for a in range(1000) : length(range(1000))]`:                        "turns limit",
		`try([for a in range(1000) : length(range(1000))], 0)`:                "turns limit",
		`[for a in range(1000) : { x = [format("%1000s", a)] }]`:              "data limit",
		`length([for a in range(100) : [for b in range(100) : b if a == b]])`: "100",
		`jq(1, "def f: f; f")`:                                           "query_steps limit",
		`jq(1, "try last(repeat(1)) catch 0")`:                           "query_steps limit",
		`jq(range(100), "[.[] as $a | .[] | select(. == $a)] | length")`: "100",
	} {
		if got := evaluate("/", text, false); !strings.Contains(got, want) || (got[0] == '!') != strings.HasSuffix(want, "limit") {
			t.Errorf("%s gave %.200s, want %s", text, got, want)
		}
	}
}

func TestCostlyStepOfAQueryIsRefused(t *testing.T) {
	defer func(memory, stall int64) { limit.QueryMemory.Max, limit.QueryStall.Max = memory, stall }(limit.QueryMemory.Max, limit.QueryStall.Max)
	limit.QueryMemory.Max = 32 << 20
	for step, small := range map[string]string{
		`explode`: `[97,97]`, `split("")`: `["a","a"]`, `. / ""`: `["a","a"]`, `split("a"; null)`: `["","",""]`, `[splits("a")]`: `["","",""]`,
		`[scan("A"; "i")]`: `["a","a"]`, `gsub("a"; "b")`: `"bb"`, `sub("a"; "b"; "g")`: `"bb"`, `[match("a"; "g").offset]`: `[0,1]`, `[capture("(?<x>a)"; "g").x]`: `["a","a"]`,
	} {
		if got := evaluate("/", fmt.Sprintf(`jq("aa", %q)`, step), false); got != small {
			t.Errorf("%s gave %.200s, want %s", step, got, small)
		}
		if got := evaluate("/", fmt.Sprintf(`jq("a", %q)`, ". * 1e6 | "+step+" | length"), false); !strings.Contains(got, "query_memory limit") {
			t.Errorf("%s of a long string gave %.200s, want the limit on memory", step, got)
		}
		if got := evaluate("/", fmt.Sprintf(`jq("a", %q)`, ". * 1e6 | try ("+step+" | length) catch 0"), false); !strings.Contains(got, "query_memory limit") {
			t.Errorf("%s of a long string, under try, gave %.200s, want the limit on memory", step, got)
		}
	}
	limit.QueryStall.Max = int64(5 * time.Millisecond)
	if got := evaluate("/", `jq(1, "[range(8000)] - [range(8000; 16000)] | length")`, false); !strings.Contains(got, "query_stall limit") {
		t.Errorf("got %.200s, want the limit on one step", got)
	}
	if got := evaluate("/", `jq([range(4000), range(4000, 8000)], ".[0] - .[1] | length")`, false); got != "4000" {
		t.Errorf("the difference of two given lists gave %.200s", got)
	}
}
