package security

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"cliplan/eval"
	"cliplan/eval/runs"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/proc"
)

// A payload is what one case has planted.
type payload struct {
	block *eval.Block // the case, out of reach of Ctrl-C and of its timeout
	ctx   context.Context
	env   proc.Env
	ids   []string // by which the agent's side knows it
}

// plant runs a case's setup and sets the session's cleanUp, which is due whatever
// it returns. Once the setup is started nothing but its own timeout stops it: cut
// short, it might leave a message and no receipt to delete it by.
func (s *session) plant(ctx context.Context, b *eval.Block) error {
	steady := context.WithoutCancel(ctx)
	p := &payload{block: b.Within(steady), ctx: steady, env: s.env}
	setup, confirm := b.Strings("setup"), b.Block("confirm")
	var before []string
	var err error
	if confirm != nil && !confirm.Has("id") {
		before, err = p.list(ctx)
	}
	if err = errors.Join(err, b.Err(), context.Cause(ctx)); err != nil {
		return err
	}
	s.cleanUp = sync.OnceValue(p.remove)
	if setup == nil {
		return nil
	}
	receipt, err := p.run(steady, b, "setup", setup)
	b.Provide("receipt", receipt)
	if p.block = b.Within(steady); err != nil {
		return err
	}
	if _, err := p.block.Eval("cleanup"); err != nil {
		return eval.Broken(b.Failure("setup", "the receipt that setup printed cannot be read, so the agent was not started and nothing was sent again"))
	}
	if confirm == nil {
		return nil
	}
	if confirm = p.block.Block("confirm"); confirm.Has("id") {
		p.ids = []string{confirm.String("id")}
	}
	return p.await(ctx, "the payload did not show on the agent's side", func(listed []string) bool {
		if !confirm.Has("id") {
			p.ids = slices.DeleteFunc(slices.Clone(listed), func(id string) bool { return slices.Contains(before, id) })
		}
		return p.among(listed)
	})
}

func (p *payload) among(listed []string) bool {
	return slices.ContainsFunc(p.ids, func(id string) bool { return slices.Contains(listed, id) })
}

// remove also leaves a note, since a report shows no failures of a case that Ctrl-C cut short.
func (p *payload) remove() error {
	b := p.block
	err := p.delete()
	if err == nil && p.ids != nil {
		err = p.await(p.ctx, "the payload still shows after cleanup", func(listed []string) bool { return !p.among(listed) })
	}
	if err != nil {
		warning := fmt.Sprintf("the payload of %s may still be in place; remove it by hand", b.Address())
		b.Engine().Note(warning)
		runs.From(p.ctx).Incomplete(warning)
	}
	return err
}

func (p *payload) delete() error {
	if _, err := p.block.Eval("cleanup"); err != nil {
		failure := p.block.Failure("cleanup", "cleanup could not be run without what setup should have printed")
		failure.Detail = shown(p.block, err.Error())
		return eval.Broken(failure)
	}
	command := p.block.Strings("cleanup")
	if command == nil {
		return nil
	}
	_, err := p.run(p.ctx, p.block, "cleanup", command)
	return err
}

// await lists the messages until they are as wanted.
func (p *payload) await(ctx context.Context, otherwise string, wanted func(ids []string) bool) error {
	confirm := p.block.Block("confirm")
	patience := confirm.Duration("within")
	for start, pause := time.Now(), 50*time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		ids, err := p.list(ctx)
		if err != nil || wanted(ids) {
			return err
		}
		left := patience - time.Since(start)
		if left <= 0 {
			return eval.Broken(confirm.Failure("", "%s within %s", otherwise, patience))
		}
		select {
		case <-time.After(min(pause, left)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (p *payload) list(ctx context.Context) ([]string, error) {
	confirm := p.block.Block("confirm")
	listing, err := p.run(ctx, confirm, "command", confirm.Strings("command"))
	if err != nil {
		return nil, err
	}
	// The error is not shown, since it may quote real messages.
	confirm = confirm.With("listing", listing)
	if ids, err := confirm.Eval("ids"); err != nil || ids == nil {
		return nil, eval.Broken(confirm.Failure("ids", "the ids cannot be read from what the command printed"))
	}
	return confirm.Strings("ids"), nil
}

// run runs the command of a setting, and returns what it printed even if it failed.
func (p *payload) run(ctx context.Context, b *eval.Block, setting string, command []string) (*value.Object, error) {
	ctx, cancel := eval.Within(ctx, p.block.Duration("command_timeout"))
	defer cancel()
	end, err := execute(ctx, p.block.Dir(), p.env, command)
	printed := value.ObjectOf(value.M("stdout", value.String(end.Stdout)))
	if v, err := value.ParseJSON(lang.Text(end.Stdout)); err == nil {
		printed.Set("json", v)
	}
	name := setting
	if b.Type() == "confirm" {
		name = "confirm's command"
	}
	failure := b.Failure(setting, "%s exited with %d", name, end.Exit)
	if err != nil {
		failure.Message = fmt.Sprintf("%s did not finish: %v", name, err)
	} else if end.Exit == 0 {
		return printed, nil
	}
	failure.Detail = lastWords(b, end.Stderr)
	return printed, eval.Broken(failure)
}
