// Package match judges a value against what a plan expects of it: a plain value,
// which must be equal, with matchers at any depth. It returns each difference as
// data, with where it lies and a diff. It reads no plan and prints nothing.
package match

import (
	"context"

	"cliplan/lang/value"
)

// An Env is what a comparison may use besides the two values. A nil *Env is valid.
type Env struct {
	// Context, if set, can stop the searches of long lists, some of which are quadratic.
	Context context.Context
	// Mask hides secrets. It is applied to text before any is clipped or escaped,
	// and must know each line of a secret that has several.
	Mask func(string) string
	// Root is the case's directory, which snapshots spell $ROOT; or "". The
	// folder around it is the case's own too.
	Root string
	// Snapshots holds the reviewed files. Where it is nil, snapshot() is a mismatch.
	Snapshots Snapshots
}

// Snapshots gives snapshot() its files.
type Snapshots interface {
	// Load returns a snapshot's text and the name to show for its file. The error
	// wraps fs.ErrNotExist if there is none yet.
	Load(Snapshot) (text, name string, err error)
	// Update offers the text that would make a missing or different snapshot
	// match. It reports whether the offer was taken, and then there is no mismatch.
	Update(s Snapshot, text string) bool
}

// A Snapshot identifies one reviewed file.
type Snapshot struct {
	File string     // absolute, from snapshot(path); "" for the default place
	At   value.Path // where in the compared value it stands, which names the default file
	JSON bool       // the value is not text, so the file holds indented JSON
}

// A Mismatch is one place where a value is not as expected.
type Mismatch struct {
	// Path leads to the place in the actual value.
	Path value.Path
	// Trail leads to the place in the expected value, where an index step into a
	// matcher picks one of the arguments that it was called with.
	Trail value.Path
	// Message reads well under the expected value in a source excerpt:
	// `expected the number 1250, got the string "1250"`.
	Message string
}

// A Verdict is the outcome of one comparison. It has no mismatches on a match, or if it was stopped.
type Verdict struct {
	Stopped    error      // why the Context ended, if it did so first
	Mismatches []Mismatch // the first few
	Count      int        // of all mismatches
	// Diff is ready to print: a "--- expected" and a "+++ actual" line, then lines
	// that start with "-", "+", " " or "@". It is bounded, masked and free of
	// control characters, and empty when the messages say it all.
	Diff string
}
