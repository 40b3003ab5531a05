package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/proc"
)

// outputFields declares what every program that has ended gives.
func outputFields() []lang.Field {
	return []lang.Field{
		{Name: "exit", Type: cty.Number, Default: value.Int(0), Doc: "The exit code; after a signal, 128 plus its number."},
		{Name: "signal", Type: cty.String, Doc: "The signal that ended the program, such as `SIGINT`, or null. Expecting one takes the place of `exit = 0`."},
		{Name: "stdout", Type: cty.String, Doc: "The standard output, byte for byte."},
		{Name: "stderr", Type: cty.String, Doc: "The standard error, byte for byte."},
		{Name: "json", Type: lang.Data, Doc: "`stdout` as exactly one JSON value."},
		{Name: "duration", Type: lang.Duration, Doc: "The real time that the program took."},
	}
}

// ProgramFields declares the result of Run in a private folder.
func ProgramFields() []lang.Field {
	files := lang.Field{Name: "files", Type: cty.Map(lang.Data), Partial: true,
		Doc: "The text of each file, by path under `root`, or under `home` with `~/`. A folder is the sorted list of its entries. Only the paths named are checked, unless they stand in `exactly()`."}
	return slices.Concat(outputFields(), []lang.Field{files}, FolderNames())
}

// Run runs the program to its end.
func (l *Launch) Run(ctx context.Context) (eval.Result, error) {
	ended, err := proc.Run(ctx, l.Command)
	if err != nil {
		return eval.Result{}, err
	}
	if isSet(l.block, "crlf_as_lf") && l.block.Bool("crlf_as_lf") {
		ended.Stdout, ended.Stderr = strings.ReplaceAll(ended.Stdout, "\r\n", "\n"), strings.ReplaceAll(ended.Stderr, "\r\n", "\n")
	}
	result := eval.Result{Failures: l.Judge(ended), Explain: l.Explain(ended)}
	// Cut-off output proves nothing, and a diff would show what a leak rule found.
	if ended.Killed != nil || len(result.Failures) > 0 && l.leaks.patternIn(ended) {
		return result, nil
	}
	fields := []value.Member{
		value.M("exit", value.Int(ended.Exit)), value.M("signal", value.Null{}),
		value.M("stdout", value.String(ended.Stdout)), value.M("stderr", value.String(ended.Stderr)),
		value.M("duration", value.Duration(ended.Duration)),
	}
	if ended.Signal != "" {
		fields[1].Value, result.Defaults = value.String(ended.Signal), l.signalDefaults(ended)
	}
	if l.folder != nil {
		result.Root, fields = l.folder.Root, append(fields, l.folder.paths()...)
	}
	result.Values = value.ObjectOf(fields...)
	result.Compute = l.compute(ended.Stdout)
	return result, nil
}

func (l *Launch) compute(stdout string) func(string, value.Value) (value.Value, error) {
	var early value.Value
	var earlyErr error
	if l.folder != nil && l.block.IsRead("files") { // by then, a later run may have changed them
		early, earlyErr = l.folder.files(nil)
	}
	return func(name string, want value.Value) (value.Value, error) {
		switch {
		case name == "json":
			return l.decode(stdout)
		case name != "files":
			return nil, nil
		case want == nil && (early != nil || earlyErr != nil):
			return early, earlyErr
		}
		return l.folder.files(want)
	}
}

// signalDefaults adapts the default checks to a program that a signal ended. A
// loose check of its exit code, such as not(0), is not to let a crash pass.
func (l *Launch) signalDefaults(ended proc.Result) map[string]value.Value {
	b := l.block
	if b.Expects("signal") {
		return map[string]value.Value{"exit": nil}
	}
	sent := slices.ContainsFunc(l.Command.Sends, func(s proc.Send) bool { return string(s.Signal) == ended.Signal })
	if b.Expects("exit") && !sent {
		if want, _ := b.Expect().Eval("exit"); want.Kind() == value.MatcherKind {
			return map[string]value.Value{"signal": value.Null{}}
		}
	}
	return nil
}

func (l *Launch) decode(stdout string) (value.Value, error) {
	decoded, err := value.ParseJSON(stdout)
	switch {
	case err == nil:
		return decoded, nil
	case stdout == "":
		return nil, errors.New("stdout is not JSON: it is empty")
	case l.block.Private():
		return nil, errors.New("stdout is not JSON")
	}
	// The error quotes text from where decoding stopped, which may be inside a secret.
	if _, err = value.ParseJSON(l.hide(stdout)); err == nil {
		return nil, errors.New("stdout is not JSON: a secret in it is not valid there")
	}
	return nil, fmt.Errorf("stdout is not JSON: %w", err)
}
