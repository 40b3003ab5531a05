//go:build unix

package proc

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func stampOf(path string) (stamp, error) {
	var s unix.Stat_t
	if err := unix.Lstat(path, &s); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	return stamp{
		inode: uint64(s.Ino), links: uint64(s.Nlink), mode: uint32(s.Mode), user: s.Uid, group: s.Gid,
		size: s.Size, modified: s.Mtim.Nano(), changed: s.Ctim.Nano(),
	}, nil
}

// holdForks keeps programs from starting while an executable is being written.
// One that did would hold it open for a moment, and running it would fail with
// "text file busy".
func holdForks(mode fs.FileMode) (release func()) {
	if mode&0o111 == 0 {
		return func() {}
	}
	syscall.ForkLock.RLock()
	return syscall.ForkLock.RUnlock
}

// take locks a file until it is closed. Unlike fcntl's, this lock is the open file's own.
func take(lock *os.File) bool { return unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil }

func isFree(lock string) bool {
	file, err := os.OpenFile(lock, os.O_RDWR|unix.O_NOFOLLOW, 0) // NFS locks only what is open for writing
	if err != nil {
		return false
	}
	defer file.Close()
	return take(file)
}

func isOwn(path string) bool {
	s, err := stampOf(path)
	return err == nil && int(s.user) == os.Geteuid()
}
