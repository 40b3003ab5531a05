package security

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/security/checkout"
	"cliplan/steps/security/scanner"
)

// An audit is one run of a scan step.
type audit struct {
	block *eval.Block
	tools []*tool
	repos []*repo
}

// A repo is a checkout with the commit that is to be scanned.
type repo struct {
	scanner.Target
	checkout *checkout.Checkout
	gaps     []string // what no export of it holds
}

// A Condition is something that must hold before a scan starts. A list of them
// is the Handle of a scan that got no further.
type Condition struct {
	Name   string
	Met    bool
	Detail string

	at hcl.Range
}

func condition(name string, at hcl.Range, detail string, err error) Condition {
	if err != nil {
		detail = err.Error()
	}
	return Condition{name, err == nil, detail, at}
}

// checkoutNames returns what ids call each checkout.
func checkoutNames(b *eval.Block) ([]string, hcl.Diagnostics) {
	dirs, names, setting := b.Strings("checkouts"), b.Strings("names"), "names"
	if names == nil {
		setting = "checkouts"
		for _, dir := range dirs {
			names = append(names, filepath.Base(dir))
		}
	}
	switch {
	case len(dirs) == 0:
		return nil, b.Errorf("checkouts", "nothing-checked", "checkouts is empty, so nothing would be scanned")
	case len(names) != len(dirs):
		return nil, b.Errorf("names", "scan", "there are %s for %s", phrase.Count(len(names), "name"), phrase.Count(len(dirs), "checkout"))
	}
	for i, name := range names {
		if !filepath.IsLocal(name) || name == "." || strings.ContainsAny(name, `/\`) {
			return nil, b.Errorf(setting, "scan", "%q cannot be the name of a checkout, as it cannot be that of a folder", name)
		}
		if slices.Contains(names[:i], name) {
			return nil, b.Errorf(setting, "scan", "two checkouts are called %q, so their findings would be mixed up; their names must be distinct", name)
		}
	}
	for name := range b.Object("commits").All() {
		if !slices.Contains(names, name) {
			return nil, b.Errorf("commits", "scan", "no checkout is called %q%s", name, lang.Suggest(name, names))
		}
	}
	return names, nil
}

// prepare checks the tools and settles the commits, all at once.
func (a *audit) prepare(ctx context.Context, names []string) []Condition {
	conditions := make([]Condition, len(a.tools)+len(names))
	var all sync.WaitGroup
	for i, t := range a.tools {
		all.Go(func() {
			err := t.ready(ctx, time.Now())
			conditions[i] = condition(t.program, t.block.Range(""), cmp.Or(t.version, "found"), err)
		})
	}
	for i, dir := range a.block.Strings("checkouts") {
		r := &repo{Target: scanner.Target{Name: names[i], Checkout: dir}}
		a.repos = append(a.repos, r)
		all.Go(func() {
			err := a.settle(ctx, r)
			conditions[len(a.tools)+i] = condition(r.Name, a.block.Range("checkouts", value.Index(i)), r.Slug+" at "+r.Commit, err)
		})
	}
	all.Wait()
	return conditions
}

func (a *audit) settle(ctx context.Context, r *repo) (err error) {
	b := a.block
	if r.checkout, err = checkout.Open(ctx, r.Checkout); err != nil {
		return err
	}
	ref := b.String("ref")
	branch, remote := strings.CutPrefix(ref, "origin/")
	r.Slug, r.Branch = cmp.Or(r.checkout.Slug, r.Name), branch
	if r.checkout.Slug == "" && (remote || a.codeQL() != nil) {
		return fmt.Errorf("%s has no remote called origin", r.Checkout)
	}
	if i := slices.IndexFunc(a.tools, func(t *tool) bool { return t.History }); i >= 0 && r.checkout.Shallow {
		return fmt.Errorf("%s is a shallow clone, so %s would miss its earlier commits; run `git fetch --unshallow` there", r.Checkout, a.tools[i].Name)
	}
	if commit, ok := b.Object("commits").Get(r.Name).(value.String); ok {
		ref = string(commit)
	} else if remote && b.Bool("fetch") {
		if !b.Bool("preflight") {
			err = r.checkout.Fetch(ctx, branch)
		} else if r.Commit, err = r.checkout.Commit(ctx, ref); err != nil { // it is yet to be fetched
			r.Commit, err = ref, r.checkout.Offers(ctx, branch)
		}
		if err != nil {
			return fmt.Errorf("%s: %s", r.Name, shown(b, err.Error()))
		} else if b.Bool("preflight") {
			return nil
		}
	}
	if r.Commit, err = r.checkout.Commit(ctx, ref); err != nil {
		return err
	}
	if r.gaps, err = r.checkout.Unexported(ctx, r.Commit); err != nil || ref != "HEAD" {
		return err
	}
	changes, err := r.checkout.Changes(ctx, runFolders(b)...)
	if changes > 0 {
		b.Engine().Note(fmt.Sprintf("%s scans the last commit of %s, without its %s", b.Address(), r.Name, phrase.Count(changes, "uncommitted change")))
	}
	return err
}

func (a *audit) codeQL() *tool {
	if i := slices.IndexFunc(a.tools, func(t *tool) bool { return t.Name == "codeql" }); i >= 0 {
		return a.tools[i]
	}
	return nil
}
