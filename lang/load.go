package lang

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A Plan is one file and all that it includes, as one namespace. Its blocks fit their schemas.
type Plan struct {
	Source    *Source
	Included  []*Source
	RealPaths []string // of Source and then of each that is included, with their links followed
	Variables []*Block
	Locals    []*Setting
	Steps     []*Block // those of included files first
	// Partial says that a file could not be read or parsed, so names may be missing
	// and nothing more can be checked.
	Partial bool
}

// A Translator turns another tool's file into a plan.
type Translator struct {
	Name string
	// Names has globs, in lower case, for the base names to consider in a folder.
	// A file that is named outright is offered whatever it is called.
	Names []string
	// Detect reports whether a file is of this format. It is asked about every
	// file that is not named as a plan, so it should be quick.
	Detect func(*Source) bool
	// Translate builds the plan's file block, with places in the original.
	// Relative paths in it start from the folder of the source they are placed in.
	Translate func(*Source, *Files) (*Block, hcl.Diagnostics)
}

// A Linter checks a file that plans test, such as a machine's definition, on its own.
type Linter struct {
	Name   string
	Names  []string           // as for a Translator
	Detect func(*Source) bool // likewise
	Owns   bool               // a file that is named outright and fits Names is this linter's, whatever Detect says
	Lint   func(*Source, *Files) hcl.Diagnostics
}

// A Loader reads plans. It is safe for concurrent use.
type Loader struct {
	Files       *Files
	Grammar     *Schema
	Translators []Translator
}

// IsPlanName reports whether a file is a plan by its name alone.
func IsPlanName(path string) bool {
	name := "." + strings.ToLower(filepath.Base(path))
	return strings.HasSuffix(name, ".hcl") || strings.HasSuffix(name, ".plan.yaml") || strings.HasSuffix(name, ".plan.yml")
}

// Read returns the source of a plan.
func (l *Loader) Read(path string) (*Source, error) {
	content, err := l.Files.Bytes(path, limit.PlanFile)
	if err != nil {
		return nil, err
	}
	return l.Files.addPlan(path, Text(content), MarkOf(content)), nil
}

// Translator returns the translator for s, or nil if s is not another tool's file.
func (l *Loader) Translator(s *Source) *Translator {
	if !IsPlanName(s.Name) {
		for i := range l.Translators {
			if l.Translators[i].Detect(s) {
				return &l.Translators[i]
			}
		}
	}
	return nil
}

// Parse returns the file block of a source in any syntax, or nil if it does not parse.
func (l *Loader) Parse(s *Source) (*Block, hcl.Diagnostics) {
	if t := l.Translator(s); t != nil {
		return t.Translate(s, l.Files)
	}
	switch strings.ToLower(filepath.Ext(s.Name)) {
	case ".hcl":
		return ParseHCL(s)
	case ".yaml", ".yml":
		return parseYAML(s, l.Grammar)
	case ".json":
		if _, err := value.ParseJSON(s.Text); err != nil {
			return nil, hcl.Diagnostics{s.Diagnose(err)}
		}
	}
	return nil, hcl.Diagnostics{Errorf(s.Range(value.Span{}), "syntax", "%s is not a plan (*.hcl, *.plan.yaml) or another file that this command reads", s.Name)}
}

// parseFilled is Parse, but refuses a file that has been emptied: its checks would be lost in silence.
// One with only comments was left so on purpose.
func (l *Loader) parseFilled(s *Source) (*Block, hcl.Diagnostics) {
	file, diags := l.Parse(s)
	if file != nil && len(diags) == 0 && strings.TrimSpace(s.Text) == "" {
		diags = append(diags, Errorf(s.Range(value.Span{}), "nothing-checked", "this plan is empty, so it checks nothing; write a step, or delete the file"))
	}
	return file, diags
}

// Load reads the plan in a source.
func (l *Loader) Load(s *Source) (*Plan, hcl.Diagnostics) {
	file, diags := l.parseFilled(s)
	plan, more := l.LoadBlock(s, file)
	return plan, append(diags, more...)
}

// LoadBlock makes a plan of a file block, such as a command has built, whose places are in s.
func (l *Loader) LoadBlock(s *Source, file *Block) (*Plan, hcl.Diagnostics) {
	real := RealPath(s.Path)
	g := gatherer{Loader: l, plan: &Plan{Source: s, RealPaths: []string{real}}, loaded: map[string]bool{real: true}, first: map[[2]string]Place{}}
	g.add(file)
	return g.plan, g.diags
}

// A gatherer joins files into one plan.
type gatherer struct {
	*Loader
	plan   *Plan
	diags  hcl.Diagnostics
	loaded map[string]bool
	first  map[[2]string]Place // where each name was declared
}

func (g *gatherer) add(file *Block) {
	if file == nil {
		g.plan.Partial = true
		return
	}
	validate(file, g.Grammar, &g.diags)
	if include := file.Setting("include"); include != nil {
		g.includeAll(include.Expr)
	}
	for _, b := range file.Blocks {
		switch {
		case b.Type == "locals":
			for _, local := range b.Settings {
				if g.declare("local", local.Name, local.Place) {
					g.plan.Locals = append(g.plan.Locals, local)
				}
			}
		case !g.declare(b.Type, b.Label(), b.Place):
		case b.Type == "variable":
			g.plan.Variables = append(g.plan.Variables, b)
		default:
			g.plan.Steps = append(g.plan.Steps, b)
		}
	}
}

func (g *gatherer) declare(kind, name string, at Place) bool {
	key := [2]string{kind, name}
	earlier, repeated := g.first[key]
	if repeated {
		g.diags = append(g.diags, repeatedAt(kind+` "`+name+`"`, at, earlier))
	} else {
		g.first[key] = at
	}
	return !repeated
}

func (g *gatherer) fail(at Expr, format string, args ...any) {
	g.diags = append(g.diags, Errorf(at.Range(), "include", format, args...))
	g.plan.Partial = true
}

func (g *gatherer) includeAll(e Expr) {
	list, ok := e.(*List)
	if !ok {
		g.fail(e, `include takes a list of paths, such as ["common.hcl"]`)
		return
	}
	for _, item := range list.Items {
		pattern, ok := LiteralText(item)
		if !ok {
			g.fail(item, "an included path must be written out as plain text")
			continue
		}
		paths, err := g.expand(item.Where().Dir(g.Files.Dir), pattern)
		if err != nil {
			g.fail(item, "cannot include %q: %v", value.Clip(pattern, 60), err)
		} else if len(paths) == 0 {
			g.fail(item, "no file matches %q", pattern)
		}
		for _, path := range paths {
			g.include(item, path)
		}
	}
}

// expand returns the files that a path or a glob names, in order.
func (g *gatherer) expand(dir, pattern string) ([]string, error) {
	path := Resolve(dir, pattern)
	if !strings.ContainsAny(pattern, "*?[{") {
		return []string{path}, nil
	} else if _, err := g.Files.Stat(path); err == nil { // a name may hold brackets
		return []string{path}, nil
	}
	paths, err := g.Files.Glob(context.Background(), dir, filepath.ToSlash(pattern), doublestar.WithCaseInsensitive())
	for i, path := range paths {
		paths[i] = Resolve(dir, path)
	}
	return paths, err
}

func (g *gatherer) include(at Expr, path string) {
	real := RealPath(path)
	if g.loaded[real] {
		return
	}
	g.loaded[real] = true
	s, err := g.Read(path)
	if err != nil {
		g.fail(at, "%v", err)
		return
	}
	g.plan.Included, g.plan.RealPaths = append(g.plan.Included, s), append(g.plan.RealPaths, real)
	file, diags := g.parseFilled(s)
	g.diags = append(g.diags, diags...)
	g.add(file)
}
