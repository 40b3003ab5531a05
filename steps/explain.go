package steps

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/proc"
)

// How much of a command and its output a failure shows.
const (
	shownArgs      = 40
	shownFirst     = 5 // lines
	shownLast      = 15
	shownLineWidth = 240
)

// hide masks secrets. It comes before any quoting or clipping, which could disguise one.
func (l *Launch) hide(text string) string {
	text = l.block.Engine().Mask.Mask(text)
	if l.leaks.patterns != nil {
		text = l.leaks.patterns.Redact(text)
	}
	return text
}

// String returns the command for a report, much as a shell would take it.
func (l *Launch) String() string {
	args := l.Command.Args
	if b := l.block; b.Private() && isSet(b, "args") && !b.Fixed("args") { // they may be what an earlier run returned
		return l.word(args[0]) + " " + lang.PrintExpr(b.Setting("args").Expr)
	}
	words := seq.Map(args[:min(len(args), shownArgs)], l.word)
	if len(args) > shownArgs {
		words = append(words, value.Ellipsis)
	}
	return strings.Join(words, " ")
}

func (l *Launch) word(arg string) string {
	shown := l.hide(arg)
	if shown != arg && strings.HasPrefix(shown, "<") && strings.Index(shown, ">") == len(shown)-1 {
		return shown
	}
	if files := l.block.Engine().Files; filepath.IsAbs(shown) && lang.Inside(files.Dir, shown) && (l.folder == nil || l.folder.Key(arg) == arg) {
		shown = "./" + files.Name(shown)
	}
	return strings.ReplaceAll(value.Printable(eval.Quote(value.Clip(shown, shownLineWidth))), "\n", `\n`)
}

// Explain returns what adds the command, and the output that no failure shows yet, to a report.
func (l *Launch) Explain(ended proc.Result) func(*report.Result) {
	return func(r *report.Result) {
		ending := fmt.Sprint("exit ", ended.Exit)
		if ended.Signal != "" {
			ending = "ended by " + ended.Signal
		}
		r.Notes = append(r.Notes, report.Note{Label: "ran", Text: fmt.Sprintf("%s   (%s, %s)", l, ending, ended.Duration.Round(time.Millisecond))})
		if l.folder != nil && l.folder.kept {
			r.Notes = append(r.Notes, report.Note{Label: "in", Text: l.Command.Dir})
		}
		if len(r.Failures) == 0 || ended.Stdout+ended.Stderr == "" {
			return
		}
		if l.block.Private() {
			r.Notes = append(r.Notes, report.Note{Label: "output", Text: "not shown beside as_shape, since it may hold real values"})
			return
		}
		if arg := l.strayArg(ended); arg != "" {
			r.Notes = append(r.Notes, report.Note{Label: "hint", Text: "the program ran in a private folder, without your " + l.word(arg) + "; put it there with a seed or write"})
		}
		last := &r.Failures[len(r.Failures)-1]
		if !failsOn(r, "stdout", "json") {
			last.Detail += l.excerpt("stdout", ended.Stdout)
		}
		if !failsOn(r, "stderr") {
			last.Detail += l.excerpt("stderr", ended.Stderr)
		}
		last.Detail = strings.TrimLeft(last.Detail, "\n")
	}
}

// failsOn reports whether a comparison of one of the fields has failed, which shows its value.
func failsOn(r *report.Result, fields ...string) bool {
	return slices.ContainsFunc(r.Failures, func(f report.Failure) bool {
		return len(f.Marks) > 0 && slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(f.Marks[0].Path, field) })
	})
}

// excerpt returns the start and the end of a stream under its name, or "".
func (l *Launch) excerpt(name, text string) string {
	if text == "" {
		return ""
	}
	text = strings.TrimSuffix(l.hide(text), "\n")
	shown := "\n" + name + ":"
	show := func(lines []string) {
		for _, line := range lines {
			shown += "\n  " + value.Printable(value.Clip(line, shownLineWidth))
		}
	}
	if more := strings.Count(text, "\n") + 1 - shownFirst - shownLast; more > 0 {
		show(strings.SplitN(text, "\n", shownFirst+1)[:shownFirst])
		shown += fmt.Sprintf("\n  ... %d more lines", more)
		start := len(text)
		for range shownLast {
			start = strings.LastIndexByte(text[:start], '\n')
		}
		text = text[start+1:]
	}
	show(strings.Split(text, "\n"))
	return shown
}
