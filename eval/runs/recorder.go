package runs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"cliplan/lang/value"
)

// A Recorder gathers what the steps of one run want kept. Nothing is written
// before Finish, when every secret is known. It is safe for concurrent use, and
// a nil one keeps nothing, so a kind need not ask whether it is being recorded.
type Recorder struct {
	dir      string // empty if only the previous run is wanted
	stage    string
	extends  bool // a folder that an earlier stage made
	previous *Record

	mu       sync.Mutex
	record   Record
	files    map[string]string
	sections []*section // of SCOPE.md
	earlier  int        // how many observations earlier stages made
}

type section struct {
	title string
	lines []string
}

type contextKey struct{}

// With returns a context in which From finds r.
func With(ctx context.Context, r *Recorder) context.Context {
	return context.WithValue(ctx, contextKey{}, r)
}

// From returns the recorder of the run, or nil.
func From(ctx context.Context) *Recorder {
	r, _ := ctx.Value(contextKey{}).(*Recorder)
	return r
}

func (r *Recorder) change(f func()) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		f()
	}
}

// addFigures keeps a step's measurements. `cliplan compare` shows those that are
// single values; lists and objects are only for PreviousFigures.
func (r *Recorder) addFigures(address string, figures *value.Object) {
	r.change(func() { r.record.Figures[address] = figures })
}

// PreviousFigures returns what Figures was given for the address in the run that
// --previous names, as JSON holds it, or nil.
func (r *Recorder) PreviousFigures(address string) *value.Object {
	if r == nil || r.previous == nil {
		return nil
	}
	return r.previous.Figures[address]
}

// Observe keeps findings.
func (r *Recorder) Observe(found ...*Observation) {
	r.change(func() { r.record.Observations = append(r.record.Observations, found...) })
}

// Cover notes what was looked at. Only runs with the same coverage compare.
func (r *Recorder) Cover(keys ...string) {
	r.change(func() { r.record.Coverage = append(r.record.Coverage, keys...) })
}

// Incomplete gives a reason why the run's observations may not be all there are.
func (r *Recorder) Incomplete(reason string) {
	r.change(func() {
		if !slices.Contains(r.record.Problems, reason) {
			r.record.Problems = append(r.record.Problems, reason)
		}
	})
}

// Tool notes the version of an outside program.
func (r *Recorder) Tool(name, version string) {
	r.change(func() { r.record.Tools[name] = version })
}

// Exit notes how a stage ended.
func (r *Recorder) Exit(stage string, code int) {
	r.change(func() { r.record.ExitCodes[stage] = code })
}

// File keeps a file under a name with slashes, such as "raw/app/osv.json", whose
// parts from the plan must be masked. If another step took the name, a number is added to it.
func (r *Recorder) File(name, content string) {
	r.change(func() {
		name = safeName(name)
		free := name
		for n := 2; ; n++ {
			if _, taken := r.files[free]; !taken {
				break
			}
			free = fmt.Sprintf("%s~%d", name, n)
		}
		r.files[free] = content
	})
}

// Scope adds list items, in Markdown, to a section of SCOPE.md. Sections stand in
// the order of their first mention.
func (r *Recorder) Scope(title string, items ...string) {
	r.change(func() {
		i := slices.IndexFunc(r.sections, func(s *section) bool { return s.title == title })
		if i < 0 {
			i, r.sections = len(r.sections), append(r.sections, &section{title: title})
		}
		r.sections[i].lines = append(r.sections[i].lines, items...)
	})
}

// Begun reports whether a step has said what its scope is, which it does once
// its set-up has proved sound.
func (r *Recorder) Begun() (begun bool) {
	r.change(func() { begun = len(r.sections) > 0 })
	return begun
}

// Extends reports whether this stage adds to a folder that an earlier one made.
func (r *Recorder) Extends() bool { return r != nil && r.extends }

func newRecorder(dir, stage string, record Record) *Recorder {
	record.Tools = orEmpty(record.Tools)
	record.ExitCodes = orEmpty(record.ExitCodes)
	record.Figures = orEmpty(record.Figures)
	if record.StartedAt == "" {
		record.StartedAt = now()
	}
	return &Recorder{dir: dir, stage: stage, record: record, files: map[string]string{}, earlier: len(record.Observations)}
}

func orEmpty[V any](m map[string]V) map[string]V {
	clone := map[string]V{}
	maps.Copy(clone, m)
	return clone
}

func now() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }
