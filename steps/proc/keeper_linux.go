package proc

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const maxrssUnit = 1 << 10

// A keeper holds what Linux offers around one program: the guard, the reaping of
// strays, and its death along with cliplan's.
type keeper struct {
	launcher *launcher
	watch    *watch // nil without a guard
	family   *family
	pidfd    int
	measured bool
}

func (k *keeper) start(c *Command, sys *syscall.SysProcAttr, fork func() (int, error)) (pid int, err error) {
	want := traps{network: c.Network != AnyNetwork, exits: c.Measure}
	if want != (traps{}) && GuardError() != nil {
		want = traps{}
	}
	if k.launcher, err = takeLauncher(want); err != nil {
		return 0, err
	}
	if g := k.launcher.guard; g != nil {
		k.watch = &watch{allowed: c.Network}
		g.current.Store(k.watch)
	}
	k.measured = c.Measure
	sys.Pdeathsig = unix.SIGKILL // covers the moment before the tripwire is aimed
	k.pidfd, sys.PidFD = -1, &k.pidfd
	k.launcher.do(func() {
		if k.family, err = found(c.Env.Get("HOME"), fork); err == nil {
			k.launcher.tripwire.aim(k.family.leader)
		}
	})
	if err != nil {
		k.launcher.putBack()
		return 0, err
	}
	return k.family.leader, nil
}

// beforeSignal notes the memory of a program that may not live to call exit.
func (k *keeper) beforeSignal(pid int) {
	if k.launcher.traps.exits {
		k.watch.measure(pid)
	}
}

// awaitExit waits in Go's poller, where wait4 would tie up a thread and, for a
// while, a processor.
func (k *keeper) awaitExit() {
	if k.pidfd < 0 {
		return
	}
	unix.SetNonblock(k.pidfd, true)
	file := os.NewFile(uintptr(k.pidfd), "pidfd")
	defer file.Close()
	if conn, err := file.SyscallConn(); err == nil {
		conn.Read(func(fd uintptr) bool { return pollNow(fd) != 0 })
	}
}

// pollNow returns a descriptor's events without waiting.
func pollNow(fd uintptr) int16 {
	fds := [1]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(fds[:], 0); err != unix.EINTR {
			return fds[0].Revents
		}
	}
}

func (k *keeper) release(r *Result) bool {
	gone := k.family.end()
	// A child shares cliplan's memory until it calls exec, and the kernel counts
	// that, so its figure tells little unless it is above cliplan's own.
	const countingError = 1 << 20
	r.PeakBlurred = k.measured && r.PeakMemory <= peakMemory("self")+countingError
	if k.watch != nil {
		k.watch.report(r)
	}
	if gone {
		k.launcher.putBack()
	} else { // or a stray's doings would count against the next program
		k.launcher.close()
	}
	return gone
}
