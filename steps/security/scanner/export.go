package scanner

import (
	"io/fs"
	"os"
	"path"

	"cliplan/lang"
)

// Prepare changes an export wherever the tool would pass over a file in silence.
func (t Tool) Prepare(export *os.Root) error {
	if t.prepare == nil {
		return nil
	}
	return fs.WalkDir(export.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		return t.prepare(export, name)
	})
}

// dropGitignore is for tools that leave out what git would. Every file of an export
// is committed, also one that was added by force or before its rule.
func dropGitignore(export *os.Root, name string) error {
	if path.Base(name) != ".gitignore" {
		return nil
	}
	return export.Remove(name)
}

// recode is for tools that find nothing in UTF-16, which is what PowerShell writes.
func recode(export *os.Root, name string) error {
	content, err := export.ReadFile(name)
	if err == nil && lang.MarkOf(content) != lang.Unmarked {
		return export.WriteFile(name, []byte(lang.Text(content)), 0o600)
	}
	return err
}
