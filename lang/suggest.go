package lang

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/agext/levenshtein"
)

// Closest returns the candidate that name is most likely a misspelling of, or "".
func Closest(name string, candidates []string) string {
	if name = strings.ToLower(name); len(name) > 200 {
		return ""
	}
	most, letters := min(max(len(name)/3, 1), 3), lettersOf(name)
	// An edit adds at most one letter and takes at most one away, so the letters alone give the
	// least that a distance can be. The likeliest are measured first, and few others need be.
	floors := make([]uint8, len(candidates))
	for i, candidate := range candidates {
		other := lettersOf(candidate)
		floors[i] = uint8(max(bits.OnesCount64(letters&^other), bits.OnesCount64(other&^letters)))
	}
	best, least := -1, most
	for floor := 0; floor <= least; floor++ {
		for i := range floors {
			if int(floors[i]) != floor {
				continue
			} else if floor == least && best >= 0 && i > best { // of equals, the first wins
				break
			}
			if d := distance(name, strings.ToLower(candidates[i])); d < least || d == least && (best < 0 || i < best) {
				best, least = i, d
			}
		}
	}
	if best < 0 {
		return ""
	}
	return candidates[best]
}

// lettersOf has a bit for each character of s, in either case. All beyond ASCII are left out,
// and some others share a bit.
func lettersOf(s string) (set uint64) {
	for _, r := range s {
		if r >= utf8.RuneSelf {
			r = unicode.ToLower(r)
		}
		if r < utf8.RuneSelf {
			set |= 1 << (r&31 | r>>1&32)
		}
	}
	return set
}

// distance counts the edits from a to b, where swapping two letters is one.
func distance(a, b string) int {
	if max(len(a)-len(b), len(b)-len(a)) > 3 {
		return math.MaxInt
	}
	d := levenshtein.Distance(a, b, nil)
	if d == 2 && len(a) == len(b) && lettersOf(a) == lettersOf(b) && sortedBytes(a) == sortedBytes(b) {
		return 1
	}
	return d
}

func sortedBytes(s string) string { return string(slices.Sorted(slices.Values([]byte(s)))) }

// A hint costs a look at every candidate, so many mistakes among many names would take
// quadratic time. Among more than manyNames, hints end after mostLooks in one process.
const manyNames, mostLooks = 200, 2_000_000

var looks atomic.Int64

// Suggest returns the end of a message about an unknown name: `; did you mean "x"?`,
// or the choices when none is close and they are few, or nothing.
func Suggest(name string, candidates []string) string {
	if len(candidates) > manyNames && looks.Add(int64(len(candidates))) > mostLooks {
		return ""
	}
	if closest := Closest(name, candidates); closest != "" {
		return fmt.Sprintf("; did you mean %q?", closest)
	}
	if len(candidates) == 0 || len(candidates) > 12 {
		return ""
	}
	return "; the choices are " + strings.Join(candidates, ", ")
}
