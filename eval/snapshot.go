package eval

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cliplan/eval/match"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A snapshot without a path is the file
//
//	snapshots/PLAN/ADDRESS.FIELD[.PATH].txt  (or .json)
//
// beside the plan file that holds the step, where PLAN is that file's name without
// its ending. These names are stored data: changing them orphans users' files.

func (n *node) snapshotDir() string {
	at := n.step().syntax.Place
	name := "plan"
	if at.Source != nil && at.Source.Path != "" {
		name = filepath.Base(at.Source.Path)
		if name = strings.TrimSuffix(name, filepath.Ext(name)); strings.EqualFold(filepath.Ext(name), ".plan") {
			name = name[:len(name)-len(".plan")]
		}
	}
	return filepath.Join(at.Dir(n.program.engine.Files.Dir), "snapshots", name)
}

// fileName makes text safe as part of a file's name everywhere. Text that had to
// change, or that a file system might confuse with another case, gets a digest.
func fileName(text string) string {
	safe := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || strings.ContainsRune("._-", r) {
			return r
		} else if r >= 'A' && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return ' '
	}, text)
	if safe == text && !strings.Contains(safe, " ") && len(safe) <= 100 {
		return safe
	}
	safe = strings.Join(strings.Fields(safe), "_")
	return fmt.Sprintf("%.100s-%.4x", safe, sha256.Sum256([]byte(text)))
}

// snapshotFiles implements match.Snapshots for one field of one node at a time.
type snapshotFiles struct {
	node    *node
	field   string
	updates []Update

	stored          string // the snapshot of the whole field, if a Reviewer has seen it
	summary, detail string // the Reviewer's words for a difference from it
}

// An Update is a snapshot to write if its case turns out to pass. The report then has its Note.
type Update struct {
	Path, Text, Note string

	kept bool // it holds already, and no other case may change it
}

func (s *snapshotFiles) path(id match.Snapshot) string {
	if id.File != "" {
		return id.File
	}
	masked := s.node.program.engine.Mask.Mask
	name := fileName(masked(s.node.address)) + "." + fileName(s.field)
	if len(id.At) > 0 {
		name += "." + fileName(masked(strings.TrimPrefix(id.At.String(), ".")))
	}
	if id.JSON {
		return filepath.Join(s.node.snapshotDir(), name+".json")
	}
	return filepath.Join(s.node.snapshotDir(), name+".txt")
}

func (s *snapshotFiles) Load(id match.Snapshot) (text, name string, err error) {
	files, path := s.node.program.engine.Files, s.path(id)
	text, err = files.Text(path, limit.Snapshot)
	s.stored = ""
	if s.node.program.engine.Update && err == nil {
		s.updates = append(s.updates, Update{Path: path, Text: text, kept: true})
	}
	if reviewer := s.node.result.Reviewer; reviewer != nil && err == nil && len(id.At) == 0 {
		text = reviewer.Normal(s.field, text)
		s.stored = text
	}
	return text, files.Name(path), err
}

func (s *snapshotFiles) Update(id match.Snapshot, text string) bool {
	if s.stored != "" {
		s.summary, s.detail = s.node.result.Reviewer.Differences(s.field, s.stored, text)
	}
	if !s.node.program.engine.Update {
		return false
	}
	for line := range strings.Lines(s.detail) {
		s.node.program.engine.Note(s.node.address + ": " + strings.TrimSpace(line))
	}
	path := s.path(id)
	if last := len(s.updates) - 1; last >= 0 && s.updates[last].kept && s.updates[last].Path == path { // from its Load
		s.updates = s.updates[:last]
	}
	s.updates = append(s.updates, Update{Path: path, Text: text})
	return true
}

// settleSnapshots writes what --update has gathered in a unit, if all of the unit
// has passed. It is called once the unit has closed, since that can fail it too.
func (r *runner) settleSnapshots(unit *node) {
	if !r.engine.Update || unit.unit() != unit {
		return
	}
	each := func(visit func(*node)) { visit(unit) }
	if unit.ordered() {
		each = unit.walk
	}
	passed := r.ctx.Err() == nil
	each(func(n *node) { passed = passed && (!n.listed || n.report.Status <= report.Passed) })
	each(func(n *node) {
		if len(n.updates) == 0 {
			return
		}
		if passed {
			n.failWith(r.writeSnapshots(n))
		} else if n.report.Status == report.Passed && slices.ContainsFunc(n.updates, func(u Update) bool { return !u.kept }) {
			n.fail(report.Failed, report.Failure{Message: "a snapshot is missing or differs, and was not updated because " + unit.address + " did not pass"})
		}
		n.updates = nil
	})
}

// writeSnapshots stores the updates of a node. Two cases may share a file only if they agree on it.
func (r *runner) writeSnapshots(n *node) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	for _, u := range n.updates {
		name := r.engine.Files.Name(u.Path)
		if earlier, shared := r.settled[u.Path]; shared {
			if earlier.text != u.Text {
				return fmt.Errorf("the snapshot %s is shared with %s, which needs other content; give each its own", name, earlier.by)
			}
			continue
		} else if u.kept {
			r.settled[u.Path] = settled{u.Text, n}
			continue
		}
		content := lang.Content(u.Text)
		if err := limit.Snapshot.Check("the snapshot "+name, len(content)); err != nil {
			return err
		}
		if err := lang.WriteFile(u.Path, content); err != nil {
			return fmt.Errorf("cannot write the snapshot %s: %w", name, err)
		}
		r.settled[u.Path] = settled{u.Text, n}
		if u.Note != "" {
			r.engine.Note(u.Note)
		} else {
			r.written++
		}
	}
	return nil
}

// settled is what a snapshot holds after this run, and for whom.
type settled struct {
	text string
	by   *node
}

// claimSnapshots records the files that an expected value names.
func (p *Program) claimSnapshots(want value.Value) {
	for _, id := range match.SnapshotsIn(want) {
		if p.snapshots == nil {
			p.snapshots = map[string]bool{}
		}
		p.snapshots[id.File] = true
	}
}

// maySnapshot reports whether an expected value could hold a snapshot: by a call,
// or through a local or a for_each.
func maySnapshot(e lang.Expr) bool {
	may := false
	lang.Walk(e, func(e lang.Expr) {
		switch e := e.(type) {
		case *lang.Call:
			may = may || e.Name == "snapshot"
		case *lang.Name:
			may = may || e.Name == "local" || e.Name == "each"
		}
	})
	return may
}

// findOrphans warns of files in the plan's snapshot folders that nothing reads.
func (p *Program) findOrphans() {
	if p.vague || p.engine.Getenv != nil || p.diags.HasErrors() {
		return
	}
	first := map[string]*node{}
	for _, step := range slices.Backward(p.steps) {
		first[step.snapshotDir()] = step
	}
	for dir, step := range first {
		if p.engine.Files.Allowed(dir) != nil {
			continue
		}
		entries, _ := os.ReadDir(dir) // most plans have no such folder
		if len(entries) == 0 || p.sharedSnapshotDir(dir) {
			continue
		}
		claimed := p.claimedPrefixes()
		for _, entry := range entries {
			name, path := entry.Name(), filepath.Join(dir, entry.Name())
			draft := strings.HasPrefix(name, ".cliplan-") // that a killed --update left
			used := p.snapshots[path] || entry.IsDir() || name[0] == '.' && !draft
			for i := range len(name) {
				used = used || name[i] == '.' && claimed[name[:i]]
			}
			if !used {
				p.diags = append(p.diags, lang.Warnf(step.syntax.Range(), "orphaned-snapshot",
					"the snapshot %s is orphaned: no case reads it; delete or rename it", p.engine.Files.Name(path)))
			}
		}
	}
}

// sharedSnapshotDir reports whether a folder of snapshots also serves a namesake in
// another syntax that is not part of this plan, and whose files it cannot judge.
func (p *Program) sharedSnapshotDir(dir string) bool {
	stem := filepath.Join(dir, "..", "..", filepath.Base(dir))
	return slices.ContainsFunc([]string{".hcl", ".plan.hcl", ".plan.yaml", ".plan.yml"}, func(ending string) bool {
		own := func(s *lang.Source) bool { return s.Path == stem+ending }
		_, err := os.Lstat(stem + ending)
		return err == nil && !own(p.Plan.Source) && !slices.ContainsFunc(p.Plan.Included, own)
	})
}

func (p *Program) claimedPrefixes() map[string]bool {
	claimed := map[string]bool{}
	for _, n := range p.nodes {
		address := fileName(p.engine.Mask.Mask(n.address))
		for _, field := range n.schema().Result {
			for _, s := range n.expectations(&field) {
				if n.checks(field.Name) && maySnapshot(s.Expr) {
					claimed[address+"."+field.Name] = true
				}
			}
		}
		for _, schema := range n.schema().Views {
			for _, view := range n.block(p.inspectFrame(n)).Views(schema.Name) {
				if slices.ContainsFunc(view.Syntax().Settings, func(s *lang.Setting) bool { return maySnapshot(s.Expr) }) {
					claimed[address] = true
				}
			}
		}
	}
	return claimed
}
