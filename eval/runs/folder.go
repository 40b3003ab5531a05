package runs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

// ScopeFile is the name of a folder's account of what was run.
const ScopeFile = "SCOPE.md"

// Start makes the run folder dir, which must not exist, for the first stage of a
// suite. With an empty dir nothing is written. The previous record may be nil.
func Start(dir, suite, stage string, previous *Record) (*Recorder, error) {
	if previous != nil {
		if err := previous.Usable(suite); err != nil {
			return nil, fmt.Errorf("the previous run cannot be used: %w", err)
		}
	}
	r := newRecorder(dir, stage, Record{Suite: suite})
	if r.previous = previous; dir == "" {
		return r, nil
	}
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(dir)), 0o700); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o700); errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s already exists; a run folder is written once, so name a new one", dir)
	} else if err != nil {
		return nil, err
	}
	// Without this record, what a killed run has written could pass for a legacy folder.
	unfinished := Record{Suite: suite, StartedAt: r.record.StartedAt, Problems: []string{"it has not finished: it is still going, was killed, or could not write its folder"}}
	unfinished.Settle(nil)
	text := value.JSONFile(Masked(unfinished, strings.Clone))
	if err := cmp.Or(r.write(RecordFile, text, os.O_EXCL), r.write(r.lock(), stage, os.O_EXCL)); err != nil {
		r.Abandon()
		return nil, err
	}
	return r, nil
}

// Extend adds a stage to the complete run in dir, whose record is given.
func Extend(dir, suite, stage string, record *Record) (*Recorder, error) {
	if err := record.Usable(suite); err != nil {
		return nil, fmt.Errorf("nothing can be added to %s: %w", dir, err)
	}
	r := newRecorder(dir, stage, *record)
	r.extends = true
	err := r.write(r.lock(), stage, os.O_EXCL)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s already has its %s stage; a stage is recorded once, so start a new run", dir, stage)
	}
	return r, err
}

func (r *Recorder) lock() string { return "." + r.stage + ".lock" }

// Abandon takes back Start or Extend, for a run that could not be set up.
func (r *Recorder) Abandon() {
	if r == nil || r.dir == "" {
		return
	}
	if os.Remove(filepath.Join(r.dir, r.lock())); !r.extends {
		os.Remove(filepath.Join(r.dir, RecordFile))
		os.Remove(r.dir)
	}
}

// Conclude is Finish for a stage that was a run of plans, whose report it keeps.
func (r *Recorder) Conclude(run *report.Run) (*Record, error) {
	var text strings.Builder
	if err := report.Write(&text, "text", run, report.Options{Verbose: true}); err != nil {
		return nil, err
	}
	r.File(r.stage+".stdout.txt", text.String())
	return r.Finish(run.Mask)
}

// Finish writes the folder and returns its record, with mask applied to their text.
// run.json is replaced last, so a folder whose record says so is complete.
func (r *Recorder) Finish(mask func(string) string) (*Record, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	added := Record{Observations: r.record.Observations[r.earlier:]}
	added.Settle(nil)
	r.record.Settle(r.previous)
	r.record.Complete, r.record.FinishedAt = len(r.record.Problems) == 0, now()
	text := value.JSONFile(Masked(r.record, mask))
	record, err := parse(text)
	if err != nil || r.dir == "" {
		return record, err
	}
	if err := os.MkdirAll(filepath.Join(r.dir, "raw"), 0o700); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(r.files)) {
		if err := r.write(name, mask(r.files[name]), os.O_EXCL); err != nil {
			return nil, err
		}
	}
	err = errors.Join(
		r.write(ScopeFile, mask(r.scope()), os.O_APPEND),
		r.write("REPORT.md", mask(r.report(added.Observations, mask)), os.O_APPEND),
	)
	if err != nil {
		return nil, err
	}
	return record, lang.WriteFile(filepath.Join(r.dir, RecordFile), []byte(text))
}

// safeName replaces what some file system or other refuses in a name.
func safeName(name string) string {
	return strings.Map(func(c rune) rune {
		if c < ' ' || strings.ContainsRune(`<>:"\|?*`, c) {
			return '_'
		}
		return c
	}, name)
}

func (r *Recorder) write(name, content string, flag int) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return fmt.Errorf("%q cannot be the name of a file in a run folder", name)
	}
	path := filepath.Join(r.dir, local)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

func (r *Recorder) scope() string {
	var out strings.Builder
	if !r.extends {
		fmt.Fprintf(&out, "# Scope of the run %s\n", Code(filepath.Base(r.dir)))
	}
	for _, s := range r.sections {
		fmt.Fprintf(&out, "\n## %s\n\n", s.title)
		for _, line := range s.lines {
			fmt.Fprintf(&out, "- %s\n", line)
		}
	}
	return out.String()
}

func (r *Recorder) report(added []*Observation, mask func(string) string) string {
	var out strings.Builder
	if !r.extends {
		fmt.Fprintf(&out, "# Report of the run %s\n\nThe observations below come from tools. Each needs human review before it counts as a finding.\n", Code(filepath.Base(r.dir)))
	}
	status := "completed"
	if !r.record.Complete {
		status = "incomplete"
	}
	fmt.Fprintf(&out, "\n## %s\n\nStage: %s. Status: %s. Observations: %d.\n\n", r.record.Suite, r.stage, status, len(r.record.Observations))
	// Code reflows text, after which a secret in it might no longer be recognised.
	code := func(text string) string { return Code(mask(text)) }
	for _, problem := range r.record.Problems {
		fmt.Fprintf(&out, "- **not done:** %s\n", code(problem))
	}
	news := map[string]string{}
	if r.previous != nil {
		c := Difference(r.previous, &r.record)
		for word, list := range map[string][]*Observation{"**new** ": c.New, "**came back** ": c.CameBack} {
			for _, o := range list {
				news[o.ID] = word
			}
		}
	}
	for _, o := range added {
		switch {
		case o.PartOf != "":
			fmt.Fprintf(&out, "- %spart of a %s finding, at %s\n", news[o.ID], code(o.Tool+" "+o.Rule), code(o.Place()))
		case o.Tool == "":
			fmt.Fprintf(&out, "- %s%s %s\n", news[o.ID], code(o.ID), code(o.Message))
		default:
			fmt.Fprintf(&out, "- %s%s %s at %s %s\n", news[o.ID], o.Severity, code(o.Tool+" "+o.Rule), code(o.places()), code(o.Message))
		}
	}
	return out.String()
}

// Code returns text as a Markdown code span on one line, in which nothing is markup.
func Code(text string) string {
	if text = phrase.OneLine(text); text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}
