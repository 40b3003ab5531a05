package script

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"cliplan/lang/value"
)

// A grammar lists the forms of each part of a script. In a form, § is a statement,
// ¶ a list of them, € an expression and ¤ a prompt. The first few forms of each end the nesting.
// For the built-ins, ∆ is any value, ™ a text, № a number, ∑ a list and ∂ a date.
var grammar = map[rune][]string{
	'¶': {"§", "§\n§", "§ §\n§"},
	'¤': {"'null'", "'reject'", "'text'", "'5ms'", "'20ms'", "'5ms'", "`p${n}`", "JSON.stringify(€) ?? 'none'"},
	'§': {
		"n++;", "log(`n=${n}`);", "phase('P' + n % 3);", "seen.push(await agent(¤));",
		"seen.push(€);", "x = (€);", "log(JSON.stringify(€));", "x ??= €;", "x &&= €;",
		"if (€) §", "if (€) § else §", "if(€){¶}else if(€){¶}", "if (n > 4) return €;", "if (n > 6) throw new RangeError('r');",
		"for (const item of [1, 2]) §", "for (let i = 0; i < 3; i++) { if (i == n % 3) continue; ¶ }", "for (const key in { a: 1, b: 2 }) { x = key; § }",
		"{ let i = 2; while (i--) § }", "do § while (false);", "{ let i = 0; while (budget.remaining() > 300 && i++ < 3) await agent(¤); }",
		"switch (n % 3) { case 0: § case 1: § break; case 5: default: § }",
		"try { ¶ } catch { § }", "try { ¶ } catch (e) { log(e.name); } finally { § }", "try { ¶ } catch ({ name }) { x = name }",
		"try { try { § } catch (e) { throw e } } catch (e) { seen.push(e instanceof Error) }",
		"{ const { a = €, ...rest } = args; seen.push(a, rest); }", "for await (const v of [agent('5ms'), €]) seen.push(v);",
		"await new Promise(go => setTimeout(go, 5));", "setTimeout(() => log('timer ' + n), 10);", "agent(¤).then(v => seen.push(v), () => n++);",
		"{ class K { v = n; static of(v) { return v ? new K : null } get twice() { return this.v * 2 } } x = K.of(€)?.twice }",
		"{ function* g() { yield n; yield* [1, 2] } seen.push([...g()]) }", "{ x = n\n++n\n}", "// if (x) agent('no')\n§",
	},
	'€': {
		"n", "x", "null", "0", "'é😀'", "args.list", "undefined", "budget.spent()",
		"await agent(¤)", "await agent(¤).catch(e => e.name)", "(await agent(¤)).length", "(await agent(¤))?.length",
		"€ && €", "€ || €", "((€) ?? (€))", "€ ? € : €", "!(€)", "(€, €)", "[€, €]", "({ k: €, n })", "typeof (€)", "(€) === (€)", "n / 3 + 0.1",
		"`<${JSON.stringify(€)}>`", "args.list.map(v => v > n ? v : -v).sort((a, b) => a - b)", "String(n * 1e21).replace(/(?<d>\\d)e/g, '$<d>E')",
		"await (async () => { ¶ })()", "await (async v => v ? € : €)(€)",
		"await parallel([async () => (€), async () => { ¶ }, () => agent('20ms')])", "await parallel(args.list.map(v => () => agent(v * 5 + 'ms')))",
		"await pipeline(args.list, async v => (€), async (r, v, i) => [r, v, i, €])", "await pipeline([¤, ¤, ¤], p => agent(p), async r => { § return r })",
		"await Promise.all([agent(¤), agent(¤)])", "await Promise.race([agent(¤), new Promise(go => setTimeout(go, 10))])",
		"(await Promise.allSettled([agent(¤), agent(¤)])).map(r => r.status)",
	},
	'∆': {"™", "№", "∑", "({ at: ∂ })", "™", "№", "({ b: ∆, 2: ∆, a: undefined, 1: null })", "JSON.parse(JSON.stringify([∆]))", "Object.fromEntries(∑.map((v, i) => [v, i]))", "∑.includes(№)", "™ < ™", "∆ == ∆"},
	'™': {
		"'a b,C  d'", "'Éé ß İ ǆ'", "' 1e3 '", `'src/A_b-2.go:10\n\t"q"\\'`, "''", "'😀x'", `'\0\u2028'`, "'file10'", "'file9'", "'0x1F'",
		"™.toUpperCase()", "™.toLowerCase()", "™.toLocaleUpperCase()", "™.trim()", "™.slice(№ % 9)", "™.substring(№, 2)", "™.padStart(12, ™)", "™.normalize('NFD')", "(™ + ™)", "String(™.at(-1))", "encodeURIComponent(™)",
		`™.replace(/\W+/g, '-')`, `™.replace(/(\p{L})(\p{L})/gu, '$2$1$$')`, `™.replace(/^\s*|\b\w/gm, c => c + '.')`, "™.replaceAll('', '|')", "String(№)", "(№).toFixed(2)", "(№).toPrecision(3)", "(№).toExponential(1)", "Math.trunc(№ % 1e9).toString(36)",
		"(№).toLocaleString()", "(№).toLocaleString('en-US', { style: 'percent', maximumFractionDigits: 1 })", "new Intl.NumberFormat('en', { notation: 'compact' }).format(№)",
		"Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' }).format(№)", "new Intl.ListFormat('en').format(∑.map(String))", "new Intl.PluralRules('en').select(№)",
		"∑.join(™)", "String(JSON.stringify(∆, null, 2))", "∂.toISOString()", "∂.toUTCString()", "∂.toDateString()", "∂.toLocaleDateString('en-US', { month: 'long', day: 'numeric', timeZone: 'UTC' })",
		"∂.toLocaleDateString()", "new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeZone: 'UTC' }).format(∂)",
	},
	'№': {
		"0.1", "(-0)", "1234567.895", "2.5", "1e21", "1e-7", "NaN", "(2 ** 53)", "(-1.005)", "(1 / 0)", "1", "1000",
		"(№ + №)", "(№ * №)", "(№ / №)", "(№ % №)", "(№ | 0)", "Math.round(№)", "Math.max(...∑)", "Math.sqrt(№)", "Number(™)", "parseInt(™)", "parseFloat(™)", "™.length", "™.indexOf(™)", "™.localeCompare(™)",
		"™.localeCompare(™, 'en', { numeric: true, sensitivity: 'base' })", "∂.getTime()", "∂.getUTCDay()", "∂.getHours()",
	},
	'∑': {
		"[10, 9, 1]", "['b', 'A', 'a', 'é', 'B_1', 'b-1', 'b.1']", "[]", "[null, undefined, , [1]]", "[™, ™, ™]", "[№, №, №]",
		"™.split(/[ ,]/)", "[...™]", `[...™.matchAll(/\w(?<n>\d)?/g)].map(m => m.index + (m.groups.n ?? ''))`, "∑.sort()", "∑.map(String).sort((a, b) => a.localeCompare(b))", "∑.toReversed()", "[...new Set(∑)]",
		"∑.flatMap(v => [v, ∑])", "∑.filter(Boolean)", "Object.entries(∑)", "∑.slice(№)",
	},
	'∂': {
		"new Date(0)", "new Date('2026-02-28')", "new Date('2026-03-01T23:59:59.5+02:00')", "new Date(Date.UTC(2024, 13, 31))",
		"new Date('Jan 5, 2026 10:00 GMT')", "new Date('2026-01-02 03:04:05')", "new Date('2026/01/02')", "new Date('2026-13-01')", "new Date(2026, 0, 31, 25)", "new Date(№ % 1e12 * 1000 % 4e12)", "new Date(∂.getTime() + 864e5)",
	},
}

func generated(seed uint64) (body string, options Options) {
	r := rand.New(rand.NewPCG(seed, 1))
	args, _ := value.ParseJSON(`{"list": [3, 1, 2], "b": "text"}`)
	body = generate(r, "let n = 0, x; const seen = []\n¶\n¶\nreturn [n, x, seen.length, €]", 2+r.IntN(4))
	return body, Options{Args: args, Budget: new(int64(300 + r.IntN(3000))), Concurrency: 1 + r.IntN(4)}
}

func generate(r *rand.Rand, form string, depth int) string {
	var text strings.Builder
	for _, c := range form {
		forms := grammar[c]
		if forms == nil {
			text.WriteRune(c)
			continue
		}
		if depth <= 0 {
			forms = forms[:min(len(forms), 4)]
		}
		text.WriteString(generate(r, forms[r.IntN(len(forms))], depth-1))
	}
	return text.String()
}

// summary spells a trace as testdata/reference.mjs does, less the engine's own wording of errors.
func summary(trace *Trace) value.Value {
	var calls, logs, phases []string
	for _, c := range trace.Agents {
		calls = append(calls, c.Prompt+" in "+c.Phase)
	}
	for _, line := range trace.Logs {
		if start, _, failed := strings.Cut(line, "] failed: "); failed {
			line = start + "] failed"
		}
		logs = append(logs, line)
	}
	phases = append(phases, trace.Phases...)
	name := ""
	if trace.Error != nil {
		name = trace.Error.Name
	}
	return value.ObjectOf(value.M("result", trace.Result), value.M("error", value.String(name)), value.M("calls", value.Strings(calls)), value.M("logs", value.Strings(logs)),
		value.M("phases", value.Strings(phases)), value.M("spent", value.Int(trace.Spent)), value.M("ms", value.Int(trace.End.Time.Milliseconds())))
}

var seeds = flag.Uint64("seeds", 60, "how many generated scripts of each sort to compare with Node")

// Node runs the text as written, so this also shows that the counters change nothing.
// After a change to the runtime or the engine, try -seeds 10000.
func TestSameAsNode(t *testing.T) {
	t.Run("control", func(t *testing.T) { compareWithNode(t, generated) })
	t.Run("values", func(t *testing.T) {
		compareWithNode(t, func(seed uint64) (string, Options) {
			_, options := generated(0)
			r := rand.New(rand.NewPCG(seed, 2))
			return generate(r, "const v = ∆; log(JSON.stringify(v)); log(`${v}`); await agent('>' + JSON.stringify(v)); return JSON.stringify([v])", 1+r.IntN(3)), options
		})
	})
}

func compareWithNode(t *testing.T, script func(seed uint64) (string, Options)) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("Node.js is not installed")
	}
	var jobs, got value.List
	for seed := range *seeds {
		body, options := script(seed)
		jobs = append(jobs, value.ObjectOf(value.M("body", value.String(body)), value.M("args", options.Args), value.M("total", value.Int(*options.Budget)), value.M("concurrency", value.Int(options.Concurrency))))
		got = append(got, summary(mustRun(t, compile(t, body), echo, options)))
	}
	reference := exec.CommandContext(t.Context(), node, "testdata/reference.mjs")
	reference.Stdin, reference.Stderr, reference.Env = strings.NewReader(value.JSON(jobs)), os.Stderr, append(os.Environ(), "LC_ALL=en_US.UTF-8")
	output, err := reference.Output()
	want, unreadable := value.ParseJSONL(string(output))
	if err != nil || unreadable != nil || len(want) != len(got) {
		t.Fatalf("Node gave %d outcomes of %d: %v, %v", len(want), len(got), err, unreadable)
	}
	for seed := range want {
		if !value.Equal(want[seed], got[seed]) {
			t.Errorf("seed %d:\n%s\nNode    %s\ncliplan %s", seed, jobs[seed].(*value.Object).Get("body"), value.JSON(want[seed]), value.JSON(got[seed]))
		}
	}
}

func TestEndsItem(t *testing.T) {
	const body = `await parallel([() => agent('yes'), async () => agent('yes'), () => agent('no').catch(log), () => { agent('no') }])
await pipeline([1], () => agent('yes'), () => (() => agent('no'))().catch(log), () => Promise.resolve().then(() => agent('no')))
await Array.fromAsync([1], () => agent('no'))
await pipeline([1], () => agent(agent('no') && 'yes'))
await agent('no')`
	for _, c := range mustRun(t, compile(t, body), hostFunc(func(*Call) (Reply, error) { return Reply{Value: value.String("")}, nil }), Options{}).Agents {
		if got := c.EndsItem(); got != (c.Prompt == "yes") {
			t.Errorf("the call at %s: got %v", c.Range(), got)
		}
	}
}

// The sweep relies on this to leave out runs.
func TestNullAndRejectionEndAnItemAlike(t *testing.T) {
	compared := 0
	for seed := range uint64(60) {
		body, options := generated(seed)
		s := compile(t, body)
		calls := mustRun(t, s, echo, options).Agents
		for _, failing := range calls[:min(len(calls), 8)] {
			if !failing.EndsItem() {
				continue
			}
			run := func(reply Reply) string {
				trace := mustRun(t, s, hostFunc(func(c *Call) (Reply, error) {
					if c.Index == failing.Index {
						return reply, nil
					}
					return echo(c)
				}), options)
				trace.Logs = slices.DeleteFunc(trace.Logs, func(line string) bool { return strings.Contains(line, "] failed: ") })
				return value.JSON(summary(trace))
			}
			if null, rejected := run(Reply{Value: value.Null{}}), run(Reply{Reject: &Rejection{"Error", "x"}}); null != rejected {
				t.Fatalf("seed %d, call %d:\n%s\nnull     %s\nrejected %s", seed, failing.Index, body, null, rejected)
			}
			compared++
		}
	}
	if compared < 15 {
		t.Errorf("only %d calls were compared", compared)
	}
}
