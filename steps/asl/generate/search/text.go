package search

import (
	"slices"
	"strings"

	"cliplan/eval/jsonata"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/pattern"
)

// This file inverts the functions that work on text.

func invertFormat(args []term, want value.Value) []edit {
	var parts []term
	for i, piece := range strings.Split(value.Plain(args[0].value), "{}") {
		if i > 0 && i < len(args) {
			parts = append(parts, args[i])
		}
		parts = append(parts, constant(value.String(piece)))
	}
	edits := invertConcat(parts, want)
	if len(edits) == 0 && jsonText.fits(want) {
		// The template spells JSON, where a number may stand inside quotes or without.
		for _, arg := range slices.Backward(args[1:]) {
			if !number.fits(arg.value) {
				edits = append(edits, arg.need(number)...)
			}
		}
	}
	return edits
}

// invertConcat first looks for one part that can make up the whole difference,
// and else cuts the text at the constant parts.
func invertConcat(parts []term, want value.Value) []edit {
	if !text.fits(want) {
		return nil
	}
	joined := func(parts []term) (all string) {
		for _, part := range parts {
			all += value.Plain(part.value)
		}
		return all
	}
	var edits []edit
	for i, part := range parts {
		rest, starts := strings.CutPrefix(value.Plain(want), joined(parts[:i]))
		if middle, ends := strings.CutSuffix(rest, joined(parts[i+1:])); starts && ends {
			edits = append(edits, spell(part, middle)...)
		}
	}
	for i, rest := 0, value.Plain(want); i < len(parts) && len(edits) == 0; i++ {
		piece := value.Plain(parts[i].value)
		if parts[i].invert != nil {
			if piece = rest; i+1 < len(parts) && value.Plain(parts[i+1].value) != "" {
				piece, _, _ = strings.Cut(rest, value.Plain(parts[i+1].value))
			}
			edits = spell(parts[i], piece)
		}
		var ok bool
		if rest, ok = strings.CutPrefix(rest, piece); !ok {
			return nil
		}
	}
	return edits
}

// spell returns edits towards t reading as some text. A number stays one if it can.
func spell(t term, as string) []edit {
	if n, err := value.ParseNumber(as); err == nil && number.fits(t.value) {
		return t.become(n)
	}
	return t.become(value.String(as))
}

func invertSplit(args []term, want value.Value) []edit {
	pieces := seq.Map(elements(want), value.Plain)
	separator := value.Plain(argument(args, 1))
	return args[0].becomeOne(value.String(strings.Join(pieces, separator)))
}

func invertJoin(args []term, want value.Value) []edit {
	if separator := value.Plain(argument(args, 1)); separator != "" {
		return args[0].become(value.Strings(strings.Split(value.Plain(want), separator)))
	}
	return args[0].become(value.List{want})
}

func invertSubstring(args []term, want value.Value) []edit {
	from, _ := float(argument(args, 1))
	if from < 0 {
		return args[0].become(value.String(args[0].name.text() + value.Plain(want)))
	}
	return args[0].become(value.String(strings.Repeat("x", min(int(from), longestList)) + value.Plain(want)))
}

func invertAfter(args []term, want value.Value) []edit {
	return args[0].become(value.String("example" + value.Plain(argument(args, 1)) + value.Plain(want)))
}

func invertLength(args []term, want value.Value) []edit {
	if n, ok := float(want); ok && n >= 0 && n <= 100_000 {
		return args[0].become(value.String(strings.Repeat("x", int(n))))
	}
	return nil
}

// invertContains serves $contains and $match. A regular expression's term has a
// text that it matches as its value.
func invertContains(args []term, want value.Value) []edit {
	if !jsonata.Truthy(want) {
		return args[0].becomeOne(value.String("other"), value.String("?"), value.String(""))
	}
	sought := value.Plain(argument(args, 1))
	edits := args[0].becomeOne(value.String(sought), value.String(value.Plain(args[0].value)+sought))
	if len(args) > 1 && text.fits(args[0].value) {
		edits = append(edits, args[1].become(args[0].value)...)
	}
	return edits
}

// matchFor returns a short text that a regular expression matches, or "".
func matchFor(expression string) string {
	text, _ := pattern.Example(expression, 0)
	return text
}
