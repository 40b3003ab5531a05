//go:build unix

package proc

import (
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A child is a program in a session of its own, so that it leads a process
// group and cannot reach the user's terminal.
type child struct {
	streams
	keeper
	pid     int
	started time.Time
}

func startChild(path string, c *Command) (*child, error) {
	ch := new(child)
	open := ch.openPipes
	if c.Terminal {
		open = ch.openTerminal
	}
	theirs, handedOver, err := open(c)
	if err != nil {
		return nil, err
	}
	defer handedOver()
	attr := &syscall.ProcAttr{Dir: c.Dir, Env: c.Env, Files: theirs, Sys: &syscall.SysProcAttr{Setsid: true, Setctty: c.Terminal}}
	ch.pid, err = ch.start(c, attr.Sys, func() (int, error) {
		ch.started = time.Now()
		return syscall.ForkExec(path, c.Args, attr)
	})
	if err != nil {
		ch.close()
		return nil, err
	}
	return ch, nil
}

func (ch *child) openTerminal(*Command) (theirs []uintptr, handedOver func(), err error) {
	master, terminal, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer master.Close()
	// The library's file blocks a thread and takes no deadline, unlike a copy.
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		terminal.Close()
		return nil, nil, err
	}
	unix.SetNonblock(fd, true)
	pty.Setsize(terminal, &pty.Winsize{Rows: 24, Cols: 80})
	ch.input = os.NewFile(uintptr(fd), "terminal")
	ch.outputs = []*os.File{ch.input}
	end := terminal.Fd()
	// Linux hands over each line by itself if it has to add a CR, which collect would only take out again.
	if modes, err := unix.IoctlGetTermios(int(end), getTermios); err == nil {
		modes.Oflag &^= unix.ONLCR
		unix.IoctlSetTermios(int(end), setTermios, modes)
	}
	return []uintptr{end, end, end}, func() { terminal.Close() }, nil
}

// endOfInput is what to type after text to end a terminal's input: Ctrl-D, which
// in the middle of a line only sends that line.
func endOfInput(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return "\x04"
	}
	return "\x04\x04"
}

func (ch *child) signal(s Signal) {
	ch.beforeSignal(ch.pid)
	unix.Kill(-ch.pid, unix.SignalNum(string(s)))
}

func (ch *child) groupRuns() bool { return unix.Kill(-ch.pid, 0) == nil }

// wait returns when the program itself has ended.
func (ch *child) wait() Result {
	ch.awaitExit()
	var status unix.WaitStatus
	var usage unix.Rusage
	for {
		if _, err := unix.Wait4(ch.pid, &status, 0, &usage); err == nil {
			break
		} else if err != unix.EINTR {
			return Result{Exit: -1} // never an exit code, so never a pass
		}
	}
	r := Result{Exit: status.ExitStatus(), Duration: time.Since(ch.started), PeakMemory: int64(usage.Maxrss) * maxrssUnit}
	if status.Signaled() {
		r.Exit, r.Signal = 128+int(status.Signal()), unix.SignalName(status.Signal())
		if r.Signal == "" {
			r.Signal = status.Signal().String()
		}
	}
	return r
}

// finish ends what the program left behind, and reports whether all of it is gone.
func (ch *child) finish(r *Result) bool {
	unix.Kill(-ch.pid, unix.SIGKILL)
	return ch.release(r)
}

// readWaiting takes what is in a pipe now, even past its deadline.
func readWaiting(pipe *os.File, into []byte) (n int) {
	if conn, err := pipe.SyscallConn(); err == nil {
		conn.Control(func(fd uintptr) { n, _ = unix.Read(int(fd), into) })
	}
	return max(n, 0)
}

// InputAbandoned reports whether no process can read the program's input any more.
func (p *Process) InputAbandoned() (abandoned bool) {
	if conn, err := p.child.input.SyscallConn(); err == nil {
		conn.Control(func(fd uintptr) {
			polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}
			unix.Poll(polled, 0)
			abandoned = polled[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
		})
	}
	return abandoned
}
