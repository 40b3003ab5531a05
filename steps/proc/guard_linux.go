package proc

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A guard answers the system calls that one launcher's filter traps.
type guard struct {
	listener *os.File
	current  atomic.Pointer[watch]
}

// A watch is what the guard has seen of one program.
type watch struct {
	allowed Network

	mu      sync.Mutex
	refused []Attempt
	bound   map[string]netip.AddrPort // by socket; listen itself names no address
	peak    int64
}

// mostRefused bounds what is kept of a program that tries address after address.
const mostRefused = 8

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id           uint64
	thread, _    uint32
	number, arch uint32
	_            uint64
	args         [6]uint64
}

type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

func ioctl[T any](fd uintptr, request uint, arg *T) unix.Errno {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, uintptr(request), uintptr(unsafe.Pointer(arg))); errno != unix.EINTR {
			return errno
		}
	}
}

// installGuard filters the calling thread, which must be locked, for good.
func installGuard(t traps) (*guard, error) {
	if abis() == nil {
		return nil, fmt.Errorf("it is not written for %s processors", runtime.GOARCH)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return nil, os.NewSyscallError("prctl", err)
	}
	filter := t.filter()
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	install := func(flags uintptr) (uintptr, unix.Errno) {
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
		return fd, errno
	}
	fd, errno := install(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errno == unix.EINVAL { // before Linux 5.19
		fd, errno = install(0)
	}
	if errno == unix.EBUSY {
		return nil, errors.New("another guard, such as an outer cliplan's, already watches this process")
	} else if errno != 0 {
		return nil, fmt.Errorf("the system refuses seccomp notifications (%w)", errno)
	}
	unix.SetNonblock(int(fd), true)
	g := &guard{listener: os.NewFile(fd, "seccomp")}
	// An answer to no question shows whether the kernel can let a call go on.
	if ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_SEND, &response{flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}) != unix.ENOENT {
		g.listener.Close()
		return nil, errors.New("it needs Linux 5.5 or later")
	}
	conn, err := g.listener.SyscallConn()
	if err != nil {
		g.listener.Close()
		return nil, err
	}
	go conn.Read(func(fd uintptr) bool { // until the listener is closed
		for pollNow(fd)&unix.POLLIN != 0 {
			g.answer(fd)
		}
		return false
	})
	return g, nil
}

func (g *guard) answer(fd uintptr) {
	var n notification
	if ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_RECV, &n) != 0 {
		return // the caller was interrupted or killed
	}
	c, pointer := identify(n.arch, n.number)
	r := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	if errno := g.current.Load().judge(c, caller{int(n.thread), pointer}, n.args); errno != 0 {
		r = response{id: n.id, errno: -int32(errno)}
	}
	ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_SEND, &r)
}

// judge returns the error that a call is to fail with, or 0 to let it go on.
func (w *watch) judge(c call, who caller, args [6]uint64) unix.Errno {
	if c == callExit {
		w.measure(who.thread)
		return 0
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	attempts, err := w.attempts(c, who, args)
	if errors.Is(err, os.ErrPermission) && c != callBind { // a message's address is behind a pointer
		attempts = []Attempt{{Action: SendTo}}
	} else if err != nil && c != callBind {
		return unix.EFAULT // a bad pointer or descriptor, or the caller is gone
	}
	for _, a := range attempts {
		if a.Needs() <= w.allowed {
			continue
		}
		// getaddrinfo sorts its answers by connecting a UDP socket to each, at
		// port 0 if it was asked for no service. Nothing can be sent that way.
		probe := a.Action == Connect && a.Address.IsValid() && a.Address.Port() == 0
		if !probe && len(w.refused) < mostRefused && !slices.Contains(w.refused, a) {
			w.refused = append(w.refused, a)
		}
		if a.Action == Listen {
			return unix.EACCES
		}
		return unix.ENETUNREACH
	}
	return 0
}

// measure notes the peak memory of a process that is still there.
func (w *watch) measure(pid int) {
	peak := peakMemory(strconv.Itoa(pid))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.peak = max(w.peak, peak)
}

func peakMemory(process string) (bytes int64) {
	status, _ := os.ReadFile("/proc/" + process + "/status")
	_, line, _ := strings.Cut(string(status), "\nVmHWM:")
	fmt.Sscan(line, &bytes)
	return bytes << 10
}

func (w *watch) report(r *Result) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r.Refused = slices.Clone(w.refused)
	if w.peak > 0 && r.PeakBlurred {
		r.PeakMemory, r.PeakBlurred = w.peak, false
	}
}
