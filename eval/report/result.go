// Package report turns the results of a run, and the diagnostics of lint, into
// text for people and files for tools. Every format derives from one Run, and
// keeps failed checks apart from steps that reached no verdict. It runs nothing.
package report

import (
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
)

// Status is how a step, case or run ended. Statuses are ranked, so that a
// parent's is that of its worst member.
type Status uint8

// The statuses, from best to worst.
const (
	Skipped Status = iota
	Passed
	Failed  // a check did not hold
	Errored // there is no verdict
)

func (s Status) String() string { return [...]string{"skipped", "passed", "failed", "errored"}[s] }

// A Run is everything that one `cliplan run` found.
type Run struct {
	Results     []*Result // the steps of all plans, in source order
	Coverage    []*Coverage
	Notes       []string // said once, such as that the network guard is not available
	Started     time.Time
	Duration    time.Duration
	Partial     bool // by --only, --group, --shard or --bail, so coverage goals that the rest could meet are not judged
	Interrupted bool
	Shard       *Shard

	Files *lang.Files         // for source excerpts
	Mask  func(string) string // hides secrets; every format passes all its text through it, source lines too

	mu       sync.Mutex
	subjects map[string]*tally
}

// A Shard says which part of a split run this is.
type Shard struct {
	Index int    `json:"index"` // from 1
	Count int    `json:"count"`
	Plans string `json:"plans"` // a digest of all the addresses, the same in every shard of one run
	// Narrowed is set when --only, --group or --bail left out cases as well, so that
	// not even all the shards together can be judged for coverage.
	Narrowed bool `json:"narrowed,omitempty"`
	// Inputs has a digest of each file and variable that the shard read, by name.
	Inputs map[string]string `json:"inputs,omitempty"`
}

// A Result is the outcome of one step, case or run.
type Result struct {
	ID       string // the address
	Plan     string // the name of the plan file that was run
	Kind     string
	Order    int       // its place among all the addresses of a split run, by which merge sorts
	Range    hcl.Range // the block's header
	Status   Status    // of its own checks, not of its children's
	Leaf     bool      // always listed; a parent or a declaration is listed only when its own check fails
	Duration time.Duration
	Reason   string // why it was skipped
	Failures []Failure
	Notes    []Note   // shown below the failures: what ran, what was skipped, how to rerun
	Details  *Details // for the JSON and HTML reports
	Children []*Result

	step  string // the outermost address, and
	quote *quote // the header's text, when it was read from a report
}

// A Failure is one check that did not hold, or the reason for having no verdict.
type Failure struct {
	Message string // one line: "json differs in 2 places"
	Marks   []Mark // where in the user's files; the first gives the failure's file and line
	Diff    string // as match.Verdict has it
	Detail  string // more lines, shown as they are: a program's stderr, a machine's last events
}

// A Mark points at source text and says what is wrong there.
type Mark struct {
	Range hcl.Range
	Path  string // where in the value, such as "json.amount"; or ""
	Text  string

	quote *quote // the source line, when it was read from a report
}

// A Note is one labelled line: "ran", "skipped", "rerun".
type Note struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// DropRerun removes the advice to run again what is in no file.
func DropRerun(results []*Result) {
	for _, result := range results {
		result.Notes = slices.DeleteFunc(result.Notes, func(n Note) bool { return n.Label == "rerun" })
		DropRerun(result.Children)
	}
}

// Coverage counts how often each part of one subject, such as a machine's
// definition or a script, was reached. Counts of one Subject add up over steps,
// plans and shards, and only then are the goals judged.
type Coverage struct {
	Subject string // the same wherever the same thing is tested
	File    string // that the points' lines are in
	// Hidden coverage, such as that of a step's mocks, is only for its goals. They are
	// judged only if every case of Steps passed: one that did not get far may be the cause.
	Hidden  bool
	Steps   []StepID // that counted
	Points  []Point
	Goals   []Goal
	Details *Graph // the subject as a drawing, or nil
}

// A StepID names a step among those of all plans.
type StepID struct {
	Plan string `json:"plan"`
	Step string `json:"step"`
}

// A Point is one part that can be reached.
type Point struct {
	Class string `json:"class"` // what goals name: "states", "branches", "lines", "mocks"
	Name  string `json:"name"`  // unique in its class
	Line  int    `json:"line"`
	Hits  int64  `json:"hits"`
}

// A Goal is a step's demand that a share of one class of points be reached.
// When it is not met, that step fails.
type Goal struct {
	Plan, Step string // as in the step's Result,
	Order      int    // like this
	Class      string
	Percent    float64
	Range      hcl.Range
	// Message, if set, replaces the usual wording with one failure for each point
	// that was missed, placed on the point's line. Its %s is the point's name.
	Message string

	quote *quote // the source line, when it was read from a report
}
