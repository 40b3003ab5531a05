//go:build unix

package proc

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func prepare(t *testing.T, script string) *Folder {
	t.Helper()
	c := shell(t, script)
	if r := run(t, c); r.Exit != 0 {
		t.Fatalf("%+v", r)
	}
	return c.Folder
}

// describe lists all that a program could see of a folder.
func describe(f *Folder) (lines []string) {
	filepath.WalkDir(f.top, func(path string, entry fs.DirEntry, _ error) error {
		info, _ := entry.Info()
		line := fmt.Sprint(strings.TrimPrefix(path, f.top), " ", info.Mode())
		if target, err := os.Readlink(path); err == nil {
			line += " -> " + target
		} else if content, err := os.ReadFile(path); err == nil {
			s, _ := stampOf(path)
			line += fmt.Sprintf(" %q %d %d", content, s.modified, s.links)
		}
		lines = append(lines, line)
		return nil
	})
	return lines
}

func TestAReusedFolderIsAsNew(t *testing.T) {
	outside := t.TempDir()
	os.WriteFile(filepath.Join(outside, "precious"), nil, 0o400)
	full, err := prepare(t, `mkdir -p d/e empty; echo one >a; touch 1 2 3 d/e/1 d/e/2 d/e/3 d/e/4; echo two >d/e/b; chmod 555 a d/e; ln -s d/e link; ln -s "$PWD/a" absolute; echo h >~/.rc; echo t >$TMPDIR/t`).Freeze()
	if err != nil {
		t.Fatal(err)
	}
	for _, seed := range []*Seed{Empty(), full} {
		f, err := seed.Folder()
		if err != nil {
			t.Fatal(err)
		}
		want := describe(f)
		if text := strings.Join(want, "\n"); seed == full && (!strings.Contains(text, "absolute Lrwxrwxrwx -> a") || !strings.Contains(text, `.rc -rw-r--r-- "h\n"`) || strings.Contains(text, "tmp/t")) {
			t.Errorf("the copy holds:\n%s", text)
		}
		for _, settled := range []bool{false, true} {
			for _, damage := range []string{
				"true",
				"touch new ~/new $TMPDIR/new ../new d/new empty/new",
				"touch -r d/e/b ../time; echo owt >d/e/b; touch -r ../time d/e/b",
				"chmod 777 a . d; ln a hard",
				"mkdir -p x/y; touch x/y/z; chmod 0 x/y x d .",
				"chmod -R u+w .; rm -rf ../root ../home",
				"chmod -R u+w .; rm -rf d link; ln -s " + outside + " d; mkdir link",
				"cd ..; mv root gone; ln -s " + outside + " root",
				"chmod 755 ..",
			} {
				if settled { // as if the seed had been copied long before
					f.verified += 1e10
					damage = "sleep 0.02; " + damage
				}
				run(t, in(f, "sh", "-c", damage))
				f.Release()
				if f, err = seed.Folder(); err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(want, describe(f)); diff != "" {
					t.Errorf("after %s:\n%s", damage, diff)
				}
			}
		}
		f.Release()
		if again, _ := seed.Folder(); again != f && !f.occupied.Load() {
			t.Error("a released folder was not reused")
		} else {
			again.Release()
		}
		if err := seed.Close(); err != nil {
			t.Error(err)
		}
		if _, err := os.Lstat(f.top); err == nil {
			t.Error("the folder is left")
		}
	}
	if left, _ := os.ReadDir(outside); len(left) != 1 {
		t.Errorf("a link was followed: %v", left)
	}
}

func TestACopyNamesItself(t *testing.T) {
	seed, err := prepare(t, `echo "store=$PWD/data" >~/config`).Freeze()
	if err != nil {
		t.Fatal(err)
	}
	defer seed.Close()
	f, _ := seed.Folder()
	defer f.Release()
	if got, _ := f.Read("~/config"); got.Content != "store="+f.Root+"/data\n" {
		t.Errorf("in %s: %q", f.Root, got.Content)
	}
}

func TestSeedRefusals(t *testing.T) {
	for script, want := range map[string]string{
		"ln -s /etc out":                                "out is a link to /etc, outside the seed",
		"mkdir d; ln -s ../../../x d/up":                "d/up is a link to ../../../x, outside",
		"ln -s . here; ln -s here/here/../.. z":         "z is a link to here/here/../.., outside",
		"ln -s . here; ln -s here/here/../../missing z": "z is a link to here/here/../../missing, outside",
		"echo 'gitdir: /x' >.git":                       ".git points git",
		"mkdir .git; echo ' worktree = /x'>.git/config": ".git/config points git",
		"mkfifo pipe":                                   "pipe is not a file",
		"ln -s missing a; ln -s loop loop; mkdir .git":  "",
	} {
		f := prepare(t, script)
		_, frozen := f.Freeze()
		for _, err := range []error{frozen, CheckSource(f.Root), folder(t).Copy(f.Root)} {
			if (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", script, err, want)
			}
		}
	}
}

func TestKeys(t *testing.T) {
	outside := t.TempDir()
	f := prepare(t, "ln -s "+outside+" out; mkfifo pipe")
	for _, key := range []string{"", "/etc/x", "../home/x", "a/../../x", "~/../x", "out/x"} {
		if _, err := f.Read(key); err == nil || f.Write(key, "x") == nil {
			t.Errorf("%q was not refused", key)
		}
	}
	if _, err := f.Read("pipe"); err == nil {
		t.Error("a pipe was read")
	}
	for _, key := range []string{"d/b", "d/a/", "~/.config/x"} {
		if err := f.Write(key, "text"); err != nil {
			t.Fatal(err)
		}
	}
	for key, want := range map[string]File{
		"d/b": {true, "text", nil}, "~/.config/x": {true, "text", nil}, "d": {true, "", []string{"a", "b"}}, "d/b/c": {}, "none": {},
	} {
		if got, err := f.Read(key); err != nil || got.Exists != want.Exists || got.Content != want.Content || !slices.Equal(got.Names, want.Names) {
			t.Errorf("%s: got %+v, %v", key, got, err)
		}
	}
}

func BenchmarkSeedOf5000Files(b *testing.B) {
	source := folder(b)
	for i := range 5000 {
		source.Write(fmt.Sprintf("d%d/f%d", i%50, i), strings.Repeat("x", 1000))
	}
	seed, _ := source.Freeze()
	defer seed.Close()
	b.Run("fresh", func(b *testing.B) {
		for b.Loop() {
			f, _ := seed.Folder()
			dropTop(f.top)
		}
	})
	b.Run("reused", func(b *testing.B) {
		for b.Loop() {
			f, _ := seed.Folder()
			f.Write("d0/f0", "changed")
			f.Release()
		}
	})
}
