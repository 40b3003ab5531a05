package install

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A pack is something to install, with what it says of itself.
type pack struct {
	setting       string // that names it
	target, shown string // for the manager, and for a report
	local         bool
	sha256        string

	name, version string // from package.json
	bins          []string
}

// locate returns what a setting names, and whether that is a path.
func locate(b *eval.Block, setting string) (target string, local bool) {
	target = b.String(setting)
	if target == "" || !b.Has("tarball") && !strings.HasPrefix(target, ".") && !filepath.IsAbs(target) {
		return target, false
	}
	return lang.Resolve(b.Setting(setting).Dir(b.Dir()), target), true
}

func readPackage(ctx context.Context, b *eval.Block, setting string) (pack, error) {
	p := pack{setting: setting}
	p.target, p.local = locate(b, setting)
	if p.shown = p.target; p.local {
		p.shown = b.Engine().Files.Name(p.target)
	}
	switch manager := b.String("manager"); {
	case p.target == "" || p.target[0] == '-':
		return p, b.Errorf(setting, "type", "%s must name something to install", setting)
	case manager == "go":
		p.bins = []string{goProgram(p.target)}
	case b.Has("tarball"):
		// Another manager's file may be of any format.
		if err := p.readTarball(ctx); err != nil && ctx.Err() != nil {
			return p, b.Errorf(setting, "file", "reading %s %v", p.shown, context.Cause(ctx))
		} else if err != nil && !b.Has("command") {
			return p, b.Errorf(setting, "file", "%s is not a packed npm package: %v", p.shown, err)
		}
	case p.local && !b.Has("command"):
		return p, b.Errorf(setting, "type", "give a packed file as tarball; a folder must go through `npm pack` first, or %s would only link to it", manager)
	}
	return p, b.Err()
}

// goProgram returns the name that go install gives a package's program.
func goProgram(target string) string {
	if module, err := os.ReadFile(filepath.Join(target, "go.mod")); err == nil && filepath.IsAbs(target) {
		if declared := regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`).FindSubmatch(module); declared != nil {
			target = string(declared[1])
		}
	}
	return path.Base(regexp.MustCompile(`(/v[0-9]+)?(@[^/]*)?$`).ReplaceAllString(filepath.ToSlash(target), ""))
}

func (p *pack) readTarball(ctx context.Context) error {
	file, err := os.Open(p.target)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })() // a small file can unpack for minutes
	sum := sha256.New()
	manifest, unreadable := findManifest(io.TeeReader(file, sum))
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	if p.sha256 = fmt.Sprintf("%x", sum.Sum(nil)); unreadable != nil {
		return unreadable
	}
	if p.name, p.version = value.StringAt(manifest, "name"), strings.TrimLeft(value.StringAt(manifest, "version"), "=v"); p.name == "" {
		return errors.New("its package.json has no name")
	}
	switch bin := manifest.Get("bin").(type) {
	case value.String:
		p.bins = []string{path.Base(p.name)}
	case *value.Object:
		for name := range bin.All() {
			p.bins = append(p.bins, path.Base(name))
		}
	}
	return nil
}

// findManifest reads the package.json in the archive's top folder.
func findManifest(packed io.Reader) (*value.Object, error) {
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	for archive := tar.NewReader(unpacked); ; {
		entry, err := archive.Next()
		if err == io.EOF {
			return nil, errors.New("it has no package.json")
		} else if err != nil {
			return nil, err
		}
		if _, name, _ := strings.Cut(path.Clean(entry.Name), "/"); name != "package.json" {
			continue
		}
		if err := limit.Data.Check("its package.json", int(entry.Size)); err != nil {
			return nil, err
		}
		text, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		parsed, err := value.JSONOptions{RepeatedKeys: true}.Parse(lang.Text(text))
		manifest, _ := parsed.(*value.Object)
		return manifest, err
	}
}

// mainBin returns the only launcher, or the one that is named like the package; or "".
func (p pack) mainBin() string {
	if len(p.bins) == 1 {
		return p.bins[0]
	}
	if own := path.Base(p.name); slices.Contains(p.bins, own) {
		return own
	}
	return ""
}
