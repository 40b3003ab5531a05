package proc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"github.com/charmbracelet/x/conpty"
	"golang.org/x/sys/windows"
)

// GuardError says why the network guard cannot be installed here.
func GuardError() error { return errors.New("it needs Linux") }

// A child is a program in a job object, which holds all that it starts and kills
// them when cliplan's handle to it is closed, however that happens.
type child struct {
	streams
	pid          int
	process, job windows.Handle
	console      *conpty.ConPty
	started      time.Time
}

var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func startChild(path string, c *Command) (_ *child, err error) {
	// cmd.exe reads a batch file's arguments as its own syntax, and no quoting is safe.
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".bat" || ext == ".cmd" {
		for _, arg := range c.Args[1:] {
			if strings.ContainsAny(arg, "\"%!^&|<>\r\n") {
				return nil, fmt.Errorf("a batch file cannot be given the argument %q unchanged; name the program that it starts", arg)
			}
		}
	}
	ch := new(child)
	defer func() {
		if err != nil {
			ch.closeHandles()
			ch.close()
		}
	}()
	if ch.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err = windows.SetInformationJobObject(ch.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return nil, err
	}

	// It starts suspended, so that it is in the job before it can start another.
	attr := &syscall.ProcAttr{Dir: c.Dir, Env: append(Env{}, c.Env...), Sys: &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED}}
	spawn := syscall.StartProcess
	if c.Terminal {
		if err = ch.openConsole(); err != nil {
			return nil, err
		}
		spawn = ch.console.Spawn
	} else {
		var handedOver func()
		if attr.Files, handedOver, err = ch.openPipes(c); err != nil {
			return nil, err
		}
		defer handedOver()
		attr.Sys.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP
	}
	ch.started = time.Now()
	pid, handle, err := spawn(path, append([]string{path}, c.Args[1:]...), attr)
	if err != nil {
		return nil, err
	}
	ch.pid, ch.process = pid, windows.Handle(handle)
	if err = windows.AssignProcessToJobObject(ch.job, ch.process); err != nil {
		windows.TerminateProcess(ch.process, 1)
		return nil, err
	}
	if status, _, _ := resumeProcess.Call(handle); status != 0 {
		return nil, windows.NTStatus(status)
	}
	return ch, nil
}

// openConsole keeps copies of the console's pipes: closing the console flushes
// its last output, and closes the library's own ends at once.
func (ch *child) openConsole() (err error) {
	if ch.console, err = conpty.New(80, 24, 0); err != nil {
		return err
	}
	own := func(end uintptr) (*os.File, error) {
		var copied windows.Handle
		self := windows.CurrentProcess()
		if err := windows.DuplicateHandle(self, windows.Handle(end), self, &copied, 0, false, windows.DUPLICATE_SAME_ACCESS); err != nil {
			return nil, err
		}
		return os.NewFile(uintptr(copied), "terminal"), nil
	}
	if ch.input, err = own(ch.console.InPipeWriteFd()); err != nil {
		return err
	}
	screen, err := own(ch.console.OutPipeReadFd())
	ch.outputs = []*os.File{screen}
	return err
}

// endOfInput is what to type to end a console's input: Ctrl-Z on a line of its own.
func endOfInput(string) string { return "\x1a\r" }

// signal does the nearest thing that Windows has: Ctrl-C or Ctrl-Break for
// SIGINT, and the end of the job for any other.
func (ch *child) signal(s Signal) {
	switch {
	case s == Interrupt && ch.console != nil:
		go ch.input.WriteString("\x03") // the pipe may be full
	case s == Interrupt:
		windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(ch.pid))
	case s == Terminate:
		windows.TerminateJobObject(ch.job, 128+uint32(syscall.SIGTERM))
	default:
		windows.TerminateJobObject(ch.job, 128+uint32(syscall.SIGKILL))
	}
}

// wait returns when the program itself has ended.
func (ch *child) wait() Result {
	var code uint32
	if _, err := windows.WaitForSingleObject(ch.process, windows.INFINITE); err != nil || windows.GetExitCodeProcess(ch.process, &code) != nil {
		return Result{Exit: -1} // never an exit code, so never a pass
	}
	return Result{Exit: int(code), Duration: time.Since(ch.started)}
}

// finish ends what the program left behind, and reports whether all of it is gone.
func (ch *child) finish(r *Result) bool {
	defer ch.closeHandles()
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	if windows.QueryInformationJobObject(ch.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil) == nil {
		r.PeakMemory = int64(limits.PeakProcessMemoryUsed)
	}
	windows.TerminateJobObject(ch.job, 1)
	for deadline := time.Now().Add(pipeGrace); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		var accounts struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
			_            [4]int64
			_, _, active uint32
			_            uint32
		}
		err := windows.QueryInformationJobObject(ch.job, windows.JobObjectBasicAccountingInformation, uintptr(unsafe.Pointer(&accounts)), uint32(unsafe.Sizeof(accounts)), nil)
		if err != nil || accounts.active == 0 {
			return err == nil
		}
	}
	return false
}

func (ch *child) closeHandles() {
	for _, handle := range []windows.Handle{ch.job, ch.process} {
		if handle != 0 {
			windows.CloseHandle(handle)
		}
	}
	if ch.console != nil {
		ch.console.Close()
	}
}

// readWaiting is not reached: pipes take no deadline here, and need none, since
// no process escapes the job.
func readWaiting(*os.File, []byte) int { return 0 }

// groupRuns is false, since no signal gives a job's processes time to end.
func (ch *child) groupRuns() bool { return false }

// InputAbandoned is always false, since only a write would tell.
func (p *Process) InputAbandoned() bool { return false }
