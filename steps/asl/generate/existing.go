package generate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/steps/asl/machine"
)

// Extend adds to a plan the cases that its machines lack.
func (j Job) Extend(ctx context.Context, path string) error { return j.extend(ctx, path, nil) }

func (j Job) hasPlan(path string) bool {
	_, err := os.Stat(j.Loader.Files.Abs(path))
	return err == nil && lang.IsPlanName(path)
}

// extend is Extend for some machines, or with nil for all.
func (j Job) extend(ctx context.Context, path string, subjects []subject) error {
	files, prover := j.Loader.Files, j.prover(path)
	content, err := files.Bytes(path, limit.PlanFile)
	if err != nil {
		return err
	}
	before := lang.Text(content)
	text, extensions, err := prover.extend(ctx, before, func(m *machine.Machine) bool {
		return subjects == nil || slices.ContainsFunc(subjects, func(s subject) bool { return sameDefinition(s.compiled.Machine, m) })
	})
	if diags, ok := errors.AsType[hcl.Diagnostics](err); ok {
		j.Warn(diags)
		err = errors.New("it has mistakes")
	} else if err != nil && !errors.Is(err, errNoStep) {
		return err
	}
	if err != nil && subjects != nil {
		err = fmt.Errorf("%w; give --force to replace it", err)
	}
	if err != nil {
		return fmt.Errorf("%s is there already, and cases cannot be added because %w", files.Name(path), err)
	}
	for _, e := range extensions {
		j.tell(e)
	}
	for i := 0; j.Drafter != nil && i < len(extensions); i++ {
		if text, err = j.Drafter(prover, extensions[i].Machine).Append(ctx, text, extensions[i]); err != nil {
			return err
		}
	}
	if text == before {
		return nil
	}
	if err := leak(extensions[0].secrets, before, text); err != nil {
		return err
	}
	// A build or a model can take minutes, in which the author goes on working.
	if now, err := os.ReadFile(files.Abs(path)); err != nil || !bytes.Equal(now, content) {
		return fmt.Errorf("%s was changed while its cases were worked out, so nothing was added; try again", files.Name(path))
	}
	if err := j.Save(path, lang.EncodeLike(content, text), true); err != nil {
		return err
	}
	j.Say("added to %s; the new expectations describe what the machine does today: review them", files.Name(path))
	return nil
}

func (j Job) tell(e Extension) {
	if e.Cases == 0 {
		j.Say("%s: nothing to add; its cases reach %s", e.Address, e.Summary())
	} else {
		j.Say("%s: with %d more, its cases reach %s", e.Address, e.Cases, e.Summary())
	}
	if e.Print(j.Findings); e.Failing > 0 {
		j.Say("%s: %d of the cases that were there do not pass", e.Address, e.Failing)
	}
}

func sameDefinition(a, b *machine.Machine) bool {
	return a.Source.Name == b.Source.Name && a.Tree.Span == b.Tree.Span
}
