package steps

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cliplan/eval/report"
	"cliplan/lang/limit"
	"cliplan/steps/proc"
)

// Judge returns what fails a program whatever the plan expects of it: a timeout,
// too much output, a missing script, a use of the network, a prompt that never came, a leak.
func (l *Launch) Judge(ended proc.Result) []report.Failure {
	var failures []report.Failure
	b := l.block
	if _, tooLong := errors.AsType[*limit.Error](ended.Killed); tooLong {
		failures = append(failures, b.Failure("", "%v", ended.Killed))
	} else if ended.Killed != nil {
		failures = append(failures, b.Failure("timeout", "the program %v, and was killed", ended.Killed))
	}
	if ended.Exit != 0 {
		if script := missingScript(l.program); script != "" {
			failures = append(failures, b.Failure("", "the program never ran: there is no script %s", b.Engine().Files.Name(script)))
		} else if l.strayScript != nil {
			failures = append(failures, b.Failure("", "the program never ran: %v", l.strayScript))
		}
	}
	if len(ended.Refused) > 0 {
		failures = append(failures, l.networkFailure(ended.Refused))
	}
	if len(ended.Unsent) > 0 && len(ended.Unsent) <= len(l.sends) {
		if send, turn := l.sends[len(l.sends)-len(ended.Unsent)], ended.Unsent[0]; turn.After == "" && turn.Signal != "" {
			failures = append(failures, send.Failure("signal", "the program had ended before it could be sent %s", turn.Signal))
		} else {
			failures = append(failures, send.Failure("after", "the program never printed %q", l.hide(turn.After)))
		}
	}
	return append(failures, l.leaks.find(b, ended)...)
}

func (l *Launch) networkFailure(refused []proc.Attempt) report.Failure {
	setting, needed := "", proc.Loopback
	if isSet(l.block, "network") {
		setting = "network"
	}
	failure := l.block.Failure(setting, "the program tried to %s", refused[0])
	for i, attempt := range refused {
		if needed = max(needed, attempt.Needs()); i > 0 && i < 5 {
			failure.Detail += "and to " + attempt.String() + "\n"
		}
	}
	failure.Marks[0].Text = fmt.Sprintf("network is %q; if this is meant, set network = %q", l.Command.Network, needed)
	return failure
}

// IsInterpreter reports whether a program is one that is given a script to run.
func IsInterpreter(program string) bool {
	name := strings.TrimRight(strings.TrimSuffix(filepath.Base(program), ".exe"), "0123456789.")
	return slices.Contains([]string{"node", "deno", "bun", "tsx", "python", "ruby", "perl", "php", "java", "sh", "bash", "dash", "zsh"}, name)
}

// scriptOf returns the script that a command gives to an interpreter, or "". If it is missing, the
// interpreter only exits with an error, which a case may well expect of the program.
func scriptOf(command []string) string {
	if len(command) < 2 || !IsInterpreter(command[0]) || slices.Contains(command, "-c") {
		return ""
	}
	return command[1+max(slices.IndexFunc(command[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }), 0)]
}

// missingScript returns the path of a script that is not there, or "".
func missingScript(command []string) string {
	script := scriptOf(command)
	if !filepath.IsAbs(script) || filepath.Ext(script) == "" || len(filepath.SplitList(script)) != 1 { // or a class path
		return ""
	}
	if _, err := os.Stat(script); !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return script
}
