package starter

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// at places syntax that is only printed.
var at lang.Place

// contract adds a program with its first case, and returns the case.
func (s *Survey) contract(name string, command ...lang.Expr) *lang.Block {
	name = s.file.FreeLabel("cli", name)
	s.file.Add(at, "cli", name).Set("command", at.List(command...))
	contract := s.file.Add(at, "contract", name)
	contract.Comment = "Each case runs in a private folder, with no network. To add one from a real run:\ncliplan record -- COMMAND"
	contract.Set("cli", at.Ref("cli", name))
	help := contract.Add(at, "case", "help")
	help.Set("args", at.List(at.Quote("--help")))
	help.Add(at, "expect").Set("exit", at.Literal(value.Int(0)))
	return help
}

func (s *Survey) example() {
	first := s.contract("echo", at.Quote("echo"))
	s.file.Blocks[0].Comment = "Put your own program here, such as [\"../dist/notes\"]."
	first.Labels[0] = "hello"
	first.Set("args", at.List(at.Quote("hello")))
	first.Block("expect").Set("stdout", at.Quote("hello\n"))
	s.say("found no program, state machine or Workflow script here, so the plan is a small example")
}

// build adds the step that makes a program, and returns the reference to that program.
func (s *Survey) build(name, dir, program string, command ...lang.Expr) lang.Expr {
	b := s.file.Add(at, "exec", s.file.FreeLabel("exec", "build_"+name))
	b.Set("command", at.List(command...))
	b.Set("dir", at.Path(dir))
	b.Set("outputs", at.Object(at.Item("bin", at.Path(program))))
	return at.Ref("exec", b.Label(), "outputs", "bin")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// nodePrograms adds each bin of each package.json, except a CDK app's, which is no command.
func (s *Survey) nodePrograms() {
	for _, manifest := range s.paths {
		dir := filepath.Dir(manifest)
		if filepath.Base(manifest) != "package.json" || exists(filepath.Join(dir, "cdk.json")) {
			continue
		}
		source, err := s.Files.Read(manifest, limit.Data)
		if err != nil {
			continue
		}
		root, err := value.JSONOptions{RepeatedKeys: true}.ParseTree(source.Text)
		if err != nil {
			s.keep(hcl.Diagnostics{source.Diagnose(err)})
		}
		bin := root.Get("bin")
		if bin == nil {
			continue
		}
		builds := root.Get("scripts").Get("build") != nil
		if bin.AsString() != "" {
			s.nodeProgram(source, path.Base(cmp.Or(root.Get("name").AsString(), filepath.Base(dir))), bin, builds)
		}
		for _, named := range bin.Children {
			s.nodeProgram(source, cmp.Or(named.Key, "program"), named, builds)
		}
	}
}

func (s *Survey) nodeProgram(manifest *lang.Source, name string, bin *value.Node, builds bool) {
	dir := filepath.Dir(manifest.Path)
	file := lang.Resolve(dir, bin.AsString())
	content, err := s.Files.Bytes(file, limit.Data)
	if err != nil && !builds {
		s.keep(hcl.Diagnostics{lang.Errorf(manifest.Range(bin.Span), "file", "%v, and there is no build script to make it", err)})
		return
	}
	what := fmt.Sprintf("the program %s in %s", name, manifest.Name)
	if !s.wants(what) {
		return
	}
	command := []lang.Expr{at.Quote("node"), at.Path(file)}
	// A file that is among the project's own, and not in dist or the like, needs no build.
	if builds && !slices.Contains(s.paths, file) {
		command[1] = s.build(name, dir, file, at.Quote("npm"), at.Quote("run"), at.Quote("build"))
	}
	if first, _, _ := strings.Cut(string(content), "\n"); strings.HasPrefix(first, "#!") && !strings.HasSuffix(strings.TrimSpace(first), "node") {
		command = command[1:]
	}
	s.contract(name, command...)
	s.say("added %s", what)
}

// goPrograms adds each main package of a module, except samples and Lambda handlers.
func (s *Survey) goPrograms() {
	var mains, handlers []string
	for _, file := range s.paths {
		if filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			continue
		}
		text, _ := s.Files.Text(file, limit.Data)
		header, rest, _ := strings.Cut("\n"+text, "\npackage ")
		if clause, _, _ := strings.Cut(rest, "\n"); !strings.HasPrefix(strings.TrimSpace(clause)+" ", "main ") || strings.Contains(header, "//go:build ignore") {
			continue
		}
		mains = append(mains, filepath.Dir(file))
		if strings.Contains(rest, `"github.com/aws/aws-lambda-go/lambda"`) {
			handlers = append(handlers, filepath.Dir(file))
		}
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(mains))) {
		isSample := slices.ContainsFunc(strings.Split(s.Files.Name(dir), "/"), func(folder string) bool {
			return slices.Contains([]string{"example", "examples", "internal"}, folder) || strings.HasPrefix(folder, "_")
		})
		if !isSample && !slices.Contains(handlers, dir) && !exists(filepath.Join(dir, "cdk.json")) && inModule(dir) {
			s.goProgram(dir)
		}
	}
}

func inModule(dir string) bool {
	return exists(filepath.Join(dir, "go.mod")) || dir != filepath.Dir(dir) && inModule(filepath.Dir(dir))
}

func (s *Survey) goProgram(dir string) {
	name := filepath.Base(dir)
	what := fmt.Sprintf("the Go program %s in %s", name, s.Files.Name(dir))
	if !s.wants(what) {
		return
	}
	// The program gets a folder of cliplan's own, so that building it replaces nothing.
	program := s.Files.Abs(filepath.Join(".cliplan", "bin", s.file.FreeLabel("cli", name)))
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	s.contract(name, s.build(name, dir, program, at.Quote("go"), at.Quote("build"), at.Quote("-o"), at.Path(program)))
	s.say("added %s; it is built into .cliplan/, which belongs in .gitignore", what)
}
