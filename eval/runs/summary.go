package runs

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// Classes returns the names of a comparison's lists, as its JSON has them.
func Classes() []string { return []string{"new", "fixed", "cameBack", "unchanged"} }

// Class returns the list of that name.
func (c *Comparison) Class(name string) []*Observation {
	return [...][]*Observation{c.New, c.Fixed, c.CameBack, c.Unchanged}[slices.Index(Classes(), name)]
}

// Value returns the ids of each class, and what else there is to tell.
func (c *Comparison) Value() value.Value {
	o := value.NewObject(6)
	for _, name := range Classes() {
		o.Set(name, value.Strings(idsOf(c.Class(name))))
	}
	if len(c.Unchecked) > 0 {
		o.Set("unchecked", value.Strings(idsOf(c.Unchecked)))
	}
	var figures value.List
	for _, f := range c.Figures {
		figures = append(figures, value.ObjectOf(
			value.M("id", value.String(f.Address)), value.M("name", value.String(f.Name)), value.M("before", f.Before), value.M("after", f.After)))
	}
	if figures != nil {
		o.Set("figures", figures)
	}
	return o
}

// String counts the findings of each class.
func (c *Comparison) String() string {
	return fmt.Sprintf("%d new, %d came back, %d fixed, %d unchanged", len(Whole(c.New)), len(Whole(c.CameBack)), len(Whole(c.Fixed)), len(Whole(c.Unchanged)))
}

// Whole returns one observation for each finding, leaving out the further ids that some have.
func Whole(observations []*Observation) []*Observation {
	return seq.Filter(observations, func(o *Observation) bool { return o.PartOf == "" })
}

// WriteText lists what changed, for a reader.
func (c *Comparison) WriteText(w io.Writer) error {
	var out strings.Builder
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&out, "%s:\n  %s\n\n", title, strings.Join(lines, "\n  "))
		}
	}
	section("new", Lines(Whole(c.New)))
	section("came back", Lines(Whole(c.CameBack)))
	section("fixed", Lines(Whole(c.Fixed)))
	section("skipped in the later run", Lines(c.Unchecked))
	var figures []string
	for _, f := range c.Figures {
		if !value.Equal(f.Before, f.After) {
			figures = append(figures, fmt.Sprintf("%s  %s  %s -> %s", f.Address, f.Name, value.Preview(f.Before, 40), value.Preview(f.After, 40)))
		}
	}
	section("figures", figures)
	_, err := fmt.Fprintln(w, value.Printable(out.String())+c.String())
	return err
}

// Holds reports whether one of the classes has an observation as grave as least.
func (c *Comparison) Holds(classes []string, least Severity) bool {
	return slices.ContainsFunc(classes, func(name string) bool {
		return slices.ContainsFunc(c.Class(name), func(o *Observation) bool { return o.Severity.AtLeast(least) })
	})
}
