// Package proc runs programs apart from the machine they run on. It hands out
// private folders with a bare environment, and starts a program so that its
// output is bounded, its use of the network is judged, and nothing that it
// started is left when it ends, or when cliplan does. It guards against
// accidents and is no sandbox for hostile code. It knows no plans: what counts
// as a failure is for the kinds in package steps to say.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// pipeGrace is how long a process that could not be ended may keep the
// program's output open.
const pipeGrace = time.Second

// A Command says what to run. No shell reads any of it.
type Command struct {
	Args    []string // the program, then its arguments; a bare name is looked up on Env's PATH
	Dir     string
	Env     Env
	Network Network
	Folder  *Folder // where it runs, if in one: a folder is not reused while a process may be left in it

	Stdin    string
	Sends    []Send // follow Stdin, in order
	OpenEnd  bool   // leaves the input open after those, for Process.Stdin
	Terminal bool   // all three streams are one terminal, whose text is Stdout, with CRLF as LF
	Measure  bool   // makes PeakMemory exact for small programs, for a short pause at each exit
}

// A Result is how a program ended.
type Result struct {
	Exit           int    // 128 plus the signal's number if a signal ended it, as in shells
	Signal         string // such as "SIGINT", or ""
	Stdout, Stderr string
	Duration       time.Duration
	PeakMemory     int64     // bytes, of its largest process
	PeakBlurred    bool      // that is only an upper bound, as it may be cliplan's own
	Refused        []Attempt // what the network guard stopped
	Unsent         []Send    // from the first whose After never came, or whose signal came too late
	Lingered       bool      // after Stop, the program ended in time but a process of its group did not

	// Killed is why cliplan ended the program: the context's cause, or a
	// *limit.Error for output past the limit. The output is then incomplete.
	Killed error
}

// A Process is a started program. Its methods may be called from any goroutine.
type Process struct {
	child  *child
	folder *Folder // or nil
	output output
	done   chan struct{}

	mu     sync.Mutex
	ended  bool      // after which the process id may be somebody else's
	stopBy time.Time // the end of Stop's grace
	result Result
}

// Run starts a program and waits for it. An error means that it did not start.
func Run(ctx context.Context, c Command) (Result, error) {
	p, err := Start(ctx, c)
	if err != nil {
		return Result{}, err
	}
	return p.Wait(), nil
}

// Start starts a program, which is killed when ctx ends. Where GuardError is
// not nil, it runs whatever c.Network says.
func Start(ctx context.Context, c Command) (*Process, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	path, err := c.program()
	if err != nil {
		return nil, err
	}
	child, err := startChild(path, &c)
	if err != nil {
		return nil, c.explain(path, err)
	}
	p := &Process{child: child, folder: c.Folder, done: make(chan struct{})}
	p.output.changed.L = &p.output.mu
	go p.supervise(ctx, &c)
	return p, nil
}

// program checks the command and finds the file to run.
func (c *Command) program() (string, error) {
	if len(c.Args) == 0 || c.Args[0] == "" {
		return "", errors.New("the command is empty")
	}
	for i, arg := range c.Args {
		if strings.Contains(arg, "\x00") {
			return "", fmt.Errorf("argument %d holds a NUL byte, which no program can be given", i)
		}
	}
	if err := c.Env.check(); err != nil {
		return "", err
	}
	return LookPath(c.Args[0], c.Dir, c.Env)
}

func (c *Command) hasInput() bool {
	return c.Stdin != "" || len(c.Sends) > 0 || c.OpenEnd || c.Terminal
}

func (p *Process) supervise(ctx context.Context, c *Command) {
	defer close(p.done)
	defer context.AfterFunc(ctx, func() { p.kill(context.Cause(ctx)) })()

	var readers, feeder sync.WaitGroup
	for i, pipe := range p.child.outputs {
		readers.Go(func() {
			if err := p.output.collect(stream(i), pipe, c.Terminal); err != nil {
				p.kill(err)
			}
		})
	}
	var unsent []Send
	if c.hasInput() {
		feeder.Go(func() { unsent = p.feed(c) })
	}

	result := p.child.wait()
	p.mu.Lock()
	p.ended = true
	stopBy := p.stopBy
	p.mu.Unlock()
	// A shell dies of the signal at once, while the server that it started still cleans up.
	for !stopBy.IsZero() && !result.Lingered && p.child.groupRuns() {
		result.Lingered = time.Now().After(stopBy)
		time.Sleep(time.Millisecond)
	}
	if gone := p.child.finish(&result); !gone && c.Folder != nil {
		c.Folder.occupied.Store(true)
	}

	giveUp := time.AfterFunc(pipeGrace, func() {
		for _, pipe := range p.child.outputs {
			pipe.SetReadDeadline(time.Now())
		}
	})
	readers.Wait()
	giveUp.Stop()
	p.output.end()
	closeAll(p.child.outputs...)
	closeAll(p.child.input)
	feeder.Wait()

	out, errs := p.output.final()
	result.Stdout, result.Stderr = c.Folder.withoutJavaNotice(out), c.Folder.withoutJavaNotice(errs)
	p.mu.Lock()
	result.Unsent, result.Killed = unsent, p.result.Killed
	if p.output.overflow != nil { // which can come to light after the program has ended
		result.Killed = p.output.overflow
	}
	p.result = result
	p.mu.Unlock()
}

func (p *Process) kill(cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended && p.result.Killed == nil {
		p.result.Killed = cause
		p.child.signal(Kill)
	}
}

// Signal sends a signal to the program's process group, unless it has ended.
func (p *Process) Signal(s Signal) (sent bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		p.child.signal(s)
	}
	return !p.ended
}

// Stop asks the program's group to end, kills it if it has not done so after grace,
// and waits. The result's Signal then says "SIGKILL", or it has Lingered.
func (p *Process) Stop(s Signal, grace time.Duration) Result {
	p.mu.Lock()
	p.stopBy = time.Now().Add(grace)
	p.mu.Unlock()
	p.Signal(s)
	defer time.AfterFunc(grace, func() { p.Signal(Kill) }).Stop()
	return p.Wait()
}

// Done is closed once the program, and all that it started, has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait returns the result once Done is closed.
func (p *Process) Wait() Result {
	<-p.done
	return p.result
}

// Pid returns the program's process id.
func (p *Process) Pid() int { return p.child.pid }

// Stdin returns the input of a program that was started with OpenEnd.
func (p *Process) Stdin() io.WriteCloser { return p.child.input }

// streams are cliplan's ends of a program's standard streams.
type streams struct {
	input   *os.File   // nil if the program reads the null device
	outputs []*os.File // stdout and stderr, or the terminal alone
}

var nullDevice = sync.OnceValues(func() (*os.File, error) { return os.Open(os.DevNull) })

// openPipes returns the program's three ends, and a function that closes them
// once it has its own copies.
func (s *streams) openPipes(c *Command) (theirs []uintptr, handedOver func(), err error) {
	var in, out, errs *os.File
	s.outputs = make([]*os.File, 2)
	var problems [3]error
	s.outputs[stdout], out, problems[0] = os.Pipe()
	s.outputs[stderr], errs, problems[1] = os.Pipe()
	ends := []*os.File{out, errs}
	if c.hasInput() {
		in, s.input, problems[2] = os.Pipe()
		ends = append(ends, in)
	} else {
		in, problems[2] = nullDevice()
	}
	handedOver = func() { closeAll(ends...) }
	if err := errors.Join(problems[:]...); err != nil {
		handedOver()
		s.close()
		return nil, nil, err
	}
	return []uintptr{in.Fd(), out.Fd(), errs.Fd()}, handedOver, nil
}

func (s *streams) close() {
	closeAll(s.input)
	closeAll(s.outputs...)
}

// closeAll closes files, some of which may be nil or closed already.
func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}
