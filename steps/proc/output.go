package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"cliplan/lang/limit"
)

type stream int

const (
	stdout stream = iota
	stderr
)

func (s stream) String() string { return [...]string{"stdout", "stderr"}[s] }

// output is what a program has printed so far. It only grows, so a string taken
// from it stays valid and costs no copy.
type output struct {
	mu       sync.Mutex
	changed  sync.Cond
	text     [2]strings.Builder
	ended    bool
	overflow error
	flooded  stream // which one that is about
}

// A chunk is as large as a pipe, so that one read empties it.
type chunk [64 << 10]byte

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// collect reads a pipe to its end, or until it has given more than the limit.
func (o *output) collect(s stream, pipe *os.File, terminal bool) error {
	buffer := chunks.Get().(*chunk)
	defer chunks.Put(buffer)
	held := 0 // a final CR waits at the front of the buffer for the LF that may follow
	for {
		n, ended := pipe.Read(buffer[held:])
		if errors.Is(ended, os.ErrDeadlineExceeded) {
			n = readWaiting(pipe, buffer[held:])
		}
		data := buffer[:held+n]
		held = 0
		if terminal {
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
			if before, ok := bytes.CutSuffix(data, []byte("\r")); ok && ended == nil {
				data, buffer[0], held = before, '\r', 1
			}
		}
		if err := o.add(s, data); err != nil || ended != nil {
			return err
		}
	}
}

func (o *output) add(s stream, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := limit.Data.Check(s.String(), o.text[s].Len()+len(data)); err != nil {
		o.overflow, o.flooded = err, s
		o.changed.Broadcast()
		return err
	}
	o.text[s].Grow(len(data)) // doubles, where Write alone would add a quarter
	o.text[s].Write(data)
	o.changed.Broadcast()
	return nil
}

func (o *output) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	o.changed.Broadcast()
}

// final returns both streams once they have ended. Of one that is past the limit it
// gives only the first lines: it is not to be compared, and may be costly to search.
func (o *output) final() (out, errs string) {
	texts := [...]string{o.text[stdout].String(), o.text[stderr].String()}
	if o.overflow != nil {
		start := texts[o.flooded]
		start = start[:min(len(start), len(chunk{}))]
		texts[o.flooded] = strings.Clone(start[:cmp.Or(strings.LastIndexByte(start, '\n')+1, len(start))])
	}
	return texts[stdout], texts[stderr]
}

// Output returns what the program has printed so far.
func (p *Process) Output() (out, errs string) {
	o := &p.output
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text[stdout].String(), o.text[stderr].String()
}

// Printed is Output without what cliplan's own settings made the program print.
func (p *Process) Printed() (out, errs string) {
	out, errs = p.Output()
	return p.folder.withoutJavaNotice(out), p.folder.withoutJavaNotice(errs)
}

// Await calls ready with the output so far, now and whenever there is more,
// until it returns true. Await returns false if the output or ctx ends first, or the
// output passes the limit.
func (p *Process) Await(ctx context.Context, ready func(stdout, stderr string) bool) bool {
	o := &p.output
	defer context.AfterFunc(ctx, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.changed.Broadcast()
	})()
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.overflow == nil {
		if ready(o.text[stdout].String(), o.text[stderr].String()) {
			return true
		} else if o.ended || ctx.Err() != nil {
			break
		}
		o.changed.Wait()
	}
	return false
}

// Stdout returns a reader of the program's stdout from its start, which waits
// for more while the program runs. Past the limit, it gives a *limit.Error.
func (p *Process) Stdout() io.Reader { return &follower{p: p} }

type follower struct {
	p      *Process
	offset int
}

func (f *follower) Read(into []byte) (n int, err error) {
	if !f.p.Await(context.Background(), func(out, _ string) bool {
		n = copy(into, out[f.offset:])
		return len(out) > f.offset
	}) {
		f.p.output.mu.Lock()
		defer f.p.output.mu.Unlock()
		return 0, cmp.Or(f.p.output.overflow, io.EOF)
	}
	f.offset += n
	return n, nil
}
