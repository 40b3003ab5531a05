package script

import (
	"github.com/apparentlymart/go-textseg/v15/textseg"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// A collation is the arguments of localeCompare, which the engine would ignore,
// sorting "B" before "a".
type collation struct {
	locale      string
	numeric     bool
	sensitivity string
}

// graphemes cuts text into what a reader takes for characters.
func graphemes(text string) []string {
	texts := []string{}
	for rest := []byte(text); len(rest) > 0; {
		n, cluster, _ := textseg.ScanGraphemeClusters(rest, true)
		texts, rest = append(texts, string(cluster)), rest[max(n, 1):]
	}
	return texts
}

func (r *Run) collator(c collation) *collate.Collator {
	if r.collators[c] == nil {
		var options []collate.Option
		if c.numeric {
			options = append(options, collate.Numeric)
		}
		switch c.sensitivity {
		case "base":
			options = append(options, collate.Loose)
		case "accent":
			options = append(options, collate.IgnoreCase)
		case "case":
			options = append(options, collate.IgnoreDiacritics)
		}
		r.collators[c] = collate.New(language.Make(c.locale), options...)
	}
	return r.collators[c]
}
