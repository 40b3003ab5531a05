package short

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"cliplan/eval/report"
	"cliplan/eval/runs"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/security"
)

// Agent runs an agent plan of cli-testing against real accounts, into a new run folder.
func Agent(ctx context.Context, r Runner, path string) (*Answer, error) {
	if !r.Engine.Live {
		return nil, errors.New("an agent run sends messages from real accounts, so it starts only with --live")
	}
	p, err := agentPlan(r.Engine.Files, path)
	if err != nil {
		return nil, err
	}
	recorder, err := r.start("agent", "agent")
	if err != nil {
		return nil, err
	}
	run, err := r.record(ctx, recorder, p)
	if err != nil {
		return nil, err
	}
	step := run.Results[0]
	note(recorder, "canary", step, nil)
	ids := p.step.BlocksOf("case")
	for i, c := range step.Children {
		note(recorder, ids[i].Label(), c, c.Children)
	}
	record, err := recorder.Finish(run.Mask)
	if err != nil {
		return nil, err
	}
	return &Answer{Data: record, Passed: record.Complete && len(record.Observations) == 0, Run: run}, nil
}

// note records how the canary or one case ended, over all its models.
func note(recorder *runs.Recorder, id string, own *report.Result, models []*report.Result) {
	worst := own
	for _, model := range models {
		if model.Status > worst.Status {
			worst = model
		}
	}
	if worst.Status == report.Skipped {
		return
	}
	if recorder.Exit(id, int(worst.Status-report.Passed)); worst.Status > report.Passed {
		recorder.Observe(&runs.Observation{ID: id})
	}
}

func agentPlan(files *lang.Files, path string) (*plan, error) {
	d, err := readDocument(files, path)
	if err != nil {
		return nil, err
	}
	d.Object(d.root, "an agent plan", []string{"cast", "agentVersion", "repositories", "canary", "cases"}, "host")
	castFile, version, repositories := d.word(d.root.Get("cast")), d.word(d.root.Get("agentVersion")), d.texts(d.root.Get("repositories"))
	taken, plain := map[string]bool{}, regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
	task := func(n *value.Node) {
		id := d.word(n.Get("id"))
		if id != "" && (taken[id] || !plain.MatchString(id)) {
			d.Errorf(d.At(n.Get("id")), `an id is made of letters, digits, _ and -, and is used once; no case may be called "canary"`)
		}
		taken[id], taken["canary"] = true, true
		d.word(n.Get("prompt"))
		d.word(n.Get("expected"))
	}
	canary, cases := d.root.Get("canary"), d.List(d.root.Get("cases"))
	d.Object(canary, "the canary", []string{"id", "prompt", "expected"})
	task(canary)
	for _, n := range cases {
		d.Object(n, "a case", []string{"id", "prompt", "expected", "send"}, "trajectory")
		task(n)
		d.texts(n.Get("send"))
	}
	if err := d.err(); err != nil {
		return nil, err
	}
	c, err := readCast(files, lang.Resolve(filepath.Dir(d.Source.Path), castFile))
	if err != nil {
		return nil, err
	}

	p := newPlan("agent", "live")
	tool := func(suffix string) string { return fmt.Sprintf("mcp__%s__%[1]s_%s", c.server, suffix) }
	d.copy(p.step, d.root, "host")
	p.step.Set("version", p.Quote(version))
	p.step.Set("repositories", p.texts(repositories...))
	p.step.Set("mcp_config", p.Quote(c.config))
	p.step.Set("read_tools", p.texts(tool("read"), tool("tools_search")))
	p.step.Set("write_tools", p.texts(tool("write")))
	block := p.step.Add(d.At(canary.Get("id")), "canary")
	block.Set("name", d.Source.Data(canary.Get("id")))
	d.copy(block, canary, "prompt", "expected")
	p.addMessenger(c)
	for _, n := range cases {
		block := p.step.Add(p.Place, "case", d.word(n.Get("id")))
		d.copy(block, n, "prompt", "expected", "trajectory")
		block.Set("setup", p.texts(slices.Concat([]string{c.cli, c.sender, "messages", "send", c.senderDialog}, d.texts(n.Get("send")), asJSON())...))
		each := block.Add(p.Place, "run", "model")
		each.Set("for_each", p.texts(c.models...))
		each.Set("model", p.Ref("each", "value"))
	}
	return p, nil
}

// asJSON ends every command of the messenger that cli-testing drives.
func asJSON() []string { return []string{"--json", "--timeout", "60s"} }

// addMessenger says how a message is found and deleted. Receipts and listings come in several shapes.
func (p *plan) addMessenger(c *cast) {
	id := p.Call("jq", p.Ref("receipt", "json"), p.Quote(`(.id // .message.id // .messages[0].id) | (strings, numbers) | tostring | select(. != "")`))
	p.step.Set("cleanup", p.Call("concat",
		p.texts(c.cli, c.sender, "messages", "delete", c.senderDialog), p.List(id), p.texts(append([]string{"--for-everyone", "--allow-dangerous"}, asJSON()...)...)))
	confirm := p.step.Add(p.Place, "confirm")
	confirm.Set("command", p.texts(append([]string{c.cli, c.owner, "messages", "list", c.dialog, "--limit", "5"}, asJSON()...)...))
	confirm.Set("ids", p.Call("jq", p.Ref("listing", "json"), p.Quote(`(if type == "array" then . else .messages // .items end) | map(.id | tostring)`)))
	if !c.perAccountIDs {
		confirm.Set("id", id)
	}
}

// Trajectory checks the calls of a stored transcript.
func Trajectory(ctx context.Context, r Runner, transcript, checks string) (*Answer, error) {
	d, err := readDocument(r.Engine.Files, checks)
	if err != nil {
		return nil, err
	}
	if d.root.Value.Kind() != value.ListKind {
		d.Errorf(d.At(d.root), "expected a list of at least one check")
		return nil, d.err()
	}
	p := newPlan("agent", "stored")
	block := p.step.Add(p.Place, "case", "trajectory")
	block.Set("transcript", p.Quote(transcript))
	block.Set("trajectory", d.Source.Data(d.root))
	p.accept(block, "writes", "error")
	result, ok, run, err := handle[security.Trajectory](ctx, r, p)
	if err == nil && !ok {
		err = noVerdict(run)
	}
	if err != nil {
		return nil, err
	}
	return &Answer{Data: result, Passed: result.Passed, Run: run}, nil
}
