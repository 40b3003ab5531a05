package manual

import (
	"fmt"
	"slices"
	"strings"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

func code(text string) string { return "`" + text + "`" }

// Kind returns the page of one kind of step, from its own schema.
func Kind(s *lang.Schema) *Page {
	p := &Page{Name: s.Name}
	p.Heading(1, code(s.Name+` "NAME"`))
	p.Say(s.Doc)
	p.Code("hcl", s.Example)
	also := "It also takes `expect`, `assert`, and what every step does, such as `for_each` and `timeout`: see `cliplan help plans`."
	if s.Group != "" {
		also += " Its group is " + code(s.Group) + "."
	}
	if s.Timeout > 0 {
		also += fmt.Sprintf(" Its timeout is %v.", s.Timeout)
	}
	p.Say(also)
	said := &seen{}
	for level := s; level != nil; level = level.Child {
		if level != s {
			p.Heading(2, code(level.Name+` "NAME"`))
			p.Say(level.Doc)
		}
		if level.Child != nil && level.Order != lang.Parallel {
			p.Say(fmt.Sprintf("Its `%s` blocks go in order. One that fails skips the rest, unless `keep_going = true`.", level.Child.Name))
		}
		p.parts(level, said)
	}
	return p
}

// seen holds what a page has described, so that a case does not repeat its step.
type seen struct{ keys []string }

// fresh returns the rows that are new, and says on the page which were not.
func (s *seen) fresh(p *Page, what string, rows [][]string) [][]string {
	var repeated []string
	rows = slices.DeleteFunc(rows, func(row []string) bool {
		key := what + strings.Join(row, "|")
		if slices.Contains(s.keys, key) {
			repeated = append(repeated, row[0])
			return true
		}
		s.keys = append(s.keys, key)
		return false
	})
	if len(repeated) > 0 {
		p.Say(what + " as above: " + strings.Join(repeated, ", ") + ".")
	}
	return rows
}

func (p *Page) parts(s *lang.Schema, said *seen) {
	table := func(what string, header []string, rows [][]string) {
		if rows = said.fresh(p, what, rows); len(rows) > 0 {
			p.Say(what + ":")
			p.Table(header, rows)
		}
	}
	table("Settings", settingsHeader, settingRows(s.Attrs))
	table("Names in scope", []string{"Name", "Type", "Meaning"}, fieldRows(s.Provides))
	table("Result fields", []string{"Field", "Type", "Meaning"}, fieldRows(s.Result))
	inner := slices.Concat(s.Blocks, s.Views)
	rows := seq.Map(inner, func(block lang.Schema) []string { return []string{code(block.Name), block.Doc} })
	for _, row := range said.fresh(p, "Blocks", rows) {
		i := slices.IndexFunc(inner, func(block lang.Schema) bool { return code(block.Name) == row[0] })
		title := code(inner[i].Header())
		if i >= len(s.Blocks) {
			title += " in `expect`"
		}
		p.block(3, title, &inner[i])
	}
}

func (p *Page) block(level int, title string, s *lang.Schema) {
	p.Heading(level, title)
	p.Say(s.Doc)
	p.Code("hcl", s.Example)
	p.parts(s, &seen{})
}

var settingsHeader = []string{"Setting", "Type", "Meaning"}

func settingRows(attrs []lang.Attr) [][]string {
	var rows [][]string
	for _, a := range attrs {
		facts := []string{lang.TypeString(a.Type)}
		if a.OneOf != nil {
			facts[0] = `"` + strings.Join(a.OneOf, `" or "`) + `"`
		}
		if a.Required {
			facts = append(facts, "required")
		}
		if a.Default != nil {
			facts = append(facts, "default "+code(value.JSON(a.Default)))
		}
		if a.Inherit != lang.Own {
			facts = append(facts, map[lang.Inherit]string{lang.Replace: "inherited", lang.Combine: "adds to the outer block's"}[a.Inherit])
		}
		rows = append(rows, []string{code(a.Name), strings.Join(facts, ", "), a.Doc})
	}
	return rows
}

func fieldRows(fields []lang.Field) [][]string {
	var rows [][]string
	for _, f := range fields {
		facts := lang.TypeString(f.Type)
		if f.Default != nil {
			facts += ", expected to be " + code(value.Preview(f.Default, 60))
		}
		rows = append(rows, []string{code(f.Name), facts, f.Doc})
	}
	return rows
}

// Language returns the page of what every plan and every step has.
func Language(grammar *lang.Schema) *Page {
	p := &Page{Name: "plans"}
	p.Heading(1, "Plans")
	p.Say("A plan is a file of steps, each written `KIND \"NAME\" { ... }`, and of what follows here.")
	p.Table(settingsHeader, settingRows(grammar.Attrs))
	for _, name := range []string{"variable", "locals"} {
		p.block(2, code(grammar.Inner(name).Header()), grammar.Inner(name))
	}
	p.Heading(2, "Every step, case and run")
	p.Table(settingsHeader, settingRows(lang.SharedAttrs()))
	p.Heading(3, "`expect`")
	p.Say("Each setting names a result field, and gives a value that it must equal or a matcher. It is the default for the blocks inside.")
	p.block(3, "`assert`", new(lang.Assert()))
	return p
}

// Blocks returns a page for the first block of a name in each kind that has one.
func Blocks(grammar *lang.Schema, name string) []*Page {
	var pages []*Page
	var search func(s *lang.Schema, kind string)
	search = func(s *lang.Schema, kind string) {
		if s.Name == name {
			p, own := &Page{}, *s
			own.Blocks = nil
			p.block(1, code(s.Header()), &own)
			if !slices.ContainsFunc(pages, func(other *Page) bool { return other.Name == kind || slices.Equal(other.text[1:], p.text[1:]) }) {
				if p.Name = kind; kind != name && name != "assert" {
					p.text[0] += ", in " + kind
				}
				pages = append(pages, p)
			}
			return
		}
		for i := range s.Blocks {
			search(&s.Blocks[i], kind)
		}
		if s.Child != nil {
			search(s.Child, kind)
		}
	}
	for i := range grammar.Blocks {
		search(&grammar.Blocks[i], grammar.Blocks[i].Name)
	}
	return pages
}
