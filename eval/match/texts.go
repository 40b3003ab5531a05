package match

import "cliplan/lang/value"

// Texts visits the strings that want compares a list's elements with, at any depth
// of lists and matchers. Unwanted is set for one that must not occur, where a
// misspelling would go unnoticed. Searched is set for one that may be only a part of a text.
func Texts(want value.Value, visit func(text string, unwanted, searched bool)) {
	eachText(want, false, false, visit)
}

func eachText(want value.Value, unwanted, searched bool, visit func(string, bool, bool)) {
	var parts []value.Value
	switch w := want.(type) {
	case value.String:
		visit(string(w), unwanted, searched)
	case value.List:
		parts = w
	case *matcher:
		switch w.rule.name {
		case "matching", "of_type", "snapshot", "conforming": // their arguments are no elements
			return
		case "not", "lacking":
			unwanted = !unwanted
		}
		parts, searched = w.args, w.rule.name == "lacking" || w.rule.name == "containing"
	}
	for _, part := range parts {
		eachText(part, unwanted, searched, visit)
	}
}
