package steps

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cliplan/eval"
	"cliplan/steps/proc"
)

// A word of a command is stray when it names something of the user's project, as it
// would in their shell, and nothing in the private folder where the program runs.

// original returns what a stray word was meant to name, beside b's file or in the
// caller's folder. For any other word info is nil.
func (l *Launch) original(b *eval.Block, word string) (path string, info fs.FileInfo) {
	if !filepath.IsLocal(word) {
		return "", nil
	}
	if _, err := os.Lstat(filepath.Join(l.Command.Dir, word)); err == nil {
		return "", nil
	}
	for _, dir := range []string{b.Dir(), b.Engine().Files.Dir} {
		path = filepath.Join(dir, word)
		if info, err := os.Stat(path); err == nil {
			return path, info
		}
	}
	return "", nil
}

// stray says how to write a word of a cli's command that is a stray file, or is nil.
func (l *Launch) stray(cli *eval.Block, word string) error {
	path, info := l.original(cli, word)
	if info == nil || info.IsDir() {
		return nil
	}
	if relative, err := filepath.Rel(cli.Dir(), path); err == nil {
		if path = filepath.ToSlash(relative); filepath.IsLocal(relative) {
			path = "./" + path
		}
	}
	return fmt.Errorf("there is no %s in the private folder; for the project's file, write %q in command", word, path)
}

// strayProgram is the error of a program that cannot be found only because it is stray.
func (l *Launch) strayProgram(cli *eval.Block) error {
	if len(l.program) == 0 {
		return nil
	}
	stray := l.stray(cli, l.program[0])
	if stray != nil {
		if _, err := proc.LookPath(l.program[0], l.Command.Dir, l.Command.Env); err == nil {
			return nil
		}
	}
	return stray
}

// strayArg returns a stray argument that a failed program complained of, or "".
func (l *Launch) strayArg(ended proc.Result) string {
	if l.folder == nil || ended.Exit == 0 {
		return ""
	}
	args := l.Command.Args[len(l.program):]
	for _, arg := range args[:min(len(args), shownArgs)] {
		if _, info := l.original(l.block, arg); info != nil && strings.Contains(ended.Stderr, arg) {
			return arg
		}
	}
	return ""
}
