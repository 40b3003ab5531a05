package steps

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang/limit"
	"cliplan/steps/proc"
)

// Start starts a program that outlives its step's Func. The step's Close must stop it.
func (l *Launch) Start(ctx context.Context) (*proc.Process, error) {
	return proc.Start(context.WithoutCancel(ctx), l.Command)
}

// Ending words how a program ended: "exited with 3", "was ended by SIGSEGV".
func Ending(ended proc.Result) string {
	if _, flooded := errors.AsType[*limit.Error](ended.Killed); flooded {
		return "printed too much and was killed"
	}
	if ended.Signal != "" {
		return "was ended by " + ended.Signal
	}
	return fmt.Sprint("exited with ", ended.Exit)
}

// Shown returns the start and the end of a stream under its name, with secrets hidden; or "".
func (l *Launch) Shown(name, text string) string {
	if l.block.Private() {
		return ""
	}
	return l.excerpt(name, text)
}

// Closing joins the failures of a stopped program into what a Close returns, which
// is nil if there are none. The output goes with them, since no Explain follows.
func Closing(failures []report.Failure, output string) error {
	if len(failures) == 0 {
		return nil
	}
	joined := failures[0]
	for _, other := range failures[1:] {
		joined.Message += "; " + other.Message
		joined.Marks = append(joined.Marks, other.Marks...)
		joined.Diff += other.Diff
		joined.Detail += other.Detail
	}
	joined.Detail = strings.TrimLeft(joined.Detail+output, "\n")
	return eval.Failed(joined)
}

// RunAlone runs a block's program in a fresh folder, as a case of a contract does.
func RunAlone(ctx context.Context, b *eval.Block) (eval.Result, error) {
	return runContractCase(ctx, b)
}

// Measure runs the program that a setting refers to in a fresh folder, which is
// gone afterwards. It may be called many times for one block. With weigh, the peak
// memory is exact for small programs too.
func Measure(ctx context.Context, b *eval.Block, setting string, weigh bool) (*Launch, proc.Result, error) {
	b = b.Within(ctx) // a copy, in which to bind this folder's names
	folder, err := OpenFolder(b)
	if err != nil {
		return nil, proc.Result{}, err
	}
	var ended proc.Result
	launch, err := folder.Launch(b, setting)
	if err == nil {
		launch.Command.Measure = weigh
		ended, err = proc.Run(ctx, launch.Command)
	}
	return launch, ended, errors.Join(err, folder.Close(ctx))
}
