package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// A tally is the sum for one subject.
type tally struct {
	*Coverage
	points map[PointID]int
	goals  map[goalID]bool
	steps  map[StepID]bool
}

type goalID struct{ plan, step, class string }

// AddCoverage adds c's counts and goals to those of its subject. It is safe for
// concurrent use, and does not change c.
func (r *Run) AddCoverage(c *Coverage) {
	if c == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.subjects[c.Subject]
	if t == nil {
		t = &tally{&Coverage{Subject: c.Subject, File: c.File, Hidden: c.Hidden}, map[PointID]int{}, map[goalID]bool{}, map[StepID]bool{}}
		if r.subjects == nil {
			r.subjects = map[string]*tally{}
		}
		r.subjects[c.Subject] = t
		at, _ := slices.BinarySearchFunc(r.Coverage, c.Subject, func(c *Coverage, s string) int { return strings.Compare(c.Subject, s) })
		r.Coverage = slices.Insert(r.Coverage, at, t.Coverage)
	}
	t.Details = cmp.Or(t.Details, c.Details)
	for _, p := range c.Points {
		if i, ok := t.points[p.id()]; ok {
			t.Points[i].Hits += p.Hits
		} else {
			t.points[p.id()] = len(t.Points)
			t.Points = append(t.Points, p)
		}
	}
	for _, id := range c.Steps {
		if !t.steps[id] {
			t.steps[id], t.Steps = true, append(t.Steps, id)
		}
	}
	earlier := len(t.Goals)
	for _, g := range c.Goals {
		if !t.goals[g.id()] {
			t.Goals = append(t.Goals, g)
		}
	}
	for _, g := range t.Goals[earlier:] {
		t.goals[g.id()] = true
	}
}

func (p Point) id() PointID { return PointID{p.Class, p.Name} }
func (g Goal) id() goalID   { return goalID{g.Plan, g.Step, g.Class} }

// A share is how much of one class of points was reached.
type share struct {
	class  string
	total  int
	missed []Point
}

func (s share) reached() int { return s.total - len(s.missed) }

// percent is rounded down, so that only everything shows as 100%.
func (s share) percent() string {
	return fmt.Sprint(math.Floor(1000*float64(s.reached())/float64(s.total))/10, "%")
}

// shares groups points by class, in the order in which the classes first occur.
func shares(points []Point) []share {
	var found []share
	for _, p := range points {
		i := slices.IndexFunc(found, func(s share) bool { return s.class == p.Class })
		if i < 0 {
			i, found = len(found), append(found, share{class: p.Class})
		}
		if found[i].total++; p.Hits == 0 {
			found[i].missed = append(found[i].missed, p)
		}
	}
	return found
}

// JudgeCoverage fails each step whose goal is not met. Call it once, when all the
// coverage of a complete run has been added.
func (r *Run) JudgeCoverage() {
	if !slices.ContainsFunc(r.Coverage, func(c *Coverage) bool { return len(c.Goals) > 0 }) {
		return
	}
	steps, unfinished := map[StepID]*Result{}, map[StepID]bool{}
	for result, outermost := range r.all() {
		if id := (StepID{result.Plan, cmp.Or(result.step, outermost.ID)}); id.Step == result.ID {
			steps[id] = result
		} else if result.listed() && result.Status != Passed {
			unfinished[id] = true
		}
	}
	for _, c := range r.Coverage {
		if c.Hidden && slices.ContainsFunc(c.Steps, func(id StepID) bool { return unfinished[id] }) {
			continue
		}
		classes := shares(c.Points)
		for _, g := range c.Goals {
			i := slices.IndexFunc(classes, func(s share) bool { return s.class == g.Class })
			if i < 0 || 100*float64(classes[i].reached()) >= g.Percent*float64(classes[i].total) {
				continue
			}
			key := StepID{g.Plan, g.Step}
			if steps[key] == nil { // a report lists no step whose own checks held
				steps[key] = &Result{ID: g.Step, Plan: g.Plan, Kind: kindOf(g.Step), Order: g.Order, Range: g.Range, quote: g.quote}
				at, _ := slices.BinarySearchFunc(r.Results, g.Order, func(r *Result, order int) int { return cmp.Compare(r.Order, order) })
				r.Results = slices.Insert(r.Results, at, steps[key])
			}
			step := steps[key]
			step.Status = max(step.Status, Failed)
			step.Failures = append(step.Failures, g.failures(c.File, classes[i])...)
		}
	}
}

func kindOf(address string) string {
	return address[:strings.IndexAny(address+".", ".[")]
}

func (g Goal) failures(file string, s share) []Failure {
	if g.Message != "" {
		failures := make([]Failure, len(s.missed))
		for i, p := range s.missed {
			at := hcl.Range{Filename: file, Start: hcl.Pos{Line: p.Line}}
			failures[i] = Failure{Message: strings.Replace(g.Message, "%s", p.Name, 1), Marks: []Mark{{Range: at}}}
		}
		return failures
	}
	var detail strings.Builder
	for _, p := range s.missed {
		fmt.Fprintf(&detail, "%s:%d: %s\n", file, p.Line, p.Name)
	}
	return []Failure{{
		Message: fmt.Sprintf("coverage of %s is %s (%d of %d), below the goal of %v%%", g.Class, s.percent(), s.reached(), s.total, g.Percent),
		Marks:   []Mark{{Range: g.Range, Text: "not reached: " + namePoints(s.missed, 20), quote: g.quote}},
		Detail:  detail.String(),
	}}
}

// namePoints lists the first few points with their lines.
func namePoints(points []Point, most int) string {
	var names []string
	for _, p := range points[:min(len(points), most)] {
		if where := fmt.Sprintf("line %d", p.Line); p.Line == 0 || p.Name == where {
			names = append(names, p.Name)
		} else if p.Name == fmt.Sprint(p.Line) {
			names = append(names, where)
		} else {
			names = append(names, p.Name+" ("+where+")")
		}
	}
	if len(points) > most {
		names = append(names, fmt.Sprintf("and %d more", len(points)-most))
	}
	return strings.Join(names, ", ")
}
