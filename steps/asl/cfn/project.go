package cfn

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

const templateEnding = ".template.json"

// A project is what one call of Find can see: a template with its nested
// stacks, or all the stacks of a CDK app.
type project struct {
	files  *lang.Files
	stacks []*stack                     // the outermost ones, which can import from each other
	assets map[string]map[string]string // by folder: from a file's hash to its path
	nested int
	diags  hcl.Diagnostics
}

func (p *project) report(at hcl.Range, format string, args ...any) {
	p.diags = append(p.diags, lang.Errorf(at, rule, format, args...))
}

// open returns the outermost stacks that a path stands for.
func (p *project) open(file string, at hcl.Range) []*stack {
	if info, err := p.files.Stat(file); err != nil || !info.IsDir() {
		if strings.HasSuffix(file, templateEnding) {
			p.assembly(filepath.Dir(file), "", at)
		}
		if i := slices.IndexFunc(p.stacks, func(s *stack) bool { return s.path == file }); i >= 0 {
			return p.stacks[i : i+1]
		}
		return []*stack{p.add(file, "", "", at)}
	}
	for _, dir := range []string{file, filepath.Join(file, "cdk.out")} {
		if p.assembly(dir, "", at); len(p.stacks) > 0 {
			return p.stacks
		}
	}
	for _, name := range p.list(file) {
		lower := strings.ToLower(name)
		outermost := strings.HasSuffix(lower, templateEnding) && !strings.HasSuffix(lower, ".nested"+templateEnding)
		if outermost || slices.Contains([]string{"template.yaml", "template.yml", "template.json"}, lower) {
			p.add(filepath.Join(file, name), "", "", at)
		}
	}
	if len(p.stacks) == 0 {
		p.report(at, "%s holds no template; name a template's file, or the cdk.out folder that `cdk synth` writes", p.files.Name(file))
	}
	return p.stacks
}

func (p *project) list(dir string) (names []string) {
	if p.files.Allowed(dir) != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir) // an unreadable folder is reported as holding no template
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// add takes an environment as CDK writes it: aws://ACCOUNT/REGION.
func (p *project) add(file, label, environment string, at hcl.Range) *stack {
	account, region, _ := strings.Cut(strings.TrimPrefix(environment, "aws://"), "/")
	name, _, _ := strings.Cut(filepath.Base(file), ".")
	if strings.EqualFold(name, "template") {
		name = "stack"
	}
	s := &stack{
		project: p, path: file, at: at, label: cmp.Or(label, name),
		account: cmp.Or(strings.TrimPrefix(account, "unknown-account"), machine.DefaultAccount),
		region:  cmp.Or(strings.TrimPrefix(region, "unknown-region"), machine.DefaultRegion),
	}
	p.stacks = append(p.stacks, s)
	return s
}

// assembly adds the stacks that CDK's manifest lists. Going by the manifest
// leaves out the templates of deleted stacks, which CDK never clears away.
func (p *project) assembly(dir, stage string, at hcl.Range) {
	for _, artifact := range children(p.json(filepath.Join(dir, "manifest.json")).Get("artifacts")) {
		properties := artifact.Get("properties")
		switch artifact.Get("type").AsString() {
		case "aws:cloudformation:stack":
			file := filepath.Join(dir, properties.Get("templateFile").AsString())
			label, _, _ := strings.Cut(artifact.Get("displayName").AsString(), " (") // the deployed name may follow
			p.add(file, cmp.Or(label, path.Join(stage, artifact.Key)), artifact.Get("environment").AsString(), at)
		case "cdk:cloud-assembly":
			inner := filepath.Join(dir, properties.Get("directoryName").AsString())
			if info, err := os.Lstat(inner); err == nil && info.IsDir() && filepath.Dir(inner) == dir {
				p.assembly(inner, properties.Get("displayName").AsString(), at)
			}
		}
	}
}

// json returns nil for a file that is missing or is not JSON: CDK's side files
// only add to what the templates say.
func (p *project) json(file string) *value.Node {
	text, err := p.files.Text(file, limit.Data)
	if err != nil {
		return nil
	}
	root, _ := value.JSONOptions{}.ParseTree(text)
	return root
}

// asset returns the file in a cdk.out folder whose hash is part of an S3 location.
func (p *project) asset(dir, location string) string {
	if p.assets[dir] == nil {
		paths := map[string]string{}
		for _, name := range p.list(dir) {
			if hash, ok := strings.CutPrefix(name, "asset."); ok {
				paths[strings.TrimSuffix(hash, filepath.Ext(hash))] = name
			} else if strings.HasSuffix(name, ".assets.json") {
				for _, file := range children(p.json(filepath.Join(dir, name)).Get("files")) {
					paths[file.Key] = file.Get("source").Get("path").AsString()
				}
			}
		}
		if p.assets == nil {
			p.assets = map[string]map[string]string{}
		}
		p.assets[dir] = paths
	}
	for word := range strings.FieldsFuncSeq(location, func(r rune) bool { return !strings.ContainsRune("0123456789abcdef", r) }) {
		if file := p.assets[dir][word[max(0, len(word)-64):]]; file != "" {
			return lang.Resolve(dir, file)
		}
	}
	return ""
}
