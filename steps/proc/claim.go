package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// claim marks this process's folders as in use, so that a later one can clear
// those that a kill -9 left. It is a locked file, cliplan-N.lock, beside the folders
// cliplan-N-M. The system drops the lock however the process ends, and unlike a
// process id it means the same in every container that shares the folder. Between
// machines it may mean nothing, as on NFS with nolock, so the file names its host.
var claim struct {
	sync.Mutex
	lock    *os.File // nil while there is no folder
	folders int
	litter  bool // a folder could not be removed, so the file stays for a later process to try

	once     sync.Once
	clearing sync.WaitGroup
}

const lockEnding = ".lock"

// makeTop makes the top of a new folder, which dropTop must remove.
func makeTop() (top string, err error) {
	claim.Lock()
	defer claim.Unlock()
	if claim.lock == nil {
		dir, err := tempDir()
		if err != nil {
			return "", err
		}
		if _, err = numbered(filepath.Join(dir, folderPrefix), 7, func(path string) (err error) {
			claim.lock, err = os.OpenFile(path+lockEnding, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
			return err
		}); err != nil {
			return "", err
		}
		hold(claim.lock)
		own := claim.lock.Name()
		claim.once.Do(func() { claim.clearing.Go(func() { clearAbandoned(dir, own) }) })
	}
	if top, err = numbered(foldersOf(claim.lock.Name()), 6, func(path string) error { return os.Mkdir(path, 0o700) }); err == nil {
		claim.folders++
	}
	dropUnusedClaim()
	return top, err
}

// numbered creates something under a free name. Unlike those of os.MkdirTemp, names are
// of one length, so output that is laid out around one holds still; and short, since
// the whole path of a Unix socket must fit in 104 bytes.
func numbered(prefix string, digits int, create func(path string) error) (path string, err error) {
	for range 1000 {
		path = fmt.Sprintf("%s%0*d", prefix, digits, rand.IntN(int(math.Pow10(digits))))
		if err = create(path); !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return path, err
}

func foldersOf(lock string) (prefix string) { return strings.TrimSuffix(lock, lockEnding) + "-" }

// tempDir has its links resolved, so that a program that asks where it is gets
// the path that the plan knows as root.
func tempDir() (string, error) {
	dir, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func dropTop(top string) error {
	err := remove(top)
	claim.Lock()
	defer claim.Unlock()
	claim.folders, claim.litter = claim.folders-1, claim.litter || err != nil
	dropUnusedClaim()
	return err
}

func dropUnusedClaim() {
	if claim.folders > 0 {
		return
	}
	if claim.litter {
		claim.lock.Close()
	} else {
		withdraw(claim.lock)
	}
	claim.lock, claim.litter = nil, false
	claim.clearing.Wait()
}

// Keep has no later process clear this folder, nor any other that is left beside
// it: only those with an abandoned lock are, and this takes the lock away.
func (f *Folder) Keep() {
	claim.Lock()
	defer claim.Unlock()
	withdraw(claim.lock)
}

// clearAbandoned removes the folders of the user's processes that have died. What
// cannot be removed is no concern of this run.
func clearAbandoned(dir, own string) {
	listing, err := os.Open(dir)
	if err != nil {
		return
	}
	names, _ := listing.Readdirnames(0)
	listing.Close()
	for _, lock := range names {
		number, _ := strings.CutPrefix(strings.TrimSuffix(lock, lockEnding), folderPrefix)
		if lock != folderPrefix+number+lockEnding || !isNumber(number) || lock == filepath.Base(own) || !abandoned(filepath.Join(dir, lock)) {
			continue
		}
		// Listed anew, since the process may have made more before it died.
		entries, _ := os.ReadDir(dir)
		cleared := true
		for _, entry := range entries {
			if number, ok := strings.CutPrefix(entry.Name(), foldersOf(lock)); ok && isNumber(number) && isOwn(filepath.Join(dir, entry.Name())) {
				cleared = remove(filepath.Join(dir, entry.Name())) == nil && cleared
			}
		}
		if cleared {
			os.Remove(filepath.Join(dir, lock))
		}
	}
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// abandoned reports whether a lock was held on this host, and is no longer. One that is empty has
// yet to be taken, or is on a file system without locks.
func abandoned(lock string) bool {
	wasHeld := func() bool {
		info, err := os.Lstat(lock)
		if err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(signature())) {
			return false
		}
		text, _ := os.ReadFile(lock)
		return string(text) == signature()
	}
	return isOwn(lock) && wasHeld() && isFree(lock) && wasHeld() // and not withdrawn meanwhile
}

func hold(lock *os.File) {
	if take(lock) {
		lock.WriteString(signature())
	}
}

var signature = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	return "held by cliplan on " + host + "\n"
})

func withdraw(lock *os.File) {
	lock.Truncate(0)
	lock.Close() // first, for Windows
	os.Remove(lock.Name())
}
