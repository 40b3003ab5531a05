package leak

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"cliplan/lang/limit"
	"cliplan/lang/seq"
)

// A Report is what a scan of files found. A path that itself trips a rule is
// spelled [sensitive-path-HASH] throughout.
type Report struct {
	Paths    []string // files and folders, sorted
	Findings []Finding
	Bytes    int64
	Waived   []int // how often each of the policy's waivers was used
	// Problems are the paths that were not scanned, and why. With any, the
	// absence of findings proves nothing.
	Problems []error
}

// A Finding is a hit in a file.
type Finding struct {
	File string
	Hit
}

// mostWorkers bounds memory and open files; past it, reading is what takes the time.
const mostWorkers = 8

// A scan has readers, which each take a file at a time, and as many workers, which
// search the pieces of large files.
type scan struct {
	*Scanner
	walk
	stop     context.CancelCauseFunc
	ahead    int
	spare    chan []byte
	work     chan *piece
	findings atomic.Int64
}

// An entry is a selected path, with what reading it gave.
type entry struct {
	name     string
	readings [][]*piece
	err      error
}

// Files scans a tree. Its error means that the scan could not go on at all.
func (s *Scanner) Files(ctx context.Context, tree Tree) (*Report, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	sc := &scan{
		Scanner: s, stop: stop,
		walk:  walk{Tree: tree, ctx: ctx, show: s.show, isFile: map[string]bool{}},
		ahead: max(lookAhead, escapedSize*s.canaries().Longest()),
	}
	if err := sc.list(); err != nil {
		return nil, err
	}
	entries := make([]entry, len(sc.isFile))
	for i, name := range slices.Sorted(maps.Keys(sc.isFile)) {
		entries[i].name = name
	}
	if sc.readAll(entries); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	r := &Report{Bytes: sc.bytes, Waived: make([]int, len(s.waivers))}
	for _, e := range entries {
		if s.addTo(r, e.name, e.readings); e.err == errBinary {
			sc.problem(e.name, "%v", e.err)
		} else if e.err != nil {
			sc.unreadable(e.name, e.err)
		}
	}
	r.Problems = sc.problems
	slices.Sort(r.Paths) // as they are spelt
	return r, nil
}

func (sc *scan) readAll(entries []entry) {
	workers := min(runtime.GOMAXPROCS(0), mostWorkers)
	// A reader takes its next buffer before it lets one go, so there must be more buffers than readers.
	sc.spare, sc.work = make(chan []byte, 2*workers+2), make(chan *piece, 2*workers)
	for range cap(sc.spare) {
		sc.spare <- nil
	}
	var searching sync.WaitGroup
	for range workers {
		searching.Go(func() {
			for p := range sc.work {
				sc.search(p)
			}
		})
	}
	seq.InParallel(workers, entries, func(i int, e entry) {
		if sc.isFile[e.name] && sc.ctx.Err() == nil {
			entries[i].readings, entries[i].err = sc.read(e.name)
		}
	})
	close(sc.work)
	searching.Wait()
}

func (sc *scan) list() error {
	root, err := filepath.Abs(sc.Root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return fmt.Errorf("the root cannot be read: %s", sc.Redact(err.Error()))
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return fmt.Errorf("the root, %s, is not a folder", sc.Redact(sc.Root))
	}
	sc.Root = root
	for _, given := range sc.Paths {
		if err := sc.add(given); err != nil {
			return err
		}
	}
	if len(sc.problems) == 0 && !slices.Contains(slices.Collect(maps.Values(sc.isFile)), true) {
		return errors.New("there is nothing to scan: the paths hold no file")
	}
	return nil
}

// show returns a path as reports spell it.
func (s *Scanner) show(name string) string {
	if hits, _ := s.hits(name, []byte(name), 0, len(name)); len(hits) == 0 {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("[sensitive-path-%x]", digest[:6])
}

func (sc *scan) search(p *piece) {
	p.hits, p.waived = sc.hits(p.file, p.text, p.from, p.to)
	p.hits = slices.Clone(onePerLine(p.hits))
	p.lines = bytes.Count(p.text[p.from:p.to], newline)
	sc.spare <- p.text
	p.text = nil
	if sc.findings.Add(int64(len(p.hits))) > limit.LeakFindings.Max {
		sc.stop(limit.LeakFindings.Exceeded("with " + sc.Scanner.show(p.file) + ", the number of findings"))
	}
}

func (s *Scanner) addTo(r *Report, name string, readings [][]*piece) {
	hits, waived := s.hits(name, []byte(name), 0, len(name))
	shown := name
	for i := range hits {
		hits[i].Line, shown = 0, s.show(name)
	}
	for reading, pieces := range readings {
		before := 0
		for _, p := range pieces {
			for _, hit := range p.hits {
				// The first reading of a UTF-16 file has these, and on their true lines.
				if hit.Line += before; reading == 0 || hit.Encoding != "UTF-16" {
					hits = append(hits, hit)
				}
			}
			before, waived = before+p.lines, append(waived, p.waived...)
		}
	}
	r.Paths = append(r.Paths, shown)
	for _, hit := range onePerLine(hits) {
		r.Findings = append(r.Findings, Finding{shown, hit})
	}
	for _, i := range waived {
		r.Waived[i]++
	}
}
