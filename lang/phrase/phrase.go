// Package phrase works with words: it spells counts, lists and quoted text for
// messages, so that all read alike, and looks a word up in a list of them.
package phrase

import (
	"fmt"
	"strings"
)

// Count returns a number with a regular noun: "1 case", "2 cases", "0 branches".
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "ch"):
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// First joins the first items, and says how many more there are than most.
func First(items []string, most int, separator string) string {
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:most], separator), separator, len(items)-most)
}

// List joins items as a sentence does, with a word before the last: "a, b or c".
func List(items []string, word string) string {
	last := len(items) - 1
	if last <= 0 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + word + " " + items[last]
}

// OneLine turns each run of white space into one space, and drops those at the ends.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Among reports whether word is one of some words that spaces divide.
func Among(words, word string) bool {
	for w := range strings.FieldsSeq(words) {
		if w == word {
			return true
		}
	}
	return false
}
