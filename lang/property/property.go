// Package property is for tests. It tries a law on generated inputs that are the same in
// every run, so that a test never fails by chance. RAPID_SEED and RAPID_CHECKS give others.
package property

import (
	"cmp"
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", cmp.Or(os.Getenv("RAPID_SEED"), "1")) }

// Check fails the test with the smallest input for which the law fails.
func Check(t *testing.T, law func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, law)
}
