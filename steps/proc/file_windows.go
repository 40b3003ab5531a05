package proc

import (
	"io/fs"
	"os"
	"syscall"
)

// stampOf gives no change time, so files are compared by their content. The time
// of creation stands in for the inode.
func stampOf(path string) (stamp, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return stamp{}, err
	}
	data := info.Sys().(*syscall.Win32FileAttributeData)
	return stamp{inode: uint64(data.CreationTime.Nanoseconds()), mode: data.FileAttributes, size: info.Size(), modified: info.ModTime().UnixNano()}, nil
}

// eachStamp gives the zero stamp for all, since none would show that a file is untouched.
func eachStamp(_ string, entries []*entry, visit func(*entry, stamp)) {
	for _, e := range entries {
		visit(e, stamp{})
	}
}

// holdForks has nothing to do: a program inherits only the handles it is given.
func holdForks(fs.FileMode) (release func()) { return func() {} }

// take has nothing to do: that the file is open is the lock.
func take(*os.File) bool { return true }

// isFree opens the file as its only user.
func isFree(lock string) bool {
	name, err := syscall.UTF16PtrFromString(lock)
	if err != nil {
		return false
	}
	file, err := syscall.CreateFile(name, syscall.GENERIC_READ, 0, nil, syscall.OPEN_EXISTING, 0, 0)
	return err == nil && syscall.CloseHandle(file) == nil
}

// isOwn is true, since each user has a temporary folder.
func isOwn(string) bool { return true }
