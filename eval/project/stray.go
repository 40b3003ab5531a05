package project

import (
	"path/filepath"
	"slices"
	"strings"

	"cliplan/lang"
	"cliplan/lang/value"
)

// A plan that a folder's search passes over for its name would go unrun, and the
// run would pass. So files with doubtful names are judged by what they hold.

// foreign names the files of other tools that share HCL's ending.
var foreign = []string{"terragrunt*.hcl", "root.hcl", "docker-bake*.hcl", "atlas.hcl", "*.pkr.hcl", "*.pkrvars.hcl", "*.nomad.hcl", "*.tftest.hcl", "*.tfmock.hcl", "*.tofutest.hcl", "*.vars.hcl"}

// nearNames are what plans get called by mistake. Notepad adds .txt.
var nearNames = []string{"*.yaml", "*.yml", "*.hcl.txt", "*.plan.yaml.txt", "*.plan.yml.txt"}

// isForeign reports whether s has the name of another tool's HCL, and holds no step.
func (p *Project) isForeign(s *lang.Source) bool {
	return named(foreign, s.Path) && !p.opensStep(s, ` "`)
}

// opensStep reports whether a line of s starts with a kind of step, and then with after.
func (p *Project) opensStep(s *lang.Source, after string) bool {
	for line := range strings.Lines(s.Text) {
		if line[0] < 'a' {
			continue
		}
		word, _, found := strings.Cut(line, after)
		if kind := p.Grammar.Inner(word); found && kind != nil && kind.Attr("for_each") != nil {
			return true
		}
	}
	return false
}

// loadStray loads a file that was found under a near name if it is a plan, with that as its mistake.
func (p *Project) loadStray(f *File) {
	name := filepath.Base(f.Path)
	stem, ending := strings.TrimSuffix(name, filepath.Ext(name)), filepath.Ext(name)
	if strings.EqualFold(ending, ".txt") {
		f.Plan, _ = p.loader(f).LoadBlock(f.source, nil)
		name = stem
	} else if !p.opensStep(f.source, ":") {
		return
	} else if plan, diags := p.loader(f).Load(f.source); len(diags) == 0 && slices.ContainsFunc(plan.Steps, isFilled) {
		f.Plan, name = plan, stem+".plan"+ending
	} else {
		return
	}
	f.Diags = append(f.Diags, lang.Errorf(f.source.Range(value.Span{}), "plan-name", "this is a plan, but under this name it would not be run; rename it to %s", name))
}

func isFilled(b *lang.Block) bool { return len(b.Settings)+len(b.Blocks) > 0 }
