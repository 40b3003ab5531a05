package proc

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"cliplan/lang/seq"
)

// A family is a program and all that descends from it. cliplan is a subreaper,
// so a member whose parent ends becomes cliplan's child, a stray, even if it has
// left the process group. The kernel does not say whose a stray was, so it is
// killed only once no running family can claim it.
type family struct {
	leader int    // also the session's id
	home   string // HOME, which is private to a case and seldom changed
	born   uint64 // no later than the leader, in the clock ticks of /proc
}

// tendEvery is how often strays are looked at while programs run: one that waits
// for its daemon to be gone would wait for ever on a zombie.
const tendEvery = 20 * time.Millisecond

var families struct {
	forking sync.RWMutex // read-held from a fork until its family is listed

	sync.Mutex
	running map[*family]bool
	tending bool
}

// adoption makes cliplan a subreaper and returns the list of the main thread's
// children, where strays arrive. Some kernels have no such file.
var adoption = sync.OnceValue(func() *os.File {
	unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	families.running = map[*family]bool{}
	list, _ := os.Open(fmt.Sprintf("/proc/self/task/%d/children", os.Getpid()))
	return list
})

// found starts a family by calling fork.
func found(home string, fork func() (int, error)) (f *family, err error) {
	adoption()
	var now unix.Timespec
	unix.ClockGettime(unix.CLOCK_BOOTTIME, &now)
	f = &family{home: home, born: uint64(now.Nano() / 1e7)}
	families.forking.RLock()
	defer families.forking.RUnlock()
	if f.leader, err = fork(); err != nil {
		return nil, err
	}
	families.Lock()
	defer families.Unlock()
	families.running[f] = true
	if !families.tending {
		families.tending = true
		time.AfterFunc(tendEvery, tend)
	}
	return f, nil
}

func tend() {
	sweep(nil)
	tieOffshoots()
	families.Lock()
	defer families.Unlock()
	if families.tending = len(families.running) > 0; families.tending {
		time.AfterFunc(tendEvery, tend)
	}
}

// roots returns the processes from which all members of families descend.
func roots() (leaders, strays []int) {
	families.Lock()
	defer families.Unlock()
	for f := range families.running {
		leaders = append(leaders, f.leader)
	}
	return leaders, children()
}

// end kills and reaps the strays of a family whose leader has been reaped. It
// reports whether none is left that could be a member.
func (f *family) end() bool {
	families.Lock()
	delete(families.running, f)
	families.Unlock()
	// Doubt often clears: a process shows no environment while in exec or exit.
	const patience = 100 * time.Millisecond
	start := time.Now()
	for pause := 50 * time.Microsecond; ; pause = min(2*pause, tendEvery) {
		dying, doubtful := sweep(f)
		if waited := time.Since(start); !(dying && waited < pipeGrace || doubtful && waited < patience) {
			return !dying && !doubtful
		}
		time.Sleep(pause)
	}
}

// sweep reaps the strays that have ended and kills those that nobody claims. It
// reports whether it did either, since their children are the next strays, and
// whether a stray was spared that could belong to ended.
func sweep(ended *family) (dying, doubtful bool) {
	families.Lock()
	none := len(children()) == 0
	families.Unlock()
	if none {
		return false, false
	}
	families.forking.Lock()
	defer families.forking.Unlock()
	families.Lock()
	defer families.Unlock()
	ownSession, _ := unix.Getsid(0)
	for _, pid := range children() {
		s, ok := readStray(pid)
		if !ok || s.session == ownSession || leads(pid) { // no program is in cliplan's own session
			continue
		}
		claimed, sure := s.claim(ended)
		if reaped, _ := unix.Wait4(pid, nil, unix.WNOHANG, nil); reaped == pid {
			dying = true
		} else if !claimed {
			if unix.Kill(pid, unix.SIGKILL) == nil {
				unix.Kill(-s.group, unix.SIGKILL)
				dying = true
			} else {
				doubtful = true
			}
		} else {
			doubtful = doubtful || !sure
		}
	}
	return dying, doubtful
}

// leads reports whether a process is a program itself, which is for its own
// supervisor to reap.
func leads(pid int) bool {
	for f := range families.running {
		if f.leader == pid {
			return true
		}
	}
	return false
}

// children lists cliplan's children that may be strays.
func children() (pids []int) {
	list := adoption()
	if list == nil {
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			if pid, err := strconv.Atoi(entry.Name()); err == nil {
				if s, ok := readStray(pid); ok && s.parent == os.Getpid() {
					pids = append(pids, pid)
				}
			}
		}
		return pids
	}
	var text []byte
	var buffer [512]byte
	for {
		n, err := list.ReadAt(buffer[:], int64(len(text)))
		if text = append(text, buffer[:n]...); err != nil {
			break
		}
	}
	return parsePids(string(text))
}

type stray struct {
	pid, parent, group, session int
	born                        uint64
}

// statFields returns the name in proc_pid_stat(5), which may hold anything, and the
// fields that follow it. A process that is gone has none.
func statFields(pid int) (name string, rest []string) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	start, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	if start < 0 || end < start {
		return "", nil
	}
	return string(stat[start+1 : end]), strings.Fields(string(stat[end+1:]))
}

func readStray(pid int) (stray, bool) {
	_, fields := statFields(pid)
	if len(fields) < 20 {
		return stray{}, false
	}
	s := stray{pid: pid}
	s.parent, _ = strconv.Atoi(fields[1])
	s.group, _ = strconv.Atoi(fields[2])
	s.session, _ = strconv.Atoi(fields[3])
	s.born, _ = strconv.ParseUint(fields[19], 10, 64)
	return s, s.group > 1
}

// claim reports whether a running family could own the stray, and whether it is
// sure that ended, which may be nil, does not. The evidence is the session, else
// HOME, else only that a family is older than its members.
func (s stray) claim(ended *family) (claimed, sure bool) {
	var suspects []*family
	for f := range families.running {
		if f.born <= s.born {
			suspects = append(suspects, f)
		}
	}
	if ended != nil && ended.born <= s.born {
		suspects = append(suspects, ended)
	}
	if i := slices.IndexFunc(suspects, func(f *family) bool { return f.leader == s.session }); i >= 0 {
		suspects = suspects[i : i+1]
	} else if len(suspects) > 1 {
		environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", s.pid))
		home := Env(strings.Split(string(environ), "\x00")).Get("HOME")
		if same := seq.Filter(suspects, func(f *family) bool { return f.home == home }); len(same) > 0 && strings.Contains(home, folderPrefix) {
			suspects = same
		}
	}
	sure = !slices.Contains(suspects, ended)
	return len(suspects) > 1 || len(suspects) == 1 && sure, sure
}
