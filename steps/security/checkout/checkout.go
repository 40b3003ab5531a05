// Package checkout asks git about the user's repositories and exports their
// commits. Apart from Fetch, it changes nothing in them. It knows no plans.
package checkout

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cliplan/lang"
	"cliplan/steps/proc"
)

// A Checkout is a git work tree, or a folder inside one.
type Checkout struct {
	Dir     string
	Slug    string // owner/repo from the origin's address, or "" without an origin
	Shallow bool   // the clone lacks part of the history

	gitDir string
	prefix string // of Dir within the work tree
}

// Open finds the repository that holds an absolute folder.
func Open(ctx context.Context, dir string) (*Checkout, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	out, err := git(ctx, dir, nil, "rev-parse", "--is-shallow-repository", "--absolute-git-dir", "--show-prefix")
	if err != nil {
		return nil, fmt.Errorf("%s is not a git checkout: %w", dir, err)
	}
	shallow, out, _ := strings.Cut(out, "\n")
	c := &Checkout{Dir: dir, Shallow: shallow == "true"}
	c.gitDir, c.prefix, _ = strings.Cut(out, "\n")
	origin, _ := git(ctx, dir, nil, "config", "--get", "remote.origin.url") // it fails if there is none
	c.Slug = slug(origin)
	return c, nil
}

// slug keeps the end of an address, and so never the credentials at its start.
func slug(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		_, address, _ = strings.Cut(rest, "/")
	}
	parts := strings.FieldsFunc(address, func(c rune) bool { return strings.ContainsRune(`/\:`, c) })
	return strings.TrimSuffix(strings.Join(parts[max(0, len(parts)-2):], "/"), ".git")
}

// Fetch brings origin/BRANCH up to date.
func (c *Checkout) Fetch(ctx context.Context, branch string) error {
	_, err := git(ctx, c.Dir, nil, "fetch", "--quiet", "--no-tags", "origin", "+refs/heads/"+branch+":refs/remotes/origin/"+branch)
	if err != nil {
		return fmt.Errorf("origin/%s cannot be fetched: %w", branch, err)
	}
	return nil
}

// Offers checks that origin has the branch, and fetches nothing.
func (c *Checkout) Offers(ctx context.Context, branch string) error {
	heads, err := git(ctx, c.Dir, nil, "ls-remote", "origin", "refs/heads/"+branch)
	if err != nil {
		return fmt.Errorf("origin/%s cannot be fetched: %w", branch, err)
	} else if heads == "" {
		return fmt.Errorf("the origin of %s has no branch %q", c.Dir, branch)
	}
	return nil
}

// Commit returns the full id of the commit that a ref names.
func (c *Checkout) Commit(ctx context.Context, ref string) (string, error) {
	id, err := git(ctx, c.Dir, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), fmt.Errorf("%s has no commit %q", c.Dir, ref))
	}
	return id, nil
}

// Changes returns how many paths differ from HEAD, untracked ones included. What
// lies in the given folders, which are absolute, does not count.
func (c *Checkout) Changes(ctx context.Context, apart ...string) (int, error) {
	args := []string{"status", "--porcelain", "--untracked-files=normal", "--", "."}
	for _, folder := range apart {
		if inside, err := filepath.Rel(c.Dir, folder); err == nil && filepath.IsLocal(inside) && inside != "." {
			args = append(args, ":(exclude,literal)"+filepath.ToSlash(inside))
		}
	}
	out, err := git(ctx, c.Dir, nil, args...)
	if out == "" {
		return 0, err
	}
	return strings.Count(out, "\n") + 1, err
}

// Export writes the files of a commit into an empty folder, using scratch for its
// own needs. It is not `git archive`, which leaves out whatever .gitattributes
// marks export-ignore, as many projects do with .github and their lockfiles.
func (c *Checkout) Export(ctx context.Context, commit, into, scratch string) error {
	env := []string{"GIT_DIR=" + c.gitDir, "GIT_WORK_TREE=" + into, "GIT_INDEX_FILE=" + filepath.Join(scratch, "export-index"), "GIT_LFS_SKIP_SMUDGE=1"}
	_, err := git(ctx, into, env, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.hooksPath="+os.DevNull,
		"read-tree", "--reset", "-u", "--no-recurse-submodules", commit+":"+c.prefix)
	if err != nil {
		return fmt.Errorf("the commit %.12s cannot be exported: %w", commit, err)
	}
	if entries, err := os.ReadDir(into); err != nil || len(entries) == 0 {
		return cmp.Or(err, fmt.Errorf("the commit %.12s holds no file", commit))
	}
	return nil
}

// Borrow makes an empty folder a store of objects that shows the checkout's, and takes
// what git writes while it reads history. The checkout may then be read-only.
func (c *Checkout) Borrow(ctx context.Context, store string) error {
	objects, err := git(ctx, c.Dir, nil, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return err
	}
	return lang.WriteFile(filepath.Join(store, "info", "alternates"), []byte(objects+"\n"))
}

// Unexported describes the parts of a commit whose content lies elsewhere, and so is in no export.
func (c *Checkout) Unexported(ctx context.Context, commit string) (parts []string, err error) {
	entries, err := git(ctx, c.Dir, nil, "ls-tree", "-r", "-d", "-z", commit)
	for entry := range strings.SplitSeq(entries, "\x00") {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			parts = append(parts, name+" (a submodule)")
		}
	}
	// It fails if there is no such line.
	if _, none := git(ctx, c.Dir, nil, "grep", "--quiet", "-e", "^[^#]*filter=lfs", commit, "--", ":/*.gitattributes"); none == nil {
		parts = append(parts, "the files in Git LFS")
	}
	return parts, err
}

// Detached takes out of an environment what ties git to one repository when
// cliplan is started by a hook.
func Detached(env proc.Env) proc.Env {
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"} {
		env.Unset(name)
	}
	return env
}

func git(ctx context.Context, dir string, extra []string, args ...string) (string, error) {
	env := append(Detached(os.Environ()), extra...)
	env.Set("GIT_TERMINAL_PROMPT", "0")
	env.Set("GIT_OPTIONAL_LOCKS", "0")
	args = append([]string{"git", "-c", "core.fsmonitor=false"}, args...)
	end, err := proc.Run(ctx, proc.Command{Args: args, Dir: dir, Env: env, Network: proc.AnyNetwork})
	if err = cmp.Or(err, end.Killed); err != nil {
		return "", err
	}
	if end.Exit != 0 {
		first, _, _ := strings.Cut(strings.TrimSpace(end.Stderr), "\n")
		return "", fmt.Errorf("git says %q", first)
	}
	return strings.TrimRight(end.Stdout, "\r\n"), nil
}
