//go:build unix

package proc

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func stampOf(path string) (stamp, error) { return stampAt(unix.AT_FDCWD, path) }

func stampAt(dir int, name string) (stamp, error) {
	var s unix.Stat_t
	if err := unix.Fstatat(dir, name, &s, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	return stamp{
		inode: uint64(s.Ino), links: uint64(s.Nlink), mode: uint32(s.Mode), user: s.Uid, group: s.Gid,
		size: s.Size, modified: s.Mtim.Nano(), changed: s.Ctim.Nano(),
	}, nil
}

// eachStamp visits a folder's entries, with the zero stamp for one that cannot be seen.
// The kernel walks the folder's path only once.
func eachStamp(path string, entries []*entry, visit func(*entry, stamp)) {
	dir, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err == nil {
		defer unix.Close(dir)
	}
	for _, e := range entries {
		now, _ := stampAt(dir, e.name)
		visit(e, now)
	}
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
