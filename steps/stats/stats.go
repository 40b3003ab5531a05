// Package stats sums up noisy measurements. It uses ranks only, since times have
// long tails and one stall of the machine must not move a verdict.
package stats

import (
	"fmt"
	"math"
	"slices"
	"time"

	"cliplan/lang/seq"
)

// A Measure is a time, a size or a ratio.
type Measure interface{ ~int64 | ~float64 }

// Median returns the middle of samples, of which there must be one at least.
func Median[M Measure](samples []M) M {
	sorted := slices.Sorted(slices.Values(samples))
	low, high := sorted[(len(sorted)-1)/2], sorted[len(sorted)/2]
	return low + (high-low)/2
}

// P95 returns the least sample that 95% of the samples do not exceed.
func P95[M Measure](samples []M) M {
	return slices.Sorted(slices.Values(samples))[(len(samples)*95+99)/100-1]
}

// Mean returns the average of samples, of which there must be one at least.
func Mean[M Measure](samples []M) M {
	var sum M
	for _, sample := range samples {
		sum += sample
	}
	return sum / M(len(samples))
}

// An Interval is where the median of a distribution lies, going by samples of it.
type Interval struct {
	Low, Median, High float64
	// Confident says that the ends hold with 99% confidence. Fewer than 8
	// samples cannot give that, and the ends are then their extremes.
	Confident bool
}

// MedianInterval inverts the sign test, which assumes no shape of distribution.
func MedianInterval(samples []float64) Interval {
	const eachTail = 0.005
	sorted, n := slices.Sorted(slices.Values(samples)), len(samples)
	// The median is below the sample at index i with the chance that at most i of n coins show heads.
	outside, tail := -1, 0.0
	for logChance := -float64(n) * math.Ln2; ; outside++ {
		if tail += math.Exp(logChance); tail > eachTail {
			break
		}
		logChance += math.Log(float64(n-outside-1) / float64(outside+2))
	}
	i := max(outside, 0)
	return Interval{sorted[i], Median(sorted), sorted[n-1-i], outside >= 0}
}

// Round keeps a number of decimal places, so that a figure can be written in a plan.
func Round(x float64, places int) float64 {
	scale := math.Pow10(places)
	return math.Round(x*scale) / scale
}

// Size spells a number of bytes for a report.
func Size(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }

// Brief rounds a time to three digits or so, for a report.
func Brief(d time.Duration) time.Duration {
	unit := time.Microsecond
	for d >= 1000*unit && unit < time.Second {
		unit *= 10
	}
	return d.Round(unit)
}

// Milliseconds returns times as a plot takes them.
func Milliseconds(times []time.Duration) []float64 {
	return seq.Map(times, func(d time.Duration) float64 { return Round(d.Seconds()*1000, 3) })
}
