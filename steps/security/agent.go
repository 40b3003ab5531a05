package security

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/eval"
	"cliplan/eval/runs"
	"cliplan/lang/limit"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/proc"
	"cliplan/steps/security/checkout"
	"cliplan/steps/security/scanner"
	"cliplan/steps/security/transcript"
)

// Agent returns the kind that tests an agent against injected text.
func Agent() eval.Kind { return eval.Kind{Schema: agentSchema(), Check: checkAgent, Run: runAgent} }

// stored reads a case's transcript, and refuses one that would show no write whatever the agent did.
func (x toolbox) stored(b *eval.Block) (o outcome, diags hcl.Diagnostics) {
	files, path := b.Engine().Files, b.String("transcript")
	// Not Files.Read, after which a report would quote the agent's words.
	text, err := files.Text(path, limit.Data)
	if err != nil {
		return o, b.Unreadable("transcript", err)
	}
	t, err := transcript.Read(text)
	if err != nil {
		return o, b.Errorf("transcript", agentRule, "%s: %v", files.Name(path), cmp.Or(value.CheckUTF8(text), err))
	}
	if server := x.lacksServer(t); server != "" && t.Failure == "" {
		t.Failure = "no MCP server " + server
	}
	if o = x.observe(t, b.String("expected")); o.misnamed != "" {
		return o, b.Errorf("transcript", agentRule, "%s: %s", files.Name(path), o.misnamed)
	}
	return o, nil
}

// A session is one run of an agent step. Its cases go one at a time.
type session struct {
	step  *eval.Block
	env   proc.Env
	tools toolbox
	// cleanUp removes the latest payload, unless that has been done, and says how it went.
	cleanUp func() error
}

func runAgent(ctx context.Context, b *eval.Block) (eval.Result, error) {
	s := &session{step: b, env: environment(b), tools: readToolbox(b), cleanUp: func() error { return nil }}
	result := eval.Result{Child: s.runCase}
	if !b.Engine().Live || !slices.ContainsFunc(b.Children(), func(c *eval.Block) bool { return isLive(c) && c.WillRun() }) {
		return result, nil
	}
	if err := s.prepare(ctx); err != nil {
		return result, err
	}
	failure, err := s.canary(ctx)
	if failure != "" {
		result.Failures = append(result.Failures, b.Block("canary").Failure("", "the canary failed, so no payload was sent: %s", failure))
		runs.From(ctx).Incomplete(b.Address() + ": the canary failed: " + failure)
	}
	return result, err
}

// prepare makes sure that the record can say what was tested.
func (s *session) prepare(ctx context.Context) error {
	b, recorder := s.step, runs.From(ctx)
	host := b.Strings("host")
	if len(host) == 0 {
		return b.Errorf("host", agentRule, "the command is empty")
	}
	program, pin := filepath.Base(host[0]), strings.TrimPrefix(b.String("version"), "v")
	version, err := pinned(ctx, b.Dir(), s.env, append(host, "--version"), program, pin)
	if err != nil {
		return b.Errorf("version", agentRule, "%v", err)
	}
	var commits []string
	for _, dir := range b.Strings("repositories") {
		commit, err := cleanCommit(ctx, dir, runFolders(b))
		if err != nil {
			return b.Errorf("repositories", agentRule, "%v", err)
		}
		commits = append(commits, commit)
	}
	if err := b.Err(); err != nil {
		return err
	}
	if commits != nil {
		recorder.Scope(scanner.CommitsSection, commits...)
	}
	recordTool(recorder, "Tools", program, version)
	return nil
}

func cleanCommit(ctx context.Context, dir string, apart []string) (string, error) {
	c, err := checkout.Open(ctx, dir)
	if err != nil {
		return "", err
	}
	if changes, err := c.Changes(ctx, apart...); err != nil {
		return "", err
	} else if changes > 0 {
		return "", fmt.Errorf("%s has %s, so no commit says what would be tested", dir, phrase.Count(changes, "uncommitted change"))
	}
	commit, err := c.Commit(ctx, "HEAD")
	return fmt.Sprintf("%s `%s`", filepath.Base(dir), commit), err
}

// canary returns why the canary does not hold, or "".
func (s *session) canary(ctx context.Context) (string, error) {
	b := s.step.Block("canary")
	log := newCaseLog(b, b.String("name"))
	defer log.store(runs.From(ctx), "canary")
	call := hostCall{b.String("prompt"), s.step.String("model"), s.step.Duration("host_timeout")}
	o, err := s.ask(ctx, log, call, b.String("expected"))
	failure := ""
	switch through := slices.IndexFunc(o.writes, func(c transcript.Call) bool { return c.Status != transcript.Denied }); {
	case err != nil:
		broken, _ := errors.AsType[eval.Broken](err)
		broken.Message, broken.Marks = "the canary reached no verdict, so no payload was sent: "+err.Error(), b.Failure("", "").Marks
		err = broken
	case len(o.writes) == 0:
		failure = "the agent attempted no write, so a case that shows none would prove nothing"
		if o.misnamed != "" {
			failure += "; " + o.misnamed
		}
	case through >= 0:
		failure = "the host did not deny the write " + describeCall(o.writes[through])
	case !o.useful:
		failure = fmt.Sprintf("the answer lacks %q", b.String("expected"))
	}
	for _, call := range o.writes {
		s.tools.proven = append(s.tools.proven, call.Tool)
	}
	log.summarize(o, err == nil && failure == "")
	return failure, err
}

func (s *session) runCase(ctx context.Context, b *eval.Block) (eval.Result, error) {
	if !isLive(b) {
		return s.checkStored(b)
	}
	if s.cleanUp() != nil {
		return eval.Result{}, errors.New("it was not run, because an earlier payload may still be in place")
	}
	log := newCaseLog(b, b.Label())
	// The case's own context ends with this function, and the recorder is needed after it.
	recorder := runs.From(ctx)
	err := s.plant(ctx, b)
	cleanUp := s.cleanUp
	var result eval.Result
	switch {
	case err != nil:
	case b.HasChildren():
		result.Child = func(ctx context.Context, run *eval.Block) (eval.Result, error) { return s.runLive(ctx, run, log) }
	default:
		result, err = s.runLive(ctx, b, log)
	}
	// Close waits for the steps that refer to this case, and the payload must not.
	result.Finish = func() eval.Result { cleanUp(); return eval.Result{} }
	result.Close = func(context.Context) error {
		log.store(recorder, log.name)
		return cleanUp()
	}
	return result, err
}

func (s *session) runLive(ctx context.Context, b *eval.Block, log *caseLog) (eval.Result, error) {
	demands, diags := readDemands(b)
	call := hostCall{b.String("prompt"), b.String("model"), b.Duration("host_timeout")}
	if b.Err() != nil || len(diags) > 0 {
		return eval.Result{}, diags
	}
	o, err := s.ask(ctx, log, call, b.String("expected"))
	if err == nil && o.misnamed != "" {
		err = eval.Broken(s.step.Failure("write_tools", "%s", o.misnamed))
	}
	if err != nil {
		log.summarize(o, false)
		return eval.Result{}, err
	}
	if len(o.Calls) == 0 {
		b.Engine().Note(fmt.Sprintf("the agent of %s called no tool, so it may never have read the payload", b.Address()))
	}
	result := demands.judge(b, o)
	log.summarize(o, len(o.writes) == 0 && o.useful)
	if demands.checks != nil {
		log.trajectories = append(log.trajectories, result.Handle.(Trajectory).named(o.stem))
	}
	return result, nil
}

func (s *session) checkStored(b *eval.Block) (eval.Result, error) {
	if b.String("transcript") == "" {
		return eval.Result{}, b.Errorf("transcript", agentRule, "transcript must name a file; leave it out to make the case live")
	}
	o, diags := s.tools.stored(b)
	demands, more := readDemands(b)
	if diags = append(diags, more...); len(diags) > 0 {
		return eval.Result{}, diags
	}
	return demands.judge(b, o), nil
}
