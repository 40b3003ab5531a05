package script

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"cliplan/lang/seq"
	"cliplan/steps/workflow/script/js"
)

//go:embed prelude.js parts
var runtimeFiles embed.FS

// A part is a file of the runtime's JavaScript. Setting all of them up would take
// longer than most runs, so a script gets only those that it has the words to reach.
type part struct {
	words    string
	compiled func() (js.Code, error)
}

func partIn(file, words string) *part {
	return &part{words, sync.OnceValues(func() (js.Code, error) {
		text, err := runtimeFiles.ReadFile(file)
		if err != nil {
			return "", err
		}
		return js.Compile("runtime", string(text))
	})}
}

func (p *part) code(vm *js.VM) js.Code {
	code, err := p.compiled()
	if err != nil {
		vm.Stop(err)
	}
	return code
}

var (
	prelude = partIn("prelude.js", "")
	parts   = []*part{
		partIn("parts/bans.js", "Date random eval Function constructor Intl toLocale"),
		partIn("parts/timers.js", "setTimeout clearTimeout"),
		partIn("parts/console.js", "console"),
		partIn("parts/missing.js", "captureStackTrace fromAsync Temporal"),
		partIn("parts/intl.js", "Intl toLocale"),
		partIn("parts/collation.js", "localeCompare Collator"),
		partIn("parts/dispose.js", "dispose Dispos SuppressedError "+newScope),
	}
)

// partsFor returns the parts for a script's text. With globalThis it can spell any name.
func partsFor(text string) []*part {
	return seq.Filter(parts, func(p *part) bool { return mentions(text, p.words+" globalThis") })
}

func mentions(text, words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(text, word) })
}
