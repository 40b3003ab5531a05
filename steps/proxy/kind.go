// Package proxy is the kind that puts a slow, flaky or dead TCP link between a
// program and its server. It listens on the loopback address and connects to
// nothing else.
package proxy

import (
	"context"
	"hash/fnv"
	"math/rand/v2"
	"net"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps"
)

// Kind returns the kind proxy.
func Kind() eval.Kind {
	return eval.Kind{
		Schema: lang.Schema{
			Name: "proxy", Group: "performance", Declaration: true,
			Doc: "A slow, flaky or dead link on a loopback port, open while the steps that refer to it run. Their programs need `network = \"loopback\"`. " +
				"It fails if it cannot reach its server and, in a complete run, if nothing connected to it or its fault never struck.",
			Example: `cli "notes" { command = ["../dist/notes"] }

proxy "dead" { fault = "black_hole" }

contract "offline" {
  cli     = cli.notes
  network = "loopback"

  case "gives_up" {
    args    = ["sync", proxy.dead.url]
    timeout = "5s"
    expect {
      exit   = 3
      stderr = containing("did not answer")
    }
  }
}`,
			Attrs: []lang.Attr{
				{Name: "to", Type: cty.String, Doc: "The server's `host:port` on this machine, such as `service.api.address`. A link that is dead from the first byte needs none."},
				{Name: "port", Type: lang.Count, Doc: "The port to listen on. By default, a free one."},
				{Name: "latency", Type: lang.Duration, Doc: "Time added to each round trip, half in each direction."},
				{Name: "jitter", Type: lang.Duration, Doc: "Up to this much more, at random."},
				{Name: "bandwidth", Type: lang.Count, Doc: "Bytes a second, in each direction of each connection."},
				{Name: "fault", Type: cty.String, OneOf: []string{blackHole, reset, refuse, drop},
					Doc: "`black_hole` takes a connection and never answers, `reset` breaks it, `refuse` is a port where nothing listens, and `drop` leaves the attempt to connect unanswered."},
				{Name: "after_bytes", Type: lang.Count, Doc: "How much of the server's reply gets through before the fault."},
				{Name: "times", Type: lang.Count, Doc: "How many connections get the fault. Later ones work. By default, all get it."},
				{Name: "probability", Type: cty.Number, Default: value.Int(1), Doc: "The share of connections that get the fault, the same ones for a `--random-seed`."},
				{Name: "optional", Type: cty.Bool, Default: value.Bool(false), Doc: "Accept that nothing connects, that the fault never strikes, or that the server cannot be reached."},
			},
			Result: append(steps.AddressFields(),
				lang.Field{Name: "connections", Type: cty.Number, Doc: "How many connections it has taken, when the reference is read."},
				lang.Field{Name: "faults", Type: cty.Number, Doc: "How many of them met the fault."}),
		},
		Check: func(b *eval.Block) hcl.Diagnostics { _, diags := read(b); return diags },
		Run:   run,
	}
}

func read(b *eval.Block) (conditions, hcl.Diagnostics) {
	c := conditions{
		target: b.String("to"), latency: b.Duration("latency"), jitter: b.Duration("jitter"), bandwidth: b.Int("bandwidth"),
		fault: b.String("fault"), afterBytes: b.Int("after_bytes"), times: b.Int("times"), probability: b.Float("probability"),
	}
	if !b.Known("fault", "after_bytes", "times", "probability", "bandwidth") {
		return c, nil
	}
	for _, name := range []string{"after_bytes", "times", "probability"} {
		if b.Has(name) && (c.fault == "" || !c.accepts()) {
			return c, b.Errorf(name, "unused-setting", `%s goes with fault = "black_hole" or "reset"`, name)
		}
	}
	for _, name := range []string{"times", "bandwidth"} {
		if b.Value(name) != nil && b.Int(name) == 0 {
			return c, b.Errorf(name, "type", "%s must be at least 1", name)
		}
	}
	passes := c.fault == "" || c.afterBytes > 0 || c.times > 0 || c.probability < 1
	host, _, err := net.SplitHostPort(c.target)
	switch {
	case c.probability <= 0 || c.probability > 1:
		return c, b.Errorf("probability", "type", "probability must be above 0 and at most 1")
	case !b.Known("to"):
	case c.target == "" && passes:
		return c, b.Errorf("", "missing-setting", `this proxy passes bytes on, so it needs the setting "to"`)
	case c.target != "" && err != nil:
		return c, b.Errorf("to", "type", `to is a host and a port, such as "127.0.0.1:8080" or service.api.address`)
	case c.target != "" && !steps.IsLoopback(host):
		return c, b.Errorf("to", "network", "a proxy connects only to a loopback address, and %q is not one", host)
	}
	return c, nil
}

func run(ctx context.Context, b *eval.Block) (_ eval.Result, err error) {
	c, diags := read(b)
	if diags != nil {
		return eval.Result{}, diags
	}
	port := b.Int("port")
	if port == 0 {
		if port, err = steps.FreePort(ctx, b.Engine()); err != nil {
			return eval.Result{}, err
		}
	}
	if c.fault == refuse {
		if steps.Listening(ctx, port) {
			return eval.Result{}, b.Errorf("port", "network", "another program listens on port %d, so nothing would be refused", port)
		}
		counts := steps.Address(port).With("connections", value.Int(0)).With("faults", value.Int(0))
		return eval.Result{Fields: eval.Fields{Values: counts}}, nil
	}
	name := fnv.New64a()
	name.Write([]byte(b.Address()))
	l, err := listen(strconv.Itoa(port), c, rand.New(rand.NewPCG(uint64(b.Engine().RandomSeed), name.Sum64())))
	if err != nil {
		return eval.Result{}, b.Errorf("", "network", "%v", err)
	}
	use := useGoal(b, c)
	return eval.Result{
		Fields: eval.Fields{
			Values: steps.Address(port), Changing: true,
			Compute: func(name string, _ value.Value) (value.Value, error) {
				if name == "faults" {
					return value.Int(l.faults.Load()), nil
				}
				return value.Int(l.connections.Load()), nil
			},
		},
		Coverage: []*report.Coverage{use},
		Close: func(context.Context) error {
			l.close()
			if use.Points[0].Hits = l.connections.Load(); c.fault != "" {
				use.Points[0].Hits = l.faults.Load()
			}
			// Its users then saw a dead server, and not the link that the plan describes.
			if err := l.unreachable.Load(); err != nil && !b.Bool("optional") {
				return eval.Failed(b.Failure("to", "the proxy could not reach its server (%v); if that is meant, set optional = true", *err))
			}
			return nil
		},
	}, nil
}

// useGoal demands that the link be used. As coverage, that is judged only where
// every case has had its turn, in whichever shard.
func useGoal(b *eval.Block, c conditions) *report.Coverage {
	at := b.Range("")
	use := &report.Coverage{
		Subject: b.Plan().Name + " " + b.Address(), File: at.Filename, Hidden: true,
		Points: []report.Point{{Class: "proxies", Name: b.Address(), Line: at.Start.Line}},
	}
	message := "nothing connected to %s, so it tested nothing"
	if c.fault != "" {
		message = "no connection met the fault of %s, so it tested nothing"
	}
	if c.accepts() && !b.Bool("optional") { // nobody sees a knock at a closed port
		use.Goals = []report.Goal{{Class: "proxies", Percent: 100, Range: at, Message: message + "; if that is meant, set optional = true"}}
	}
	return use
}
