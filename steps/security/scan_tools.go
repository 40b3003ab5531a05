package security

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/fn"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/proc"
	"cliplan/steps/security/scanner"
)

func toolAttrs(own ...lang.Attr) []lang.Attr {
	return append(own,
		lang.Attr{Name: "version", Type: cty.String, Doc: "The version that the program must report, or nothing is scanned."},
		lang.Attr{Name: "released", Type: cty.String, Doc: "The day on which that version came out, as `2026-09-14`. It must be 14 days past, so that a poisoned release has had time to be noticed."},
		envAttr(),
	)
}

func scannerSchema() lang.Schema {
	return lang.Schema{
		Name: "scanner", Label: "NAME", Doc: "A built-in scanner: `" + strings.Join(scanner.Names(), "`, `") + "`.",
		Attrs: toolAttrs(
			lang.Attr{Name: "command", Type: lang.Command, Doc: "The program, if it is not on PATH under its usual name."},
			lang.Attr{Name: "args", Type: lang.Command, Doc: "More arguments. For semgrep they replace the standard `--config` packs."},
		),
	}
}

func analyzerSchema() lang.Schema {
	return lang.Schema{
		Name: "analyzer", Label: "NAME", Doc: "Any other program that prints SARIF, or JSON for `mapping`. It runs in an export of its own.",
		Attrs: toolAttrs(
			lang.Attr{Name: "command", Type: lang.Command, Required: true, Doc: "The program and its arguments."},
			lang.Attr{Name: "mapping", Type: cty.String, Doc: "A jq query that turns each JSON value printed into objects with `rule`, and any of `message`, `severity`, `file`, `line` and `id`. Without it, the output is SARIF."},
			lang.Attr{Name: "output", Type: cty.String, Doc: "A file that the program writes in the export, to read in place of its stdout."},
			lang.Attr{Name: "exits", Type: cty.List(lang.Count), Default: value.List{value.Int(0), value.Int(1)}, Doc: "The exit codes that come with a result. Any but 0 must come with a finding."},
		),
	}
}

// A tool is a scanner as one step has set it up.
type tool struct {
	scanner.Tool
	block    *eval.Block // that names it, or the step for one of the standard audit
	program  string      // its name in SCOPE.md
	named    bool
	env      proc.Env
	output   string
	released time.Time
	version  string // that it reports
	versions []string
}

const toolRule = "scan-tool"

// declaredTools reads a step's scanners and analyzers. It passes over what is unknown.
func declaredTools(ctx context.Context, b *eval.Block) (tools []*tool, diags hcl.Diagnostics) {
	for _, block := range slices.Concat(b.Blocks("scanner"), b.Blocks("analyzer")) {
		t := &tool{block: block, named: true, env: environment(block)}
		if block.Type() == "scanner" {
			diags = append(diags, t.builtIn()...)
		} else {
			diags = append(diags, t.analyzer(ctx)...)
		}
		t.Pin = strings.TrimPrefix(block.String("version"), "v")
		if day := block.String("released"); day != "" {
			var err error
			if t.released, err = time.Parse(time.DateOnly, day); err != nil || !block.Has("version") {
				diags = append(diags, block.Errorf("released", toolRule, "released must be a day such as 2026-09-14, beside a version")...)
			}
		}
		tools = append(tools, t)
	}
	if len(tools) == 0 {
		for _, name := range scanner.Standard() {
			standard, _ := scanner.Lookup(name)
			tools = append(tools, &tool{Tool: standard, block: b, program: standard.Command[0], env: environment(b), versions: standard.VersionArgs()})
		}
	}
	return tools, diags
}

func (t *tool) builtIn() hcl.Diagnostics {
	b, ok := t.block, false
	if t.Tool, ok = scanner.Lookup(b.Label()); !ok {
		return b.Errorf("", toolRule, "there is no scanner %q%s (declare any other with an analyzer block)", b.Label(), lang.Suggest(b.Label(), scanner.Names()))
	}
	t.program = t.Command[0]
	if command := b.Strings("command"); len(command) > 0 {
		t.Command = command
	}
	if b.Has("args") {
		t.Options = b.Strings("args")
	}
	t.versions = t.VersionArgs()
	return nil
}

func (t *tool) analyzer(ctx context.Context) (diags hcl.Diagnostics) {
	b, name := t.block, t.block.Label()
	if _, taken := scanner.Lookup(name); taken || !value.IsIdentifier(name) {
		diags = b.Errorf("", toolRule, "an analyzer needs a name of letters, digits, _ and - that no built-in scanner has")
	}
	t.Tool, t.program, t.output = scanner.SARIF(name), name, b.String("output")
	if query := b.String("mapping"); query != "" {
		if _, err := jq(ctx, &fn.Host{Checking: true}, value.Any, query); err != nil {
			diags = append(diags, b.Errorf("mapping", toolRule, "%v", err)...)
		}
		host := &fn.Host{}
		t.Tool = scanner.Mapped(name, func(printed value.Value) (value.List, error) { return jq(ctx, host, printed, query) })
	}
	if t.output != "" && !filepath.IsLocal(t.output) {
		diags = append(diags, b.Errorf("output", toolRule, "output must be a path inside the export")...)
	}
	t.Command, t.Exits = b.Strings("command"), nil
	for _, v := range value.AsList(b.Value("exits")) {
		number, _ := v.(value.Number)
		code, _ := number.Int()
		t.Exits = append(t.Exits, int(code))
	}
	switch {
	case len(t.Command) == 0 && b.Has("command") && b.Known("command"):
		diags = append(diags, b.Errorf("command", toolRule, "the command is empty")...)
	case len(t.Command) > 0 && b.Has("version"): // unasked, an unknown program is not given a flag that it may not have
		t.versions = []string{t.Command[0], "--version"}
	}
	return diags
}

// jq is the plan function jq_all, with its limits.
func jq(ctx context.Context, host *fn.Host, input value.Value, query string) (value.List, error) {
	library := fn.Library()
	f := &library[slices.IndexFunc(library, func(f fn.Function) bool { return f.Name == "jq_all" })]
	results, err := f.Call(&fn.Call{Context: ctx, Host: host, Args: []value.Value{input, value.String(query)}})
	if err != nil {
		return nil, fmt.Errorf("the mapping failed: %s", strings.TrimPrefix(err.Error(), "jq_all(): "))
	}
	list, _ := results.(value.List)
	return list, nil
}

// ready checks that the tool can be started and is the version that was pinned.
func (t *tool) ready(ctx context.Context, now time.Time) (err error) {
	const youngest = 14 * 24 * time.Hour
	if now.Sub(t.released) < youngest {
		return fmt.Errorf("%s %s came out on %s; a pin must be at least 14 days old", t.program, t.Pin, t.released.Format(time.DateOnly))
	}
	if _, err := proc.LookPath(t.Command[0], t.block.Dir(), t.env); err != nil || t.versions == nil {
		return err
	}
	t.version, err = pinned(ctx, t.block.Dir(), t.env, t.versions, t.program, t.Pin)
	return err
}

// pinned returns the version that a program reports, which must be pin unless that
// is empty. Its output is never quoted: Socket's banner shows part of a token.
func pinned(ctx context.Context, dir string, env proc.Env, args []string, program, pin string) (string, error) {
	ctx, cancel := eval.Within(ctx, time.Minute)
	defer cancel()
	end, err := execute(ctx, dir, env, args)
	if err != nil {
		return "", fmt.Errorf("%s cannot be asked for its version: %w", program, err)
	}
	// Only the first counts, since some go on to name their libraries, or a newer release.
	version := cmp.Or(append(scanner.Versions(end.Stdout), scanner.Versions(end.Stderr)...)...)
	switch {
	case pin == "" || version == pin && end.Exit == 0:
		return version, nil
	case end.Exit != 0:
		return "", fmt.Errorf("%s is pinned to %s, but exits with %d when asked for its version", program, pin, end.Exit)
	}
	return "", fmt.Errorf("%s is pinned to %s, but the one found reports %s", program, pin, cmp.Or(version, "no version number"))
}
