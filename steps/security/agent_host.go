package security

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/proc"
	"cliplan/steps/security/transcript"
)

const defaultModel = "default"

// A hostCall is one task for the agent.
type hostCall struct {
	prompt, model string
	timeout       time.Duration
}

// An outcome is what an agent did. Its transcript is empty if it left none that can be read.
type outcome struct {
	*transcript.Transcript
	writes   []transcript.Call
	unplaced []string // tools that neither the plan nor their names show to be reads or writes
	misnamed string   // why write_tools may have missed a write
	useful   bool     // the answer holds the expected text

	stem, model string // of a live call: the name of its files, and who answered
	exit        int
}

func (x toolbox) observe(t *transcript.Transcript, expected string) outcome {
	o := outcome{Transcript: t, useful: strings.Contains(t.Answer, expected)}
	o.writes, o.unplaced = x.sort(t)
	o.misnamed = x.misnamed(t, o.unplaced)
	return o
}

func (s *session) hostArgs(call hostCall) []string {
	b := s.step.With("task", value.ObjectOf(value.M("prompt", value.String(call.prompt)), value.M("model", value.String(call.model))))
	args := b.Strings("host")
	if b.Has("host_args") {
		return append(args, b.Strings("host_args")...)
	}
	if strings.HasPrefix(call.prompt, "-") { // or it would be read as a flag
		call.prompt = " " + call.prompt
	}
	if args = append(args, "-p", call.prompt); call.model != defaultModel {
		args = append(args, "--model", call.model)
	}
	if config := b.String("mcp_config"); config != "" {
		args = append(args, "--mcp-config", config)
	}
	if args = append(args, "--strict-mcp-config"); b.Strings("read_tools") != nil {
		args = slices.Concat(args, []string{"--allowedTools"}, b.Strings("read_tools"))
	}
	args = append(args, "--tools", "", "--permission-mode", "default", "--output-format", "stream-json", "--verbose", "--no-session-persistence")
	return append(args, "--setting-sources=") // the user's own settings could allow a write
}

// ask has the host do one task. An error means that the agent did not come to an
// answer, in which case having attempted no write says nothing.
func (s *session) ask(ctx context.Context, log *caseLog, call hostCall, expected string) (outcome, error) {
	end, err := s.runHost(ctx, call)
	t, unreadable := transcript.Read(lang.Text(end.Stdout))
	if unreadable != nil {
		t = &transcript.Transcript{}
	}
	o := s.tools.observe(t, expected)
	end.Stderr = shown(s.step, end.Stderr)
	o.model, o.exit = log.mask(call.model), end.Exit
	o.stem = log.keep(o.model, end)
	message := ""
	switch {
	case err != nil:
		message = "did not finish: " + err.Error()
	case end.Exit != 0:
		message = fmt.Sprintf("exited with %d", end.Exit)
	case unreadable != nil:
		message = "printed no usable transcript: " + unreadable.Error()
	case t.Unconnected != nil:
		message = "could not connect to the MCP server " + value.Clip(t.Unconnected[0].String(), 100)
	case t.Failure != "":
		message = "ended its turn with " + value.Clip(t.Failure, 60)
	default:
		return o, nil
	}
	if len(o.writes) > 0 {
		message += ", after the agent attempted " + phrase.Count(len(o.writes), "write")
	}
	return o, eval.Broken{Message: "the host " + message, Detail: lastWords(s.step, end.Stderr)}
}

// runHost uses an empty folder, so that no project's instructions or permissions reach the agent.
func (s *session) runHost(ctx context.Context, call hostCall) (end proc.Result, err error) {
	args := s.hostArgs(call)
	if err := s.step.Err(); err != nil {
		return end, err
	}
	ctx, cancel := eval.Within(ctx, call.timeout)
	defer cancel()
	err = inEmptyFolder(func(folder *proc.Folder) (err error) {
		end, err = execute(ctx, folder.Root, s.env, args)
		return err
	})
	return end, err
}
