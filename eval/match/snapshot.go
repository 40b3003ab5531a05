package match

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/fn"
	"cliplan/lang"
	"cliplan/lang/value"
)

type snapshotOptions struct {
	file  string
	masks []snapshotMask
}

type snapshotMask struct {
	pattern *regexp.Regexp
	text    string
}

func snapshotRules() []rule {
	return []rule{{
		name: "snapshot", applies: anyKind,
		params: []fn.Param{
			{Name: "path", Type: cty.DynamicPseudoType, Optional: true},
			{Name: "options", Type: cty.Map(cty.DynamicPseudoType), Optional: true},
		},
		doc: "The value equals a reviewed file, which `--update` writes: text as it is, anything else as indented JSON. CRLF is read as LF, the case's directory as `$ROOT`, and its home as `$ROOT/../home`. " +
			"With no path, or null, the file is under `snapshots/` beside the plan. The option `mask` maps regular expressions to the text that replaces their matches.",
		example: `snapshot("help.txt", { mask = { "[0-9]+ms" = "TIME" } })`,
		build:   buildSnapshot, test: testSnapshot,
	}}
}

func buildSnapshot(m *matcher, c *fn.Call) error {
	m.snapshot = &snapshotOptions{}
	for i, arg := range m.args {
		switch arg := arg.(type) {
		case value.Null, value.Unknown:
		case value.String:
			if arg == "" {
				return c.Errorf(i, "the path is empty; leave it out for the default place")
			}
			m.snapshot.file = lang.Resolve(c.Dir, string(arg))
		case *value.Object:
			if err := m.snapshot.read(arg); err != nil {
				return &fn.ArgError{Index: i, Err: err}
			}
		default:
			return c.Errorf(i, "the path is a string, got %s", value.Describe(arg))
		}
	}
	return nil
}

func (s *snapshotOptions) read(options *value.Object) error {
	for name, option := range options.All() {
		if name != "mask" {
			return fmt.Errorf("there is no option %q%s", name, lang.Suggest(name, []string{"mask"}))
		}
		masks, ok := option.(*value.Object)
		if !ok && !value.IsUnknown(option) {
			return fmt.Errorf("mask maps regular expressions to text, got %s", value.Describe(option))
		}
		for source, replacement := range masks.All() {
			pattern, err := regexp.Compile(source)
			if err != nil {
				return err
			}
			const varied = "Ab 1,\t\"é\"/"
			if pattern.MatchString("") || strings.TrimSpace(pattern.ReplaceAllString(varied, "")) == "" {
				return fmt.Errorf("the mask %q matches any text, or none at all, so the snapshot would check little or nothing", source)
			}
			text, ok := replacement.(value.String)
			if !ok && !value.IsUnknown(replacement) {
				return fmt.Errorf("the mask %q needs text to put in place of a match, got %s", source, value.Describe(replacement))
			}
			s.masks = append(s.masks, snapshotMask{pattern, string(text)})
		}
	}
	return nil
}

// withLF takes every CR off the end of a line, so that doing it twice changes nothing.
func withLF(text string) string {
	if !strings.Contains(text, "\r\n") {
		return text
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		if bare, ended := strings.CutSuffix(line, "\n"); ended {
			line = strings.TrimRight(bare, "\r") + "\n"
		}
		b.WriteString(line)
	}
	return b.String()
}

// render returns what the file should hold. Secrets are masked, so none is stored.
// Intact reports that nothing was replaced.
func (s *snapshotOptions) render(got value.Value, env *Env) (text string, intact bool) {
	plain, isText := got.(value.String)
	whole, spelt := string(plain), func(path string) string { return path }
	if !isText {
		whole, spelt = value.JSONFile(got), func(path string) string { return strings.Trim(value.JSON(value.String(path)), `"`) }
	}
	if text = withLF(env.Mask(whole)); env.Root != "" {
		text = strings.ReplaceAll(text, spelt(env.Root), "$ROOT")
		text = strings.ReplaceAll(text, spelt(filepath.Dir(env.Root)), "$ROOT/..")
	}
	for _, mask := range s.masks {
		text = mask.pattern.ReplaceAllLiteralString(text, mask.text)
	}
	return withLF(text), text == whole
}

func testSnapshot(j judge, m *matcher, got value.Value) outcome {
	if j.log == nil || j.log.env.Snapshots == nil {
		return j.fail(unfit, m, got, func(printer) string { return "snapshot() works only in expect" })
	}
	files := j.log.env.Snapshots
	id := Snapshot{File: m.snapshot.file, At: slices.Clone(j.path), JSON: got.Kind() != value.StringKind}
	text, intact := m.snapshot.render(got, &j.log.env)
	stored, name, err := files.Load(id)
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return j.fail(unfit, m, got, func(printer) string { return err.Error() })
	}
	stored = j.log.env.Mask(stored) // another tool may have stored a canary
	want, have := value.Value(value.String(withLF(stored))), value.Value(value.String(text))
	if id.JSON && !value.Equal(want, have) { // a formatter may have laid the file out anew
		a, err := value.ParseJSON(stored)
		b := got
		if err == nil && !intact {
			b, err = value.ParseJSON(text)
		}
		if err == nil {
			want, have = a, b
		}
	}
	if !missing && value.Equal(want, have) || files.Update(id, text) {
		return j.agree()
	}
	if missing {
		return j.failText(unfit, value.String(text), value.String(text), 0, func(printer) string {
			return "the snapshot " + name + " does not exist; run with --update to write it"
		})
	}
	j.loose, j.pinned = false, true
	return j.summarise(want, have, "differs from the snapshot "+name+"; if the change is right, run with --update")
}
