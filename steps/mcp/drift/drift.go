// Package drift explains how what an MCP server offers has changed: which tool,
// prompt or resource, which field, and whether callers written for the old
// offer still work. It only explains. Whether two offers are equal is decided
// elsewhere, and it knows neither plans nor servers.
package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

// An Effect says what a change means for existing callers.
type Effect uint8

// The effects, from the worst.
const (
	Breaking Effect = iota
	Review          // calls stay valid but may act otherwise, or the rules here cannot tell
	Compatible
)

func (e Effect) String() string { return [...]string{"breaking", "review", "compatible"}[e] }

// A Change is one difference between two offers.
type Change struct {
	Effect  Effect
	Subject string // such as `tool "search"`
	Text    string // such as `argument limit is now required`
}

// A Listing is one of the lists that a server offers.
type Listing struct {
	Noun string // of one entry: "tool"
	Key  string // the member that tells entries apart: "name"
}

// Compare returns the changes from one list to another, the worst first.
func (l Listing) Compare(before, after value.List) []Change {
	var c changes
	old, fresh := byKey(before, l.Key), byKey(after, l.Key)
	for _, name := range union(old, fresh) {
		c.subject = fmt.Sprintf("%s %q", l.Noun, name)
		was, is := value.AsObject(old.Get(name)), value.AsObject(fresh.Get(name))
		switch {
		case is == nil:
			c.add(Breaking, "was removed%s", l.renamed(was, old, fresh))
		case was == nil:
			c.add(Compatible, "was added")
		default:
			c.entry(was, is)
		}
	}
	slices.SortStableFunc(c.found, func(a, b Change) int { return cmp.Compare(a.Effect, b.Effect) })
	return c.found
}

// renamed points to a new entry that differs from a removed one only in its name.
func (l Listing) renamed(was, old, fresh *value.Object) string {
	const mostCompared = 200
	if was.Len() < 2 || fresh.Len() > mostCompared {
		return ""
	}
	for name, is := range fresh.All() {
		if old.Get(name) == nil && value.Equal(was.With(l.Key, value.String(name)), is) {
			return fmt.Sprintf(" (renamed to %q?)", name)
		}
	}
	return ""
}

// Summary counts changes by effect: "2 breaking changes, 1 compatible".
func Summary(found []Change) string {
	var counts [Compatible + 1]int
	for _, change := range found {
		counts[change.Effect]++
	}
	parts := []string{fmt.Sprintf("%d breaking changes", counts[Breaking])}
	switch counts[Breaking] {
	case 0:
		parts[0] = "no breaking change"
	case 1:
		parts[0] = "1 breaking change"
	}
	if n := counts[Review]; n > 0 {
		parts = append(parts, fmt.Sprintf("%d to review", n))
	}
	if n := counts[Compatible]; n > 0 {
		parts = append(parts, fmt.Sprintf("%d compatible", n))
	}
	return strings.Join(parts, ", ")
}

// Table returns a line for each change.
func Table(found []Change) string {
	var lines []string
	for _, change := range found {
		lines = append(lines, value.Printable(fmt.Sprintf("%-10s  %s: %s", change.Effect, change.Subject, change.Text)))
	}
	return phrase.First(lines, 50, "\n")
}

type changes struct {
	subject string
	found   []Change
}

func (c *changes) add(effect Effect, format string, args ...any) {
	c.found = append(c.found, Change{effect, c.subject, fmt.Sprintf(format, args...)})
}

func (c *changes) entry(was, is *value.Object) {
	for key, d := range differences(was, is) {
		switch {
		case key == "inputSchema":
			walk{c, input}.schema("", d)
		case key == "outputSchema" && d.is == nil:
			c.add(Breaking, "no longer promises a structured result")
		case key == "outputSchema" && d.was == nil:
			c.add(Compatible, "now promises a structured result")
		case key == "outputSchema":
			walk{c, output}.schema("", d)
		case key == "arguments":
			walk{c, input}.schema("", difference{argumentSchema(d.was), argumentSchema(d.is)})
		case key == "annotations":
			for name, d := range differences(value.AsObject(d.was), value.AsObject(d.is)) {
				c.add(Review, "annotation %s %s", name, d)
			}
		case key == "mimeType" && d.was != nil:
			c.add(Breaking, "%s %s", key, d)
		case slices.Contains([]string{"name", "title", "description", "icons", "size", "mimeType"}, key):
			c.add(Compatible, "%s %s", key, d)
		default:
			c.add(Review, "%s %s", key, d)
		}
	}
}

// argumentSchema spells a prompt's list of arguments as the schema that a tool would have.
func argumentSchema(arguments value.Value) value.Value {
	properties, required := value.NewObject(0), value.List{}
	for name, argument := range byKey(value.AsList(arguments), "name").All() {
		rest := value.AsObject(argument).Clone()
		if rest.Get("required") == value.Bool(true) {
			required = append(required, value.String(name))
		}
		rest.Delete("required")
		properties.Set(name, rest)
	}
	return value.ObjectOf(value.M("properties", properties), value.M("required", required))
}
