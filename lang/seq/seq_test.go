package seq

import (
	"slices"
	"strconv"
	"testing"
)

func TestWalks(t *testing.T) {
	items, odd := []int{1, 2, 3}, func(n int) bool { return n%2 == 1 }
	if got := Map(Filter(items, odd), strconv.Itoa); !slices.Equal(got, []string{"1", "3"}) || items[1] != 2 {
		t.Errorf("got %q, and left %v", got, items)
	}
	if Map(nil, strconv.Itoa) == nil {
		t.Error("Map of nothing is nil")
	}
	if Every(items, odd) || !Every(items[:1], odd) || !Every(nil, odd) {
		t.Error("Every must fail for an even number, and only then")
	}
}

func TestInParallel(t *testing.T) {
	for _, jobs := range []int{1, 2, 100} {
		for _, items := range [][]int{{}, {7}, {5, 4, 3, 2, 1}} {
			sums := make([]int, len(items))
			InParallel(jobs, items, func(i, n int) { sums[i] += n })
			if !slices.Equal(sums, items) {
				t.Errorf("%d jobs: got %v, want %v", jobs, sums, items)
			}
		}
	}
}
