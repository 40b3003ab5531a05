package lang

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// WriteFile replaces a file's content all at once, so that a crash or a full
// disk leaves the old content. It creates missing folders, and keeps an existing
// file's permissions and any link that leads to it. A new file gets the umask's.
func WriteFile(path string, content []byte) error {
	earlier, err := os.Stat(path)
	if err == nil && !earlier.Mode().IsRegular() { // such as /dev/stdout, which must not be replaced
		return os.WriteFile(path, content, 0o666)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := replace(RealPath(path), content, earlier); err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: cmp.Or(errors.Unwrap(err), err)} // not the draft's name
	}
	return nil
}

func replace(path string, content []byte, earlier fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if earlier != nil {
		mode = earlier.Mode().Perm()
	}
	name := filepath.Join(filepath.Dir(path), fmt.Sprintf(".cliplan-%x.tmp", rand.Uint64()))
	draft, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = draft.Write(content); err == nil && earlier != nil {
		err = draft.Chmod(mode)
	}
	if err = cmp.Or(err, draft.Close()); err == nil {
		err = os.Rename(name, path)
	}
	if err != nil {
		os.Remove(name)
	}
	return err
}
