package origin

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/asl/cfn"
	"cliplan/steps/asl/machine"
	"cliplan/steps/asl/terraform"
)

const cdkOut = "cdk.out"

// A Named is a machine with the name that people know it by.
type Named struct {
	Name string
	Origin
}

// In returns the machines of a template, a cdk.out folder or a .tf file. They
// share what has been read, so they must not be compiled at the same time.
func In(files *lang.Files, path string) (all []Named, diags hcl.Diagnostics) {
	switch path = files.Abs(path); {
	case isMissing(files, path):
		return nil, missing(files, path, hcl.Range{})
	case terraform.IsFile(path):
		machines, diags := terraform.Find(files, path, hcl.Range{})
		for _, m := range machines {
			all = append(all, Named{m.Name, Origin{Template: path, Resource: m.Name}})
		}
		return all, diags
	}
	machines, diags := cfn.Find(files, path, hcl.Range{})
	for _, m := range machines {
		all = append(all, Named{m.Name, Origin{Template: path, Resource: m.Name, found: m}})
	}
	return all, diags
}

// Discover returns every machine at or below the working directory, each once:
// those of CDK apps, templates and Terraform modules, and then the definition
// files that none of them uses. The diagnostics tell what could not be read.
func Discover(files *lang.Files) ([]Named, hcl.Diagnostics) {
	s := survey{files: files, used: map[string]bool{}}
	for _, path := range ProjectPaths(files) {
		s.visit(path)
	}
	outermost := slices.DeleteFunc(slices.Clone(s.declared), func(m Named) bool {
		return m.found != nil && slices.ContainsFunc(s.declared, func(other Named) bool {
			return other.found != nil && other.found.Range == m.found.Range && other.found.Nested() && !m.found.Nested()
		})
	})
	for _, source := range s.loose {
		if !s.used[source.Text] {
			outermost = append(outermost, Named{stem(source.Path), Origin{Definition: source.Path}})
		}
	}
	return distinct(outermost), s.diags
}

// ProjectPaths lists the files at or below the working directory that are the
// project's own, and not its tools' or dependencies'. A folder that CDK has
// written is listed in place of what it holds.
func ProjectPaths(files *lang.Files) (paths []string) {
	filepath.WalkDir(files.Dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		path = filepath.Clean(path)
		switch name := filepath.Base(path); {
		case err != nil: // what cannot be read is passed over
		case !entry.IsDir():
			paths = append(paths, path)
		case isAssembly(path):
			paths = append(paths, path)
			return fs.SkipDir
		case path != files.Dir && (strings.HasPrefix(name, ".") ||
			slices.Contains([]string{"node_modules", "vendor", "venv", "site-packages", "dist", "build", "target", "testdata"}, name)):
			return fs.SkipDir
		}
		return nil
	})
	return paths
}

// isAssembly goes by the usual name, or by the file of that name that CDK puts in its output.
func isAssembly(dir string) bool {
	marker, err := os.Stat(filepath.Join(dir, cdkOut))
	return filepath.Base(dir) == cdkOut || err == nil && !marker.IsDir()
}

type survey struct {
	files    *lang.Files
	declared []Named
	loose    []*lang.Source
	used     map[string]bool // by text, since CDK copies a definition into cdk.out
	diags    hcl.Diagnostics
}

func (s *survey) visit(path string) {
	switch {
	case isAssembly(path):
		s.template(path)
	case filepath.Base(path) == "cdk.json":
		s.app(path)
	case terraform.IsFile(path):
		s.terraform(path)
	case slices.Contains([]string{".json", ".yaml", ".yml", ".asl", ".template"}, strings.ToLower(filepath.Ext(path))):
		s.file(path)
	}
}

// app reports a CDK app that has not been synthesised.
func (s *survey) app(path string) {
	text, _ := s.files.Text(path, limit.Data)
	root, _ := value.ParseJSON(text)
	if out := lang.Resolve(filepath.Dir(path), cmp.Or(value.StringAt(root, "output"), cdkOut)); isMissing(s.files, out) {
		s.diags = append(s.diags, lang.Errorf(hcl.Range{}, rule, "%s is a CDK app's, but there is no %s; run `cdk synth` first", s.files.Name(path), s.files.Name(out)))
	}
}

func (s *survey) template(path string) {
	machines, diags := In(s.files, path)
	s.declared, s.diags = append(s.declared, machines...), append(s.diags, diags...)
	for _, m := range machines {
		if d, _ := m.load(s.files, hcl.Range{}); d != nil {
			s.used[d.Source.Text] = true
		}
	}
}

// terraform names a definition's own file where there is one, with the values that it is given.
func (s *survey) terraform(path string) {
	machines, diags := terraform.Find(s.files, path, hcl.Range{})
	s.diags = append(s.diags, diags...)
	for _, m := range machines {
		o := Origin{Template: path, Resource: m.Name}
		if d, _ := m.Definition(); d != nil && d.File != "" {
			o = Origin{Definition: d.File, Substitutions: d.Substitutions}
			if m.Type != machine.Standard {
				o.Type = &m.Type
			}
			if source, err := s.files.Read(d.File, limit.Data); err == nil {
				s.used[source.Text] = true
			}
		}
		s.declared = append(s.declared, Named{m.Name, o})
	}
}

func (s *survey) file(path string) {
	source, err := s.files.Read(path, limit.Data)
	switch {
	case err != nil:
	case cfn.IsTemplate(source.Text):
		s.template(path)
	case serverless(source) != nil:
		s.diags = append(s.diags, serverless(source)...)
	case strings.Contains(source.Text, "StartAt"):
		// A broken file counts if it is named as a definition, so that its mistake is told.
		root, _ := machine.Parse(source)
		if root.Get("StartAt") != nil && root.Get("States") != nil || root == nil && strings.Contains(filepath.Base(path), ".asl") {
			s.loose = append(s.loose, source)
		}
	}
}

// distinct numbers the later of two machines with one name. Names become labels
// and file names, so letter case does not tell them apart.
func distinct(all []Named) []Named {
	taken := map[string]bool{}
	for i, m := range all {
		for n := 2; taken[strings.ToLower(all[i].Name)]; n++ {
			all[i].Name = fmt.Sprintf("%s-%d", m.Name, n)
		}
		taken[strings.ToLower(all[i].Name)] = true
	}
	return all
}
