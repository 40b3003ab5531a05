package security

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/security/leak"
)

// NoLeak returns the kind that searches files for secrets. Its Handle is a *leak.Report.
func NoLeak() eval.Kind {
	finding := cty.Object(map[string]cty.Type{"rule": cty.String, "file": cty.String, "line": cty.Number})
	return eval.Kind{Check: checkNoLeak, Run: runNoLeak, Schema: lang.Schema{
		Name: "no_leak", Group: group, Timeout: 10 * time.Minute,
		Doc: "Searches files and their names for canaries, `sensitive` variables and text shaped like a credential, also in base64, hex, " +
			"percent, JSON and HTML escapes, UTF-16 and between colour codes. What it finds is never shown. A path that it cannot search leaves no verdict.",
		Example: `no_leak "artifacts" {
  root     = "../artifacts"
  paths    = ["logs", "**/*.json"]
  canaries = ["canary-7f3a9c1e"]

  rule "customer-id" { pattern = "CUST-[0-9]{8}" }
}`,
		Attrs: []lang.Attr{
			{Name: "root", Type: lang.Path, Doc: "The folder that paths and findings are relative to, such as a case's `root`. The default is the plan's folder."},
			{Name: "paths", Type: cty.List(cty.String), Default: value.List{value.String(".")}, Doc: "Files, folders and globs under the root. Each must match something."},
			{Name: "exclude", Type: cty.List(cty.String), Doc: "Files, folders and globs to leave out."},
			{Name: "canaries", Type: cty.List(cty.String), Secret: true, Doc: "Stand-ins for secrets, of 8 characters or more. The first is the rule `canary-1`."},
			{Name: "rules", Type: cty.List(cty.String), Default: value.Strings(leak.RuleNames()), Doc: "The built-in rules to apply."},
			{Name: "binary", Type: cty.String, Default: value.String("fail"), OneOf: []string{"fail", "scan"}, Doc: "What to do with a file that holds a NUL byte. `scan` searches its bytes and, if it is gzip, its content."},
		},
		Blocks: []lang.Schema{{
			Name: "rule", Label: "NAME", Doc: "A rule of your own.",
			Attrs: []lang.Attr{{Name: "pattern", Type: cty.String, Required: true, Doc: "A regular expression (RE2), tried on each line."}},
		}, {
			Name: "allow", Repeat: true, Doc: "Waives one exact text. Any other text in its place is a finding again.",
			Attrs: []lang.Attr{
				{Name: "sha256", Type: cty.String, Required: true, Doc: "The hash of the text that matched, as the failure shows it or as `sha256()` gives it."},
				{Name: "reason", Type: cty.String, Required: true, Doc: "Why the text is no leak."},
				{Name: "rule", Type: cty.String, Doc: "Only for this rule."},
				{Name: "file", Type: cty.String, Doc: "Only in this file, folder or glob."},
				{Name: "optional", Type: cty.Bool, Default: value.Bool(false), Doc: "Do not fail when it waives nothing."},
			},
		}},
		Result: []lang.Field{
			{Name: "findings", Type: cty.List(finding), Default: value.List{}, Doc: "Each has `rule`, `file` and `line`. Line 0 is the file's name, which is then spelt `[sensitive-path-HASH]`."},
			{Name: "files", Type: cty.List(cty.String), Doc: "The files and folders that were searched, sorted."},
			{Name: "bytes", Type: cty.Number, Doc: "The size of those files."},
		},
	}}
}

// leakPolicy reads a step's policy, and reports whether all of it is known.
func leakPolicy(b *eval.Block) (p leak.Policy, known bool) {
	p.Rules, p.Canaries, known = b.Strings("rules"), b.Strings("canaries"), b.Known("rules", "canaries")
	for _, rule := range b.Blocks("rule") {
		p.Patterns = append(p.Patterns, leak.Pattern{Name: rule.Label(), Regexp: rule.String("pattern")})
		known = known && rule.Has("pattern") && rule.Known("pattern")
	}
	for _, allow := range b.Blocks("allow") {
		p.Waivers = append(p.Waivers, leak.Waiver{SHA256: allow.String("sha256"), Rule: allow.String("rule"), File: allow.String("file")})
		known = known && allow.Has("sha256") && allow.Known("sha256", "rule", "file")
	}
	for _, secret := range b.Engine().Secrets() {
		p.Secrets = append(p.Secrets, leak.Secret{Name: secret.Label, Text: secret.Text})
	}
	return p, known
}

func checkNoLeak(b *eval.Block) (diags hcl.Diagnostics) {
	if policy, known := leakPolicy(b); known {
		if _, err := leak.New(policy); err != nil {
			diags = b.Errorf(blamed(policy), "leak-policy", "%v", err)
		}
	}
	if b.Known("paths") && len(b.Strings("paths")) == 0 {
		diags = append(diags, b.Errorf("paths", "nothing-checked", "paths is empty, so nothing would be searched")...)
	}
	for _, glob := range b.Strings("exclude") {
		if err := lang.CheckGlob(glob); err != nil {
			diags = append(diags, b.Errorf("exclude", "leak-policy", "%q: %v", glob, err)...)
		}
	}
	for _, allow := range b.Blocks("allow") {
		if allow.Has("reason") && allow.Known("reason") && strings.TrimSpace(allow.String("reason")) == "" {
			diags = append(diags, allow.Errorf("reason", "leak-policy", "reason is empty; say why this text is no leak")...)
		}
	}
	return diags
}

// blamed names the setting that makes a policy unsound, or is empty if a block does.
func blamed(p leak.Policy) string {
	if _, err := leak.New(leak.Policy{Rules: p.Rules}); err != nil && len(p.Rules) > 0 {
		return "rules"
	}
	if _, err := leak.New(leak.Policy{Canaries: p.Canaries}); err != nil && len(p.Canaries) > 0 {
		return "canaries"
	}
	return ""
}

func runNoLeak(ctx context.Context, b *eval.Block) (eval.Result, error) {
	policy, _ := leakPolicy(b)
	tree := leak.Tree{Root: cmp.Or(b.String("root"), b.Dir()), Paths: b.Strings("paths"), Exclude: b.Strings("exclude"), Binary: b.String("binary") == "scan"}
	if err := b.Err(); err != nil {
		return eval.Result{}, err
	}
	scanner, err := leak.New(policy)
	if err != nil {
		return eval.Result{}, b.Errorf(blamed(policy), "leak-policy", "%v", err)
	}
	for _, secret := range policy.Secrets {
		if utf8.RuneCountInString(secret.Text) < leak.ShortestCanary {
			b.Engine().Note(fmt.Sprintf("no_leak does not look for a text of the sensitive %s that is under %d characters long, since it would turn up by chance", secret.Name, leak.ShortestCanary))
		}
	}
	found, err := scanner.Files(ctx, tree)
	if err != nil {
		return eval.Result{}, eval.Broken(b.Failure("root", "%v", err))
	}
	result := eval.Result{Handle: found, Defaults: worded("findings")}
	result.Values = value.ObjectOf(
		value.M("findings", value.ListOf(found.Findings, func(f leak.Finding) value.Value {
			return value.ObjectOf(value.M("file", value.String(f.File)), value.M("rule", value.String(f.Rule)), value.M("line", value.Int(f.Line)))
		})),
		value.M("files", value.Strings(found.Paths)),
		value.M("bytes", value.Int(found.Bytes)),
	)
	if len(found.Findings) > 0 && !b.Expects("findings") {
		result.Failures = append(result.Failures, leaksFailure(found.Findings))
	}
	if len(found.Problems) > 0 {
		return result, unsearched(b, found.Problems)
	}
	for i, allow := range b.Blocks("allow") {
		if found.Waived[i] == 0 && !allow.Bool("optional") {
			result.Failures = append(result.Failures, allow.Failure("", "this allow block waives nothing; delete it, or set optional = true"))
		}
	}
	return result, nil
}

func leaksFailure(findings []leak.Finding) report.Failure {
	place := func(f leak.Finding) string {
		if f.Line == 0 {
			return "the name of " + f.File
		}
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	lines := make([]string, len(findings))
	for i, f := range findings {
		if lines[i] = place(f) + "  " + f.Rule; f.Encoding != "" {
			lines[i] += " (" + f.Encoding + ")"
		}
		if f.SHA256 != "" {
			lines[i] += "  sha256 " + f.SHA256
		}
	}
	failure := report.Failure{Message: fmt.Sprintf("%s found in %s", findings[0].Rule, place(findings[0])), Detail: table(lines)}
	if len(findings) > 1 {
		failure.Message = fmt.Sprintf("%d leaks, the first being %s in %s", len(findings), findings[0].Rule, place(findings[0]))
	}
	if slices.ContainsFunc(findings, func(f leak.Finding) bool { return f.SHA256 != "" }) {
		failure.Detail += "\n\nText that is no leak can be waived by an allow block with its sha256 and a reason."
	}
	return failure
}

func unsearched(b *eval.Block, problems []error) error {
	failure := b.Failure("paths", "%v", problems[0])
	failure.Detail = table(seq.Map(problems[1:], error.Error))
	return eval.Broken(failure)
}
