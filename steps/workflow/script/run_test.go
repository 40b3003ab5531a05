package script

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

const meta = "export const meta = { name: 'n', description: 'd' }\n"

type fataler interface{ Fatal(...any) }

func compile(t fataler, body string) *Script {
	s, diags := Compile(&lang.Source{Name: "a.js", Text: meta + body})
	if len(diags) > 0 {
		t.Fatal(body, "\n", diags)
	}
	return s
}

type hostFunc func(*Call) (Reply, error)

func (f hostFunc) Agent(c *Call) (Reply, error) { return f(c) }
func (f hostFunc) Child(c *Call) (Reply, error) { return f(c) }

// echo answers with the prompt, for 100 tokens, unless the prompt says otherwise.
var echo = hostFunc(func(c *Call) (Reply, error) {
	switch c.Prompt {
	case "null":
		return Reply{Value: value.Null{}}, nil
	case "reject":
		return Reply{Reject: &Rejection{"Busy", "try later"}}, nil
	case "hang":
		return Reply{Hang: true}, nil
	case "unmocked":
		return Reply{}, errUnmocked
	}
	delay, _ := time.ParseDuration(c.Prompt)
	return Reply{Value: value.String(c.Prompt), Tokens: 100, Delay: delay}, nil
})

var errUnmocked = errors.New("no mock")

func mustRun(t fataler, s *Script, host Host, options Options) *Trace {
	trace, err := s.Run(context.Background(), host, options)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func placed(f *Fault) string {
	at := f.Range().Start
	return fmt.Sprintf("%d:%d %s %s", at.Line, at.Column, f.Origin, f)
}

// outcome spells a trace on one line: the result or error, then logs and swallowed errors.
func outcome(trace *Trace) string {
	parts := []string{value.JSON(trace.Result)}
	if trace.Error != nil {
		parts[0] = placed(trace.Error)
	}
	parts = append(parts, trace.Logs...)
	for _, f := range trace.Swallowed {
		parts = append(parts, "swallowed "+placed(f))
	}
	return strings.Join(parts, " | ")
}

func TestRuntime(t *testing.T) {
	const fails = "const fails = async f => { try { await f(); return 'ok' } catch (e) { return e.name } }\n"
	budget := int64(250)
	for _, c := range []struct {
		name, body, want string
		options          Options
	}{
		{name: "no result", want: "null"},
		{name: "an error that is kept", body: "let last\nlast = new Error('gave up')\nthrow last", want: "3:12 thrown Error: gave up"},
		{name: "an error that rejects", body: "await Promise.reject(new TypeError('gave up'))", want: "2:26 thrown TypeError: gave up"},
		{name: "no spaces", body: "let n=0;if(n){}else{n++}if(!n);else++n;if(!n);else;do++n;while(0);if(!n);else[n]=[n*2];return n", want: "6"},
		{name: "a rejection with null", body: "try { await Promise.reject(null) } catch (e) { return [e] }", want: "[null]"},
		{name: "deep calls", body: "const f = n => n ? f(n - 1) + 1 : 0; try { f(-1) } catch (e) { return [f(5000), e.name, e instanceof RangeError] }", want: `[5000,"RangeError",true]`},
		{name: "a name that is computed", body: "try { globalThis['Da' + 'te']['now']() } catch { return 'banned' }", want: `"banned"`},
		{name: "a schema that changes", body: "const S = { type: 'object' }; await agent('a', { schema: S }); S.type = 'array'; return agent('a', { schema: S }).catch(() => 'refused')", want: `"refused"`},
		{name: "using", body: `const r = n => ({ [Symbol.dispose]() { log(n); if (n === 'bad') throw 1 } })
			using last = r('last'), none = null
			const f = () => { using a = (r('a')), b = r('b'); return g(); function g() { log('body') } }
			f()
			try { using c = r('bad'); throw 2 } catch (e) { log([e.name, e.error, e.suppressed].join()) }
			{ using stack = new DisposableStack(); stack.defer(() => log('deferred')) }
			return 1 // the end`, want: "1 | body | b | a | bad | SuppressedError,1,2 | deferred | last"},
		{name: "Intl", body: `const list = (o, n) => new Intl.ListFormat('en', o).format(['a', 'b', 'c'].slice(0, n)), ago = new Intl.RelativeTimeFormat('en', { numeric: 'auto' })
			return [list({}, 3), list({ type: 'disjunction' }, 2), [1, 2].map(n => new Intl.PluralRules().select(n)), [2, 12, 23].map(n => new Intl.PluralRules('en', { type: 'ordinal' }).select(n)),
				ago.format(-1, 'day'), ago.format(1, 'hours'), ago.format(-3, 'week'), [...new Intl.Segmenter().segment('👍🏽a')].map(s => s.index)].join('; ')`,
			want: `"a, b, and c; a or b; one,other; two,other,few; yesterday; in 1 hour; 3 weeks ago; 0,4"`},
		{name: "no args", body: "return [typeof args, typeof meta, globalThis.agent === agent]", want: `["undefined","undefined",true]`},
		{name: "args", body: "return args", options: Options{Args: value.String("{}")}, want: `"{}"`},
		{name: "globals can be shadowed", body: "const args = 1, log = 2; return args + log", want: "3"},
		{name: "absent", body: "return 'process require fetch Buffer URL structuredClone TextEncoder atob crypto performance setInterval queueMicrotask WeakRef WebAssembly InternalError'.split(' ').filter(n => n in globalThis)", want: "[]"},
		{name: "banned", body: fails + "const D = Date; return Promise.all([Date.now, Math.random, () => new D, () => D(1), () => new (new D(0).constructor), () => eval('1'), () => new Function(''), () => fails.constructor('')].map(fails))",
			want: `["Error","Error","Error","Error","Error","EvalError","EvalError","EvalError"]`},
		{name: "allowed", body: "class D extends Date {}; return [new Date(0).toISOString(), new D(5) instanceof Date, (() => 1) instanceof Function, await Array.fromAsync([agent('a')])]", want: `["1970-01-01T00:00:00.000Z",true,true,["a"]]`},
		{name: "locales", body: "return [['B', 'a', 'a10', 'a9'].sort((a, b) => a.localeCompare(b, undefined, { numeric: true })), (1234.5).toLocaleString('en-US')]", want: `[["a","a9","a10","B"],"1,234.5"]`},
		{name: "a function's text", body: "return `${x => x ? 1 : 2}`", want: `"x => x ? 1 : 2"`},
		{name: "only data crosses", body: "return { f() {}, m: new Map([[1, 2]]), u: undefined, l: [() => 1, NaN], p: await parallel([() => new Set([1])]) }", want: `{"m":{},"l":[null,null],"p":[{}]}`},
		{name: "function result", body: "return () => 1", want: "1:1 bug TypeError: the result of a workflow cannot be a function"},
		{name: "cyclic result", body: "const a = {}; a.a = a; return a", want: "1:1 bug TypeError: the result of a workflow must be JSON: circular reference"},
		{name: "place of a bug", body: "const a = 'é😀' && await agent('null'); if (1) return a.field", want: "2:56 bug TypeError: cannot read property 'field' of null"},
		{name: "place of a name", body: "log(1)\nlog(0 || nope)", want: "3:10 bug ReferenceError: 'nope' is not defined | 1"},
		{name: "strict", body: "\n  loose = 1", want: "3:3 bug ReferenceError: 'loose' is not defined"},
		{name: "thrown error", body: "throw new RangeError('no')", want: "2:11 thrown RangeError: no"},
		{name: "thrown text", body: "\nthrow 'no'", want: "3:7 thrown no"},
		{name: "thrown null", body: "try { throw null } catch { return 1 }", want: "1"},
		{name: "rethrown bug", body: "try { null.x } catch (e) { throw e }", want: "2:12 bug TypeError: cannot read property 'x' of null"},
		{name: "rejection", body: "\n await agent('reject')", want: "3:8 runtime Busy: try later"},
		{name: "foreign errors", body: "return agent('reject').catch(e => [e instanceof Error, e.name, e.message, `${e}`])", want: `[false,"Busy","try later","Busy: try later"]`},
		{name: "bad calls", body: fails + "return Promise.all([{ schema: { type: 'array' } }, { isolation: 'remote' }, { unknown: 1, model: 'x' }].map(o => fails(() => agent('a', o))))", want: `["Error","Error","ok"]`},
		{name: "logs", body: "log({ a: 1 }); log(2); console.warn('a', { b: 1 }); return [log('x'), phase('p')]", want: `[null,null] | [object Object] | 2 | a {"b":1} | x`},
		{name: "parallel", body: "return parallel([() => agent('2s'), () => agent('reject'), () => null.x, () => agent('1s')])",
			want: `["2s",null,null,"1s"] | parallel[2] failed: cannot read property 'x' of null | parallel[1] failed: try later | swallowed 2:71 bug TypeError: cannot read property 'x' of null`},
		{name: "thunks start later", body: "const p = parallel([() => log('thunk')]); log('returned'); await p", want: "null | returned | thunk"},
		{name: "fan-out misuse", body: fails + "return Promise.all([() => parallel(() => 1), () => parallel([Promise.resolve()]), () => pipeline([1], [x => x]), () => pipeline(Array(4097)), () => pipeline(Array(4096))].map(fails))",
			want: `["TypeError","TypeError","TypeError","TypeError","ok"]`},
		{name: "pipeline", body: "return pipeline(['2s', '1s', 'null', 'u'], x => x === 'u' ? undefined : agent(x), (r, x, i) => (log(x), [r, i]))", want: `[["2s",0],["1s",1],null,[null,3]] | u | 1s | 2s`},
		{name: "no budget", body: "return [budget.total, budget.spent(), String(budget.remaining())]", want: `[null,0,"Infinity"]`},
		{name: "budget", body: fails + "return [await agent('a'), budget.remaining(), await parallel([() => agent('b'), () => agent('c')]), budget.spent(), budget.remaining(), await fails(() => agent('d')), await fails(() => parallel([() => 1])), await parallel([])]",
			options: Options{Budget: &budget, Spent: 100}, want: `["a",50,["b","c"],400,0,"WorkflowBudgetExceededError","WorkflowBudgetExceededError",[]]`},
		{name: "budget closes on a queue", body: "return pipeline(['a', 'b', 'c', 'd'], x => agent(x))", options: Options{Budget: &budget, Concurrency: 1}, want: `["a","b","c",null] | pipeline[3] failed: the token budget is spent (300 of 250)`},
		{name: "agent cap", body: "let n = 0; try { for (;; n++) await agent('a') } catch (e) { return [n, e.name] }", want: `[1000,"WorkflowAgentCapError"]`},
		{name: "timers", body: "clearTimeout(setTimeout(log, 1, 'no')); setTimeout(log, 20, 'b'); setTimeout(log, 10, 'a'); return Promise.race([agent('2h'), new Promise(r => setTimeout(r, 3600e3, 'late'))])", want: `"late" | a | b`},
		{name: "an error that nothing awaits", body: ";[1].forEach(async () => null.x); const late = Promise.reject(1); await agent('a'); late.catch(() => {}); agent('reject'); await agent('b')",
			want: "null | swallowed 2:31 bug TypeError: cannot read property 'x' of null"},
		{name: "a call that nothing awaits", body: "async function main() { await agent('a') }\nmain()", want: "null"},
		{name: "a fan-out that nothing awaits", body: "parallel([() => agent('a')])", want: "null"},
		{name: "replaced built-ins", body: "Error = Promise = Map = null; return parallel([() => agent('a')])", want: `["a"]`},
		{name: "a throw that cannot be read", body: "throw { get message() { throw 1 } }", want: "2:7 thrown [object Object]"},
		{name: "stall", body: "await agent('hang')", want: "2:7 runtime Error: the agent stalled on all 6 attempts"},
		{name: "picked order", body: "await pipeline(['a', 'b', 'c'], x => agent(x), log)", options: Options{Pick: func(due []*Call) int { return len(due) - 1 }}, want: "null | c | b | a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := outcome(mustRun(t, compile(t, c.body), echo, c.options)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestVirtualTime(t *testing.T) {
	for _, c := range []struct {
		body        string
		concurrency int
		want        time.Duration
	}{
		{"await pipeline(Array(33).fill('1h'), x => agent(x))", 0, 3 * time.Hour},
		{"await pipeline(Array(33).fill('1h'), x => agent(x))", 4, 9 * time.Hour},
		{"await agent('hang', { stallMs: 1000 })", 0, 6 * time.Second},
	} {
		if got := mustRun(t, compile(t, c.body), echo, Options{Concurrency: c.concurrency}).End.Time; got != c.want {
			t.Errorf("%s took %s, want %s", c.body, got, c.want)
		}
	}
}

func TestChildren(t *testing.T) {
	child := compile(t, "globalThis.mark = 1; if (args === 'nest') await workflow('x'); return [args, await agent('a'), budget.spent()]")
	host := hostFunc(func(c *Call) (Reply, error) {
		if c.Options == nil {
			return Reply{Script: child}, nil
		}
		return echo(c)
	})
	trace := mustRun(t, compile(t, "await agent('a'); return [await workflow({ scriptPath: 'c.js' }, { n: 1 }), await workflow('c', 'nest').catch(e => e.message), typeof mark]"), host, Options{})
	if got, want := outcome(trace), `[[{"n":1},"a",200],"workflow() cannot be called from a child workflow: they nest one level only","undefined"]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if len(trace.Agents) != 2 || len(trace.Children) != 2 || trace.Hits[child][0] != 2 {
		t.Errorf("the trace misses the children's part: %+v", trace)
	}

	child = compile(t, "\n\nargs.missing")
	if f := mustRun(t, compile(t, "await workflow('c')"), host, Options{}).Error; f.Script != child || f.Range().Start.Line != 4 {
		t.Errorf("a child's crash is placed at %s, not in the child", placed(f))
	}
}

func TestHalts(t *testing.T) {
	for _, c := range []struct {
		name, body, limit, want string
		line                    int
	}{
		{"loop", "log(1)\nfor (;;)\n  try { while (true) log.length } catch {}", "script_time=50ms", "script_time limit", 4},
		{"loop of promises", "await agent('a')\nwhile (true) await null", "script_time=50ms", "script_time limit", 3},
		{"loop of timers", "while (true) await new Promise(r => setTimeout(r, 1e9))", "script_time=50ms", "script_time limit", 2},
		{"hog", "const a = []\nfor (;;) a.push('x'.repeat(1e5) + a.length)", "script_memory=1MiB", "script_memory limit", 3},
		{"hog of small things", "globalThis.a = null\nfor (;;) a = { a }", "script_memory=1MiB", "script_memory limit", 3},
		{"hog of arguments", "const f = (() => f()).bind(null, ...Array(1000))\nf()", "script_memory=1MiB", "script_memory limit", 2},
		{"hog of nested binds", "let f = () => 1; for (let i = 0; i < 150; i++) f = f.bind(null); f(...Array(1000))", "script_memory=1MiB", "script_memory limit", 2},
		{"caught hog", "try { 'x'.repeat(1e8) } catch {}", "script_memory=1MiB", "script_memory limit", 2},
		{"swallowed hog", "await parallel([() => 'x'.repeat(1e8)])", "script_memory=1MiB", "script_memory limit", 2},
		{"endless log", "for (;;) log('a')", "script_memory=1MiB", "script_memory limit", 2},
		{"hog that catches", "const a = []\nfor (;;) try { a.push({}) } catch ({}) {}", "script_memory=1MiB", "script_memory limit", 3},
		{"one slow built-in", "let a = [1]; for (let i = 0; i < 60; i++) a = [a, a]; return a", "script_time=50ms", "script_time limit", 2},
		{"stuck", "log(1)\nawait new Promise(() => {})", "", "can never finish", 3},
		{"lacking", "\ntry { Temporal.Duration } catch {}", "", "has Temporal", 3},
		{"using in a loop's head", "for (using a of []) log(a)", "", "has `using`", 2},
		{"numbers in another language", "log(1234.5.toLocaleString('de-DE'))", "", "has toLocaleString() for de-DE", 2},
		{"another language", "new Intl.ListFormat('de')", "", "has Intl.ListFormat for de", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			defer func(time, heap int64) { limit.ScriptTime.Max, limit.ScriptHeap.Max = time, heap }(limit.ScriptTime.Max, limit.ScriptHeap.Max)
			if c.limit != "" {
				if err := limit.Set(c.limit); err != nil {
					t.Fatal(err)
				}
			}
			_, err := compile(t, c.body).Run(context.Background(), echo, Options{})
			halt, ok := errors.AsType[*Halt](err)
			// On a loaded machine the time can be up before the loop begins.
			if !ok || !strings.Contains(err.Error(), c.want) || halt.At.Start.Line != c.line && !strings.HasPrefix(c.limit, "script_time") {
				t.Errorf("got %v (%+v), want %s on line %d", err, halt, c.want, c.line)
			}
		})
	}
}

func TestRunsShareNothing(t *testing.T) {
	s := compile(t, "const seen = [globalThis.left, [].left, Symbol.keyFor(Symbol.for('k'))]; globalThis.left = Array.prototype.left = 1; return args ? null.x : seen")
	for _, args := range []value.Value{nil, value.Bool(true), nil} {
		if trace := mustRun(t, s, echo, Options{Args: args}); args == nil && outcome(trace) != `[null,null,"k"]` || trace.Hits[s][0] != 1 {
			t.Errorf("got %s and the counts %v", outcome(trace), trace.Hits[s])
		}
	}
}

func TestChildrenShareTheMemoryLimit(t *testing.T) {
	defer func(usual int64) { limit.ScriptHeap.Max = usual }(limit.ScriptHeap.Max)
	limit.ScriptHeap.Max = 4 << 20
	child := compile(t, "const held = new ArrayBuffer(1 << 20); await new Promise(go => setTimeout(go, 1))")
	host := hostFunc(func(*Call) (Reply, error) { return Reply{Script: child}, nil })
	mustRun(t, compile(t, "for (let i = 0; i < 8; i++) await workflow('c')"), host, Options{})
	_, err := compile(t, "await parallel(Array(8).fill(() => workflow('c')))").Run(t.Context(), host, Options{})
	if err == nil || !strings.Contains(err.Error(), "script_memory limit") {
		t.Errorf("got %v", err)
	}
}

func TestHostErrorCannotBeCaught(t *testing.T) {
	trace, err := compile(t, "try { await agent('unmocked') } catch { log('caught') }").Run(context.Background(), echo, Options{})
	if err != errUnmocked || len(trace.Logs) > 0 {
		t.Errorf("got %v and the logs %q", err, trace.Logs)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	host := hostFunc(func(c *Call) (Reply, error) { cancel(); return echo(c) })
	if _, err := compile(t, "agent('a'); for (;;);").Run(ctx, host, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
