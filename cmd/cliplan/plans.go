package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/pflag"

	"cliplan/eval"
	"cliplan/eval/project"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/steps/asl/sfntest"
)

// planFlags are the flags of every command that reads plans.
type planFlags struct {
	vars, varFiles []string
	randomSeed     int64
}

func (p *planFlags) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&p.vars, "var", nil, "set a variable, as `NAME=VALUE`; may be repeated")
	flags.StringArrayVar(&p.varFiles, "var-file", nil, "set variables from a JSON, YAML or HCL `FILE`; may be repeated")
	flags.Int64Var(&p.randomSeed, "random-seed", 0, "the `NUMBER` from which all that is random comes")
}

func (p *planFlags) inputs(files *lang.Files) (map[string]eval.Input, error) {
	inputs := map[string]eval.Input{}
	for _, path := range p.varFiles {
		settings, err := lang.ReadSettings(files, path)
		if err != nil {
			return nil, err
		}
		for _, s := range settings {
			inputs[s.Name] = eval.Input{Expr: s.Expr}
		}
	}
	for _, setting := range p.vars {
		name, text, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, usageError("--var takes NAME=VALUE")
		}
		inputs[name] = eval.Input{Text: text}
	}
	return inputs, nil
}

// engine returns an engine that can run plans. The caller closes it.
func (c *caller) engine(p *planFlags, options eval.Options) (*eval.Engine, error) {
	inputs, err := p.inputs(c.files)
	options.RandomSeed = p.randomSeed
	return &eval.Engine{Kinds: kinds(), Files: c.files, Mask: c.mask, Log: c.log, Getenv: os.LookupEnv, Inputs: inputs, Options: options}, err
}

// inspector returns a maker of engines for the commands that are safe on a
// stranger's plan, and from now on confines reading to the project of paths.
func (c *caller) inspector(p *planFlags, paths []string) (func(*lang.Files) *eval.Engine, error) {
	inputs, err := p.inputs(c.files)
	c.files.Within = project.Bounds(c.files.Dir, paths)
	return func(files *lang.Files) *eval.Engine {
		return &eval.Engine{Kinds: kinds(), Files: files, Mask: c.mask, Log: c.log, Inputs: inputs, Options: eval.Options{RandomSeed: p.randomSeed}}
	}, err
}

func (c *caller) loader() *lang.Loader {
	return &lang.Loader{Files: c.files, Grammar: grammar(), Translators: translators()}
}

func (c *caller) project(p *planFlags) *project.Project {
	except := seq.Map(p.varFiles, c.files.Abs)
	return &project.Project{Files: c.files, Grammar: grammar(), Translators: translators(), Linters: linters(), Except: except}
}

// planPaths returns the paths that were given, or else the default: plans/ and
// the sfn-test suites not yet imported there, so that a team halfway through the move loses neither.
func (c *caller) planPaths(args []string) ([]string, error) {
	if len(args) > 0 {
		return args, nil
	}
	var paths []string
	if _, err := os.Stat("plans"); err == nil {
		paths = []string{"plans"}
	}
	// Lint comes this way too, so nothing outside the project is read.
	files := &lang.Files{Dir: c.files.Dir, Within: project.Bounds(c.files.Dir, []string{"."})}
	if paths = append(paths, sfntest.Project(files, func() string { return defaultPlansText(files) })...); len(paths) == 0 {
		return nil, errors.New("there is no plans/ folder here; name a plan, or write a first one with `cliplan init`")
	}
	return paths, nil
}

// defaultPlansText joins the HCL plans in plans/. What cannot be read is reported when it is loaded.
func defaultPlansText(files *lang.Files) string {
	var text strings.Builder
	paths, _ := (&project.Project{Files: files}).PlanFiles([]string{"plans"})
	for _, path := range paths {
		plan, _ := files.Text(path, limit.PlanFile)
		text.WriteString(plan)
	}
	return text.String()
}

// check loads and checks the plans at paths. If they have errors, it returns those.
func (c *caller) check(ctx context.Context, e *eval.Engine, p *planFlags, paths []string) (files []*project.File, err error) {
	err = limit.WatchLint(ctx, func(ctx context.Context) error {
		if files, err = c.project(p).Load(paths); err == nil {
			project.Check(ctx, e, files)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var diags hcl.Diagnostics
	for _, f := range files {
		diags = append(diags, f.Diags...)
	}
	if err := errorsOf(diags); err != nil {
		return files, err
	}
	var environ []string
	if e.Getenv != nil {
		environ = os.Environ()
	}
	return files, project.UnusedInput(e.Inputs, environ, files)
}

// inspect returns the plans at some paths, checked as by lint and narrowed by a filter.
func (c *caller) inspect(ctx context.Context, plans *planFlags, filter eval.Filter, args []string) ([]*eval.Program, error) {
	paths, err := c.planPaths(args)
	if err != nil {
		return nil, err
	}
	engine, err := c.inspector(plans, paths)
	if err != nil {
		return nil, err
	}
	files, err := c.check(ctx, engine(c.files), plans, paths)
	if err == nil {
		_, err = eval.Select(project.Programs(files), filter)
	}
	return project.Programs(files), err
}

// checkBlock checks a plan that a command has built, whose places are in source.
func (c *caller) checkBlock(ctx context.Context, e *eval.Engine, source *lang.Source, file *lang.Block) (*eval.Program, error) {
	plan, diags := c.loader().LoadBlock(source, file)
	program, more := e.Check(ctx, plan)
	return program, errorsOf(append(diags, more...))
}

// errorsOf returns the errors among diags, or nil. Warnings are left to lint.
func errorsOf(diags hcl.Diagnostics) error {
	if diags = slices.DeleteFunc(diags, func(d *hcl.Diagnostic) bool { return d.Severity != hcl.DiagError }); len(diags) > 0 {
		return diags
	}
	return nil
}
