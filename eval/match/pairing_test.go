package match

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cliplan/lang/property"
	"cliplan/lang/value"
)

// mostPairs is the size of a maximum matching, by trying every set of taken elements.
func mostPairs(want, got value.List) int {
	best := make([]int, 1<<len(got))
	for _, w := range want {
		for taken := len(best) - 1; taken > 0; taken-- {
			for g := range got {
				if taken&(1<<g) != 0 && Holds(w, got[g]) {
					best[taken] = max(best[taken], best[taken&^(1<<g)]+1)
				}
			}
		}
	}
	return best[len(best)-1]
}

func TestPairingIsMaximal(t *testing.T) {
	wants := must(t, `[0, 1, 2, anything(), between(0, 1), between(1, 3), one_of(0, 3), subset({a = 1}), subset({b = 1}), {a = 1, b = 1}, {a = anything(), b = 2},
		between(null, 1), between(2, null), subset({a = between(1, 2)}), matching("^ab?c"), matching("(?i)AC"), matching("x|c"), containing("bc"), containing("1s"), subset({b = matching("(bc)+")})]`).(value.List)
	gots := must(t, `[0, 1, 2, 3, {a = 1}, {a = 1, b = 1}, {a = 1, b = 2}, {b = 1}, "abc", "ac", "", ["bc"], [ms(1000)], {b = "bcbc"}]`).(value.List)
	property.Check(t, func(t *rapid.T) {
		n := rapid.SampledFrom([]int{3, 6, 9, 10}).Draw(t, "length")
		want := rapid.SliceOfN(rapid.SampledFrom(wants), n-1, n+1).Draw(t, "want")
		got := rapid.SliceOfN(rapid.SampledFrom(gots), n, n).Draw(t, "got")
		p, pairs := pair(judge{}, want, got), 0
		for w, g := range p.partner {
			if g >= 0 {
				if pairs++; p.owner[g] != w || !Holds(want[w], got[g]) {
					t.Fatalf("[%d] is wrongly paired with [%d]", w, g)
				}
			}
		}
		if most := mostPairs(want, got); pairs != most {
			t.Fatalf("got %d pairs, want %d", pairs, most)
		}
	})
}

func BenchmarkUnordered(b *testing.B) {
	record := func(i int) value.Value {
		return value.ObjectOf(value.M("ok", value.Bool(true)), value.M("id", value.Int(i)))
	}
	for name, element := range map[string]func(int) (want, got value.Value){
		"records":  func(i int) (value.Value, value.Value) { return record(i), record(i) },
		"subsets":  func(i int) (value.Value, value.Value) { return wrap(b, "subset", record(i)), record(i) },
		"disjoint": func(i int) (value.Value, value.Value) { return record(i), record(-i) },
		"too_few":  func(i int) (value.Value, value.Value) { return value.Int(0), value.Int(i % 2) },
	} {
		for _, n := range []int{10_000, 100_000} {
			want, got := make(value.List, n), make(value.List, n)
			for i := range n {
				want[i], got[i] = element(i)
			}
			slices.Reverse(got)
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					Compare(wrap(b, "unordered", want), got, nil)
				}
			})
		}
	}
}

func TestConsecutiveAgreesWithTryingEveryStart(t *testing.T) {
	zero, one := value.Int(0), value.Int(1)
	elements := rapid.SampledFrom(value.List{zero, one, must(t, "anything()"), must(t, "one_of(1, 2)")})
	property.Check(t, func(r *rapid.T) {
		want := value.List(rapid.SliceOfN(elements, 1, 6).Draw(r, "want"))
		got := value.List(rapid.SliceOf(rapid.SampledFrom(value.List{zero, one, value.Int(2)})).Draw(r, "got"))
		found := false
		for from := 0; from+len(want) <= len(got); from++ {
			found = found || Holds(want, got[from:from+len(want)])
		}
		if Holds(wrap(t, "consecutive", want), got) != found {
			r.Fatalf("the run is there: %v", found)
		}
	})
}

func TestChoicesAreIndexed(t *testing.T) {
	var want, got value.List
	for i := range 20 {
		want, got = append(want, wrap(t, "one_of", value.Int(i), value.Int(i+1))), append(got, value.Int(20-i))
	}
	if items := pools(want, got)[3].items; !slices.Equal(items, []int{16, 17}) || !Holds(wrap(t, "unordered", want), got) {
		t.Errorf("one_of(3, 4) tries %v", items)
	}
}

func TestLongSearchesCanBeStopped(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	ones, twos := slices.Repeat(value.List{value.Int(1)}, 200), slices.Repeat(value.List{value.Int(2)}, 200)
	for _, want := range []value.Value{
		wrap(t, "unordered", ones), wrap(t, "consecutive", ones), wrap(t, "in_order", ones), wrap(t, "lacking", twos...),
		wrap(t, "not", wrap(t, "every", wrap(t, "one_of", twos...))),
	} {
		if v := Compare(want, ones, &Env{Context: ctx}); v.Stopped != context.Canceled {
			t.Errorf("%s: got %+v", value.Describe(want), v)
		}
	}
}
