package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"cliplan/eval"
	"cliplan/lang/property"
)

// Reading many results through a local ends as reading them in place does, for readers
// in another step, beside the results, and in a later run of the same case.
func TestALocalOfManyResultsChangesNoOutcome(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		const plan = `
toy "a" {
  case "many" {
    for_each = range(20)
    out      = each.value == %d ? "error" : "x"
  }
  case "beside" { out = ALL[3] }
  case "ordered" {
    run "many" {
      for_each = range(20)
      out      = "y"
    }
    run "later" { out = RUNS[0] }
  }
}
toy "b" {
  for_each = range(3)
  out      = "${ALL[each.value]}${RUNS[each.value]}"
  expect { out = "xy" }
}
locals {
  all  = [for c in toy.a.many : c.out]
  runs = [for r in toy.a.ordered.many : r.out]
}`
		text := fmt.Sprintf(plan, rapid.IntRange(0, 39).Draw(t, "broken"))
		filter := eval.Filter{Only: rapid.SampledFrom([][]string{nil, {`toy.b["1"]`}, {"toy.a.beside"}}).Draw(t, "only")}
		run := func(all, runs string) []string {
			return outcomes(t, &journal{}, strings.NewReplacer("ALL", all, "RUNS", runs).Replace(text), eval.Options{Jobs: 4}, filter)
		}
		if diff := cmp.Diff(run("[for c in toy.a.many : c.out]", "[for r in toy.a.ordered.many : r.out]"), run("local.all", "local.runs")); diff != "" {
			t.Fatalf("-in place +through a local:\n%s", diff)
		}
	})
}

func TestASharedDependsOnChangesNoOutcome(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		text := fmt.Sprintf(`
toy "a" {
  for_each = range(20)
  out      = each.value == %d ? "error" : "x"
}
toy "b" {
  for_each = range(2)
  case "after" {
    for_each   = range(2)
    depends_on = [ALL]
  }
}`, rapid.IntRange(0, 39).Draw(t, "broken"))
		filter := eval.Filter{Only: rapid.SampledFrom([][]string{nil, {`toy.b["1"]`}}).Draw(t, "only")}
		run := func(all string) []string {
			return outcomes(t, &journal{}, strings.ReplaceAll(text, "ALL", all), eval.Options{Jobs: 4}, filter)
		}
		if diff := cmp.Diff(run("[toy.a, each.key][0]"), run("toy.a")); diff != "" {
			t.Fatalf("-each its own +shared:\n%s", diff)
		}
	})
}
