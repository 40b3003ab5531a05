package generate

import (
	"context"
	"fmt"
	"strings"

	"cliplan/eval"
	"cliplan/eval/mask"
	"cliplan/lang"
	"cliplan/lang/value"
)

// New cases start from a plan's own data, as evaluated. This file keeps the
// values of its sensitive variables from being written out with that data.

// A secret is the text of a sensitive variable, and the reference that gives it.
type secret struct {
	text string
	ref  lang.Expr
}

// secretsOf returns those of a run's secrets that are the whole value of a variable.
func secretsOf(ctx context.Context, run Proof) []secret {
	var all []secret
	for _, s := range run.secrets {
		ref := lang.Place{}.Ref("var", strings.TrimPrefix(s.Label, "var."))
		if v, _ := run.Program.Eval(ctx, ref); v == value.String(s.Text) {
			all = append(all, secret{s.Text, ref})
		}
	}
	return all
}

// hide puts references in place of secrets in the settings of some blocks.
func hide(blocks []*lang.Block, secrets []secret) {
	for _, b := range blocks {
		for _, s := range b.Settings {
			for _, one := range secrets {
				s.Expr = one.hidden(s.Expr)
			}
		}
		hide(b.Blocks, secrets)
	}
}

func (s secret) hidden(e lang.Expr) lang.Expr {
	var parts []lang.Expr
	switch e := e.(type) {
	case *lang.Literal:
		return s.spelt(e)
	case *lang.Object:
		for i, item := range e.Items {
			e.Items[i].Value = s.hidden(item.Value)
		}
	case *lang.List:
		parts = e.Items
	case *lang.Call:
		parts = e.Args
	case *lang.Template:
		parts = e.Parts
	}
	for i, part := range parts {
		parts[i] = s.hidden(part)
	}
	return e
}

func (s secret) spelt(e *lang.Literal) lang.Expr {
	var parts []lang.Expr
	switch v := e.Value.(type) {
	case *value.Object:
		var items []lang.Item
		for key, member := range v.All() {
			items = append(items, e.Item(key, e.Literal(member)))
		}
		return s.hidden(e.Object(items...))
	case value.List:
		for _, item := range v {
			parts = append(parts, e.Literal(item))
		}
		return s.hidden(e.List(parts...))
	case value.String:
		if string(v) == s.text {
			return s.ref
		}
		for piece := range strings.SplitSeq(string(v), s.text) {
			parts = append(parts, s.ref, e.Quote(piece))
		}
		if len(parts) > 2 {
			return &lang.Template{Parts: parts[1:]}
		}
	}
	return e
}

// leak returns an error if a plan's new text gives away a secret that the old one did not.
func leak(secrets []eval.Secret, before, after string) error {
	for _, s := range secrets {
		var one mask.Masker
		if one.Add(s.Label, s.Text); one.Mask(before) == before && one.Mask(after) != after {
			return fmt.Errorf("the new cases would spell out the sensitive %s, so nothing was added; generate them with a made-up value for it, and then put references in its place", s.Label)
		}
	}
	return nil
}
