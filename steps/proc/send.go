package proc

import (
	"context"
	"slices"
	"strings"
)

// A Signal is named as in C.
type Signal string

// The signals that every system has in some form.
const (
	Interrupt Signal = "SIGINT"
	Terminate Signal = "SIGTERM"
	Kill      Signal = "SIGKILL"
)

// Signals lists the signals that can be sent.
func Signals() []Signal {
	return []Signal{Interrupt, Terminate, Kill, "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGPIPE", "SIGWINCH", "SIGSTOP", "SIGCONT"}
}

// ParseSignal reads a signal's name, in any case and with or without its SIG.
func ParseSignal(name string) (Signal, bool) {
	s := Signal("SIG" + strings.TrimPrefix(strings.ToUpper(name), "SIG"))
	return s, slices.Contains(Signals(), s)
}

// A Send is one turn in a dialogue with a program.
type Send struct {
	After  string // waits for this text on either stream, past what earlier turns waited for
	Text   string
	Signal Signal
}

// feed gives the program its input and returns the turns that never came. A
// program may end without reading all of it, so failed writes are no error.
func (p *Process) feed(c *Command) []Send {
	input := p.child.input
	input.WriteString(c.Stdin)
	var from [2]int
	for i, send := range c.Sends {
		if !p.Await(context.Background(), seek(send.After, &from)) {
			return c.Sends[i:]
		}
		input.WriteString(send.Text)
		if send.Signal != "" && !p.Signal(send.Signal) {
			return slices.Concat([]Send{{Signal: send.Signal}}, c.Sends[i+1:]) // it waits for no text
		}
	}
	switch {
	case c.OpenEnd:
	case c.Terminal && len(c.Sends) == 0:
		input.WriteString(endOfInput(c.Stdin))
	case !c.Terminal && (len(c.Sends) == 0 || c.Sends[len(c.Sends)-1].Signal == ""):
		// After a signal the pipe stays open, or its end would race the signal.
		input.Close()
	}
	return nil
}

// seek returns a test for Await that finds text at or after from, and then moves
// from past it. Each byte of output is searched about once.
func seek(text string, from *[2]int) func(stdout, stderr string) bool {
	next := *from
	return func(out, errs string) bool {
		for s, printed := range [...]string{out, errs} {
			if at := strings.Index(printed[next[s]:], text); at >= 0 {
				from[s] = next[s] + at + len(text)
				return true
			}
			next[s] = max(next[s], len(printed)-len(text)+1)
		}
		return false
	}
}
