// Package service has the kind that keeps a program running for other steps, and
// the kind that soaks one: repeats cases against it while watching its memory.
package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps"
	"cliplan/steps/proc"
)

// Kind returns the kind service.
func Kind() eval.Kind {
	launch := onLoopback("cli", "args", "env", "inherit_env", "seed", "write", "dir", "network", "canaries", "allow_canaries", "leak_rules")
	return eval.Kind{
		Schema: lang.Schema{
			Name: "service", Group: "contract", Declaration: true,
			Doc: "A program that runs in a private folder for as long as the steps that refer to it do. It must become ready within `timeout`, stay up, and shut down cleanly. " +
				"The programs of those steps need `network = \"loopback\"` to reach it.",
			Example: `cli "notes" { command = ["../dist/notes"] }

service "api" {
  cli  = cli.notes
  args = ["serve", "--port", port]
  ready { port = port }
  shutdown { exit = 0 }
}

contract "sync" {
  cli     = cli.notes
  network = "loopback"
  case "pushes" { args = ["sync", service.api.url] }
}`,
			Provides: append(steps.FolderNames(), lang.Field{Name: "port", Type: cty.Number, Doc: "A free loopback port, for the program to listen on."}),
			Attrs:    launch,
			Blocks:   []lang.Schema{readySchema(), shutdownSchema()},
			Result: slices.Concat(steps.AddressFields(), []lang.Field{
				{Name: "match", Type: cty.List(cty.String), Doc: "The text that `ready.output` found, then that of each of its groups."},
				{Name: "stdout", Type: cty.String, Doc: "What it has printed when the reference is read. Use `depends_on` to read it after another step."},
				{Name: "stderr", Type: cty.String, Doc: "Likewise."},
				{Name: "pid", Type: cty.Number, Doc: "Its process id."},
			}, steps.FolderNames()),
		},
		Check: func(b *eval.Block) hcl.Diagnostics {
			_, ready := readReadiness(b)
			_, shutdown := readShutdown(b)
			return slices.Concat(steps.CheckSettings(b), ready, shutdown)
		},
		Run: run,
	}
}

// onLoopback is steps.Settings for a program that is meant to use the loopback network.
func onLoopback(names ...string) []lang.Attr {
	settings := steps.Settings(names...)
	settings[slices.Index(names, "network")].Default = value.String(proc.Loopback.String())
	return settings
}

// A service is a started program. It is the step's Handle.
type service struct {
	block   *eval.Block
	launch  *steps.Launch
	process *proc.Process
}

func run(ctx context.Context, b *eval.Block) (result eval.Result, err error) {
	port, err := steps.FreePort(ctx, b.Engine())
	if err != nil {
		return result, err
	}
	b.Provide("port", value.Int(port))
	folder, err := steps.OpenFolder(b)
	if err != nil {
		return result, err
	}
	result.Close = folder.Close
	s := &service{block: b}
	if s.launch, err = folder.Launch(b, "cli"); err != nil {
		return result, err
	}
	ready, diags := readReadiness(b)
	shutdown, more := readShutdown(b)
	if diags = append(diags, more...); diags != nil {
		return result, diags
	}
	if ready.port != 0 && steps.Listening(ctx, ready.port) {
		return result, ready.block.Errorf("port", "network", "another program already listens on port %d, and would be tested in this one's place", ready.port)
	}
	if s.process, err = s.launch.Start(ctx); err != nil {
		return result, err
	}
	found, awaited, err := ready.await(ctx, s, folder)
	if err != nil || awaited != "" {
		failure := b.Failure("", "the service was not ready: it %v, waiting for %s", context.Cause(ctx), awaited)
		if s.hasEnded() {
			failure.Message = fmt.Sprintf("the service %s before it was ready", steps.Ending(s.process.Wait()))
		}
		ended := s.process.Stop(proc.Kill, 0)
		if err == nil {
			result.Failures, result.Explain = append(s.launch.Judge(ended), failure), s.launch.Explain(ended)
		}
		return result, err
	}

	result.Handle, result.Root = s, folder.Root
	result.Fields = eval.Fields{Values: steps.Address(ready.portIn(found, port)), Changing: true, Compute: s.output}
	result.Values.Set("match", value.Strings(found))
	result.Values.Set("pid", value.Int(s.process.Pid()))
	result.Values.Set("root", value.String(folder.Root))
	result.Values.Set("home", value.String(folder.Home))
	result.Close = func(ctx context.Context) error { return errors.Join(shutdown.stop(s), folder.Close(ctx)) }
	return result, nil
}

func (s *service) hasEnded() bool {
	select {
	case <-s.process.Done():
		return true
	default:
		return false
	}
}

// output waits for the streams to rest: a server often logs a request just after it has answered.
func (s *service) output(name string, _ value.Value) (value.Value, error) {
	const rest, mostRests = 25 * time.Millisecond, 8
	stdout, stderr := s.process.Output()
	for range mostRests {
		time.Sleep(rest)
		before := len(stdout) + len(stderr)
		if stdout, stderr = s.process.Output(); len(stdout)+len(stderr) == before {
			break
		}
	}
	if stdout, stderr = s.process.Printed(); name == "stdout" {
		return value.String(stdout), nil
	}
	return value.String(stderr), nil
}

// explain adds the service's log to the failure of a step that used it.
func (s *service) explain(r *report.Result) {
	stdout, stderr := s.process.Output()
	name := s.block.Address()
	r.Failures[len(r.Failures)-1].Detail += s.launch.Shown("stdout of "+name, stdout) + s.launch.Shown("stderr of "+name, stderr)
}
