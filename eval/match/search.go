package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/fn"
	"cliplan/lang/value"
)

func searchRules() []rule {
	return []rule{{
		name: "containing", params: expectations("parts"), applies: texts | lists, searches: true,
		doc:     "Text has each of these substrings, or a list has a matching element for each.",
		example: `containing("usage:", "--help")`,
		build:   buildParts(cannotFail), test: testContaining, fits: fitsParts,
	}, {
		name: "lacking", params: expectations("parts"), applies: texts | lists, searches: true,
		doc:     "None of these occurs in the text, or inside any string of a list. Keys count as strings. A part that is neither a string nor a matching() matches no element of the list.",
		example: `lacking("panic", matching("(?i)traceback"))`,
		build:   buildParts(cannotPass), test: testLacking, fits: fitsParts,
	}, {
		name: "matching", params: []fn.Param{{Name: "regex", Type: cty.String}}, applies: texts,
		doc:     "An RE2 regular expression finds a match in the text. Without (?m), ^ and $ stand for the ends of the whole text, final newline included.",
		example: `matching("^v[0-9]+")`,
		build:   buildMatching, test: testMatching,
	}}
}

func buildParts(refuse func(*fn.Call, int, string) error) func(*matcher, *fn.Call) error {
	return func(m *matcher, c *fn.Call) error {
		for i, part := range m.args {
			if s, ok := part.(value.String); ok && s == "" {
				return refuse(c, i, "all text has the empty string in it")
			}
			if isAbsent(part) {
				return c.Errorf(i, "absent() is for keys and files, and matches no element")
			}
		}
		return nil
	}
}

func fitsParts(m *matcher, t cty.Type) error {
	for _, part := range m.args {
		var err error
		switch {
		case t != cty.String:
			if m.rule.name == "containing" || part.Kind() != value.StringKind {
				err = CanMatch(part, elementType(t))
			}
		case acceptsAll(part):
			err = fmt.Errorf("%s() looks for strings in text, and %s is in any", m.rule.name, value.Describe(part))
		case part.Kind() == value.ListKind:
			err = errors.New("text holds no lists; " + spreadHint(m))
		case part.Kind() == value.MatcherKind || value.IsUnknown(part):
			err = CanMatch(part, t)
		case part.Kind() != value.StringKind:
			err = fmt.Errorf("%s() looks for strings in text, but was given %s", m.rule.name, value.Describe(part))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inText reports whether text has part: a substring, a choice of parts, or a matcher of the whole text.
func (j judge) inText(part value.Value, text value.String) outcome {
	switch part := part.(type) {
	case *matcher:
		if part.rule.name != "one_of" {
			return j.quiet().match(part, text)
		}
		worst := no
		for _, choice := range part.args {
			o := j.inText(choice, text)
			if o == yes {
				return yes
			}
			worst = max(worst, o)
		}
		return worst
	case value.String:
		if strings.Contains(string(text), string(part)) {
			return yes
		}
		return no
	}
	return unfit
}

func testContaining(j judge, m *matcher, got value.Value) outcome {
	if list, ok := got.(value.List); ok {
		return j.listContains(m, list)
	}
	worst := yes
	for i := 0; i < len(m.args) && !j.settled(worst); i++ {
		part, at := m.args[i], j.arg(i)
		if o := j.inText(part, got.(value.String)); o != yes {
			worst = max(worst, at.failText(o, m, got.(value.String), 0, func(p printer) string {
				return p.expected(part) + " is not in " + p.describe(got) + p.nearMiss(part, got.(value.String))
			}))
		}
	}
	return worst
}

func (j judge) listContains(m *matcher, list value.List) outcome {
	var likely []*pool
	if len(m.args) > worthIndexing {
		likely = pools(m.args, list)
	}
	worst := yes
	for i := 0; i < len(m.args) && !j.settled(worst); i++ {
		part := m.args[i]
		if likely != nil && slices.ContainsFunc(likely[i].items, func(g int) bool { return j.quiet().match(part, list[g]) == yes }) {
			continue
		}
		o := no
		if likely == nil || j.thorough { // only a whole search tells no from unfit
			_, o = j.find(part, list)
		}
		if o != yes {
			worst = max(worst, j.arg(i).noElement(o, m, part, list))
		}
	}
	return worst
}

// nearMiss says what keeps a part from being found, if it is a small thing.
func (p printer) nearMiss(part value.Value, got value.String) string {
	s, ok := part.(value.String)
	switch text := string(got); {
	case part.Kind() == value.MatcherKind || p.private:
	case !ok:
		return "; text holds only strings"
	case strings.Contains(strings.ToLower(text), strings.ToLower(string(s))):
		return "; it is there in another letter case"
	case strings.Contains(strings.ReplaceAll(text, "\r\n", "\n"), string(s)):
		return `; it is there with \r\n for \n`
	}
	return ""
}
