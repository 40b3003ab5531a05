// Package runs keeps the history of runs. A Recorder gathers what one run saw and
// writes it to a run folder, which is new, private and never changed afterwards;
// Read loads a folder's record, and Compare tells two records apart. What a
// finding means, and how a scanner spells it, is for the kinds to say.
package runs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cliplan/lang/value"
)

// Schema is the version of run.json.
const Schema = 1

// RecordFile is the name of the record in a run folder.
const RecordFile = "run.json"

// A Record is the content of run.json. Its first ten fields are those of
// @wirecat/cli-testing, so each tool reads the other's folders.
type Record struct {
	Schema       int               `json:"schema"`
	Suite        string            `json:"suite"`
	Observations []*Observation    `json:"observations"`
	Known        []string          `json:"known"` // ids seen in this run or in one before it
	Complete     bool              `json:"complete"`
	Tools        map[string]string `json:"tools,omitzero"`
	ExitCodes    map[string]int    `json:"exitCodes,omitzero"`
	StartedAt    string            `json:"startedAt,omitempty"`
	FinishedAt   string            `json:"finishedAt,omitempty"`
	Coverage     []string          `json:"coverage,omitzero"` // what was looked at; nil if that is not recorded

	KnownFingerprints []string                 `json:"knownFingerprints,omitempty"`
	Problems          []string                 `json:"problems,omitempty"` // why it is not complete
	Skipped           []string                 `json:"skipped,omitempty"`  // ids that had no chance to be observed
	Figures           map[string]*value.Object `json:"figures,omitempty"`  // by address
}

// An Observation is one finding or one failed check. Only its ID is certain to be
// there. Records and comparisons share it, so it is not changed once it is in one.
type Observation struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity,omitempty"`
	Message  string   `json:"message,omitempty"`
	Repo     string   `json:"repo,omitempty"`
	Tool     string   `json:"tool,omitempty"`
	Rule     string   `json:"rule,omitempty"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
	// AlsoIn holds the place of each further finding with this id: in a second
	// lockfile, of a second version, or in the same step of a workflow.
	AlsoIn []string `json:"alsoIn,omitempty"`
	// Fingerprint stays the same when the finding only moves, though its id may not.
	Fingerprint string `json:"fingerprint,omitempty"`
	// PartOf is the id of the main observation, where one finding has several ids.
	PartOf string `json:"partOf,omitempty"`
}

// Place returns the repository, file and line, as far as they are known.
func (o *Observation) Place() string {
	place := strings.Trim(o.Repo+"/"+o.File, "/")
	if o.Repo == "" {
		place = o.File
	}
	if o.Line > 0 {
		place += fmt.Sprintf(":%d", o.Line)
	}
	return place
}

func (o *Observation) places() string {
	if len(o.AlsoIn) == 0 {
		return o.Place()
	}
	return fmt.Sprintf("%s (also %s)", o.Place(), value.Clip(strings.Join(o.AlsoIn, ", "), 160))
}

// A Severity is one of Severities, or empty where the source gives none.
type Severity string

// Severities returns the severities from the mildest up.
func Severities() []string { return []string{"info", "low", "medium", "high", "critical"} }

// AtLeast reports whether s is as grave as least. An unknown one may be, so it counts.
func (s Severity) AtLeast(least Severity) bool { return s.rank() < 0 || s.rank() >= least.rank() }

func (s Severity) rank() int { return slices.Index(Severities(), string(s)) }

// Key joins parts into an id or a coverage key: a compact JSON array of strings.
func Key(parts ...string) string { return value.JSON(value.Strings(parts)) }

// Usable refuses a record that cannot be compared as a run of the suite.
func (r *Record) Usable(suite string) error {
	switch {
	case r.Suite != suite:
		return fmt.Errorf("it is a run of the suite %q, not %q", r.Suite, suite)
	case !r.Complete && len(r.Problems) > 0:
		return fmt.Errorf("it is incomplete: %s", r.Problems[0])
	case !r.Complete:
		return errors.New("it is incomplete")
	}
	return nil
}

// Follows reports whether r is known to have started after the other run finished.
func (r *Record) Follows(other *Record) bool {
	started, _ := time.Parse(time.RFC3339, r.StartedAt)
	finished, err := time.Parse(time.RFC3339, other.FinishedAt)
	return err == nil && started.After(finished)
}

// Settle sorts the record's lists, drops what is there twice, and makes known
// its own observations and all that the earlier record knew, if there is one.
func (r *Record) Settle(earlier *Record) {
	r.Schema, r.Observations = Schema, distinct(r.Observations)
	r.learn(r.Observations)
	if earlier != nil {
		r.Known = append(r.Known, earlier.Known...)
		r.KnownFingerprints = append(r.KnownFingerprints, earlier.KnownFingerprints...)
		r.learn(earlier.Observations)
	}
	for _, list := range []*[]string{&r.Known, &r.KnownFingerprints, &r.Coverage, &r.Skipped} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	if r.Known == nil {
		r.Known = []string{}
	}
}

// distinct returns one observation for each id, in order, and changes none of those
// given. The first with an id stands for the rest, and has their places in AlsoIn.
func distinct(observations []*Observation) []*Observation {
	sorted := append([]*Observation{}, observations...) // never nil, so JSON has it as []
	slices.SortStableFunc(sorted, byOrderOfID)
	all := sorted[:0]
	for len(sorted) > 0 {
		n := 1
		for n < len(sorted) && sorted[n].ID == sorted[0].ID {
			n++
		}
		all, sorted = append(all, merged(sorted[:n])), sorted[n:]
	}
	return all
}

func byOrderOfID(a, b *Observation) int { return strings.Compare(a.ID, b.ID) }

func merged(same []*Observation) *Observation {
	if len(same) == 1 {
		return same[0]
	}
	first, seen := *same[0], map[[3]string]bool{}
	first.AlsoIn = slices.Clip(first.AlsoIn)
	for i, o := range same {
		place := (&Observation{File: o.File, Line: o.Line}).Place()
		finding := [3]string{place, o.Message, o.Fingerprint}
		if i > 0 && !seen[finding] && o.File != "" && o.PartOf == "" {
			first.AlsoIn = append(first.AlsoIn, place)
		}
		seen[finding] = true
	}
	return &first
}

func (r *Record) learn(observations []*Observation) {
	for _, o := range observations {
		if r.Known = append(r.Known, o.ID); o.Fingerprint != "" {
			r.KnownFingerprints = append(r.KnownFingerprints, o.Fingerprint)
		}
	}
}

// Lines words observations for a reader, one on each line and the gravest first.
func Lines(observations []*Observation) []string {
	sorted := slices.Clone(observations)
	slices.SortStableFunc(sorted, func(a, b *Observation) int { return b.Severity.rank() - a.Severity.rank() })
	lines := make([]string, len(sorted))
	for i, o := range sorted {
		if o.Tool == "" {
			lines[i] = strings.TrimSpace(o.ID + "  " + o.Message)
		} else {
			lines[i] = strings.TrimSpace(fmt.Sprintf("%-8s  %s  %s %s  %s", cmp.Or(o.Severity, "unrated"), o.places(), o.Tool, o.Rule, value.Clip(o.Message, 160)))
		}
	}
	return lines
}
