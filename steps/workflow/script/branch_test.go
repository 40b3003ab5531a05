package script

import (
	"fmt"
	"testing"

	"cliplan/lang/value"
)

// The sweep relies on this: a branch goes as a whole run would, and leaves its trunk as it was.
func TestBranchIsAWholeRun(t *testing.T) {
	child := compile(t, "setTimeout(log, 7, 'child'); return [await agent('5ms'), await agent('a')].map(a => a.length)")
	failing := func(index int, reply Reply) Host {
		return hostFunc(func(c *Call) (Reply, error) {
			if !c.IsAgent() {
				return Reply{Script: child}, nil
			} else if c.Index == index {
				return reply, nil
			}
			return echo(c)
		})
	}
	spell := func(trace *Trace, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		text := fmt.Sprint(value.JSON(summary(trace)), outcome(trace), trace.End, trace.Hits[child])
		for _, c := range trace.Calls {
			text += fmt.Sprint(c.Index, c.Start, c.End, c.Reply.Value, c.Reply.Reject)
		}
		return text
	}
	for seed := range uint64(16) {
		body, options := generated(seed)
		s := compile(t, "workflow('c').then(log, e => log(e.name)); let big = new Uint8Array(1e5); agent('5ms').finally(() => { log(big[9e4]++); big = big.slice() });\n"+body)
		own := failing(-1, Reply{})
		base, trunk := mustRun(t, s, own, options), s.Start(t.Context(), own, options)
		for _, c := range base.Agents[:min(len(base.Agents), 6)] {
			trunk.Advance(c.Start.Turn)
			for _, host := range []Host{failing(c.Index, Reply{Value: value.Null{}}), failing(c.Index, Reply{Reject: &Rejection{"Error", "x"}})} {
				trunk.Branch(host, func(trace *Trace, err error) {
					if got, want := spell(trace, err), spell(s.Run(t.Context(), host, options)); got != want {
						t.Fatalf("seed %d, call %d:\n%s\nbranch    %.2000s\nwhole run %.2000s", seed, c.Index, body, got, want)
					}
				})
			}
		}
		if spell(trunk.finish()) != spell(base, nil) {
			t.Fatalf("seed %d: the branches changed their trunk\n%s", seed, body)
		}
	}
}
