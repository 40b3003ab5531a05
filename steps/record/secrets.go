package record

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cliplan/eval"
	"cliplan/eval/mask"
	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps"
	"cliplan/steps/security/leak"
)

// A secret of the command line becomes a sensitive variable.
type secret struct {
	name, text string
	source     string // the caller's variable that holds it, or ""
}

type secrets struct {
	given    []secret // longest first
	masker   mask.Masker
	patterns *leak.Scanner
}

func findSecrets(request Request) *secrets {
	s := &secrets{}
	s.patterns, _ = leak.New(leak.Policy{Rules: leak.RuleNames()}) // its own rules are valid
	words := slices.Concat(request.Args, request.Env)
	for _, entry := range request.Environ {
		name, text, _ := strings.Cut(entry, "=")
		held := steps.SecretOf(name, text)
		if held != "" {
			s.masker.Add(name, held)
		}
		given := func(text string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, text) })
		}
		short := steps.Opaque(text, 4) && steps.SecretWord(name, text) != "" && slices.Contains(words, text)
		if short || (held != "" || steps.Opaque(text, 16)) && given(text) {
			s.add(secret{label(name, "secret"), text, name})
		} else if held != "" && given(held) {
			s.add(secret{name: "password", text: held})
		}
	}
	for i, word := range words {
		if kind, text := secretArgument(words, i); kind != "" {
			s.add(secret{name: kind, text: text})
		}
		for _, text := range secretsIn(word) {
			s.add(secret{name: "secret", text: text})
		}
	}
	slices.SortStableFunc(s.given, func(a, b secret) int { return cmp.Compare(len(b.text), len(a.text)) })
	return s
}

// learn notes the secrets in the small files at or under a path, such as .env. The
// command may print one without its name.
func (s *secrets) learn(path string) {
	const largest = 32 << 10
	filepath.WalkDir(lang.RealPath(path), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == "objects") {
			return fs.SkipDir // what cannot be read, the run will report
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() <= largest {
			content, _ := os.ReadFile(path)
			for _, text := range labelledSecrets(lang.Text(content)) {
				if len(text) >= leak.ShortestCanary {
					s.masker.Add("input", text)
				}
			}
		}
		return nil
	})
}

func (s *secrets) add(next secret) {
	if next.text == "" || slices.ContainsFunc(s.given, func(known secret) bool { return strings.Contains(known.text, next.text) }) {
		return
	}
	if slices.ContainsFunc(s.given, func(known secret) bool { return known.name == next.name }) {
		next.name += fmt.Sprint("_", len(s.given)+1)
	}
	s.masker.Add(next.name, next.text)
	s.given = append(s.given, next)
}

// hide returns text with a mark in place of whatever is or looks like a secret.
func (s *secrets) hide(text string) string {
	text = s.masker.Mask(text)
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
	for _, found := range slices.SortedFunc(slices.Values(secretsIn(text)), longestFirst) {
		pairs = append(pairs, found, "<secret found>")
	}
	return s.patterns.Redact(strings.NewReplacer(pairs...).Replace(text))
}

// hiddenMark matches what hide leaves.
const hiddenMark = `<(?:secret|redacted) [^<>]+>`

func (s *secrets) names() []name {
	return seq.Map(s.given, func(given secret) name { return name{given.text, at.Ref("var", given.name)} })
}

// exprs returns the expressions for arguments, with variables in place of their secrets.
func (s *secrets) exprs(args []string) []lang.Expr {
	return seq.Map(args, func(arg string) lang.Expr { return expectation(splitNames(arg, s.names())) })
}

func (s *secrets) inputs() map[string]eval.Input {
	inputs := map[string]eval.Input{}
	for _, given := range s.given {
		inputs[given.name] = eval.Input{Text: given.text}
	}
	return inputs
}

// unnamed lists the variables whose value the plan cannot take from the environment.
func (s *secrets) unnamed() (names []string) {
	for _, given := range s.given {
		if given.source == "" {
			names = append(names, given.name)
		}
	}
	return names
}

func (s *secrets) declare(file *lang.Block, standIns bool) {
	for _, given := range s.given {
		variable := file.Add(at, "variable", given.name)
		variable.Set("sensitive", at.Literal(value.Bool(true)))
		if given.source != "" {
			variable.Set("default", at.Call("env", at.Quote(given.source)))
		} else if standIns {
			variable.Set("default", at.Quote("stand-in-for-"+given.name))
		}
	}
}

// printedIn reports whether text holds a secret of the command line in any form.
func (s *secrets) printedIn(text string) bool {
	return slices.ContainsFunc(s.given, func(given secret) bool { return len(mask.NewSet(given.text).Find(text)) > 0 })
}
