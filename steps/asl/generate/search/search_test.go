package search

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

func compile(t testing.TB, definition string) *machine.Machine {
	t.Helper()
	definition = strings.NewReplacer("\t", "  ", "TASK", "Type: Task, Resource: 'arn:aws:states:::lambda:invoke'").Replace(definition)
	source := &lang.Source{Name: "test.yaml", Text: definition}
	tree, diags := machine.Parse(source)
	if tree == nil {
		t.Fatal(diags)
	}
	m, diags := machine.Compile(source, tree, machine.Options{})
	if m == nil {
		t.Fatal(diags)
	}
	return m
}

// findings returns a line for each gap and crash, having checked the search's claims by runs of its own.
func findings(t testing.TB, m *machine.Machine) (*Result, []string) {
	t.Helper()
	r, err := Find(context.Background(), m, Options{})
	if err != nil {
		t.Fatal(err)
	}
	met := map[Goal]bool{}
	for _, c := range r.Cases {
		replay(t, m, c, met)
	}
	var lines []string
	for _, gap := range r.Gaps {
		if met[gap.Goal] = true; gap.Reason != Behind {
			lines = append(lines, fmt.Sprintf("%v: %s", gap.Goal, gap.Reason))
		}
	}
	for _, g := range Goals(m) {
		if !met[g] {
			t.Errorf("no case meets %v, and it is no gap", g)
		}
	}
	for _, c := range r.Crashes {
		lines = append(lines, c.Failure.State.Name+": "+c.Failure.Name())
	}
	return r, lines
}

func replay(t testing.TB, m *machine.Machine, c *Case, met map[Goal]bool) {
	sc, calls := scenario{input: c.Input, context: c.Context}, c.Calls
	if c.Seed != nil {
		sc.seed = *c.Seed
	}
	outcome, err := m.Run(context.Background(), new(searcher).execution(sc, func(*machine.Call) (next Answer) {
		next, calls = calls[0].Answer, calls[1:]
		return next
	}, func(e *machine.Event) {
		switch e.Kind {
		case machine.Entered:
			met[Goal{State, e.State, 0}] = true
		case machine.Chose:
			met[Goal{Rule, e.State, e.Index}] = true
		case machine.Caught:
			met[Goal{Catcher, e.State, e.Index}] = true
		case machine.Erred:
			met[Goal{Retrier, e.State, e.State.RetrierFor(e.Failure)}] = true
		}
	}))
	if err != nil || outcome.Status != c.Outcome.Status || !value.Equal(outcome.Output, c.Outcome.Output) {
		t.Errorf("the case for %v does not end as it says: %v", c.Goals[0], err)
	}
}

const ends = `
	Yes: {Type: Pass, End: true}
	No: {Type: Pass, End: true}`

// Each condition is solved both ways, on data that has come through a Task.
func TestJSONataConditions(t *testing.T) {
	for _, condition := range []string{
		`$in.total > 100 and $in.total <= 100.5`, `$in.a = 'x' and ($in.b != 'y' or $in.c) and $not($in.d)`,
		`$in.a > $in.b and $in.b > $in.c + 10`, `$in.price * $in.quantity >= 1000`, `$in.n % 7 = 3`, `$in.done / $in.all > 0.9`, `-$in.n > 5`,
		`$exists($in.token) and $in.token != null and $in.token != ''`, `$not($exists($in.error))`, `$boolean($in.next)`,
		`$count($in.items) > 3`, `$count($in.items) = 0`, `$count($in.items[status = 'failed']) >= 2`, `$exists($in.items[price > 50 and stock = 0])`,
		`$count($in.items[ok = true]) = $count($in.items)`, `$sum($in.items.(price * quantity)) > 500`, `$sum($in.items.price) = 77`,
		`$max($in.scores) > 90`, `$min($in.scores) < 0`, `$average($in.scores) >= 75`, `$in.items[0].tags[-1] = 'z'`, `$in.tags[-3] = 'x'`, `$toMillis($in.day, '[D01]/[M01]/[Y0001]') > $millis()`,
		`$in.region in ['eu', 'us']`, `'admin' in $in.roles`, `'x' in $in.users.name`, `$in.items[id = $in.wanted].price > 9`,
		`$contains($in.text, 'urgent')`, `$contains($lowercase($in.text), 'urgent')`, `$contains($in.mail, /^[a-z]+@[a-z]+\.(com|org)$/)`,
		`$count($match($in.code, /^[A-Z]{3}-\d{4}$/)) > 0`, `$uppercase($trim($in.word)) = 'GO'`, `$length($in.name) > 40`,
		`$substring($in.key, 2, 3) = 'abc'`, `$substring($in.key, -4) = '.csv'`, `$substringAfter($in.key, '/') = 'b'`, `$substringBefore($in.key, '/') = 'a'`,
		`$split($in.key, '.')[-1] = 'pdf'`, `$split($in.arn, ':')[4] = '42'`, `$in.a & '-' & $in.b = 'left-right'`, `$join($in.parts, ',') = 'a,b,c'`,
		`$number($in.count) > 10`, `$string($in.code) = '404'`, `$parse($in.body).result.state = 'ok'`, `$parse($base64decode($in.data)).n = 7`,
		`$toMillis($in.due) < $millis()`, `$in.due > $now()`, `$millis() - $toMillis($in.since) > 86400000`, `$type($in.x) = 'array'`,
		`$count($keys($in.errors)) > 0`, `$lookup({'gold': 3, 'silver': 2}, $in.tier) = 2`, `$merge([{'on': false}, $in.options]).on`,
		`($rate := $in.vip ? 0.2 : 0; $in.total * $rate > 100)`, `($in.kind = 'a' ? $in.x : 0) > 5`,
		`$count($filter($in.items, function($v) { $v.age >= 18 })) > 1`, `$sum($map($in.items, function($v) { $v.cost })) > 40`,
		`$reduce($in.items, function($sum, $v) { $sum + $v.n }, 0) > 40`, `($big := function($n) { $n > 1000 }; $big($in.size))`,
		`$in.items ~> $count() > 4`, `$round($in.ratio * 100) = 42`, `$abs($in.a - $in.b) > 10`, `$count($distinct($in.ids)) > 2`,
		`$count($append($in.a, $in.b)) > 5`, `$count($partition($in.all, 3)) > 2`, `$states.context.Execution.Input.mode = 'dry'`,
		`$states.context.Execution.Name = 'nightly'`, `$random() < 0.2`, `$in.items.status = 'done'`, `$in.*.state = 'on'`,
		`$in.object.count = null`, `$in.tags.libraryId ? true : false`, `($in.items ~> $single(function($v) { $v.id = 7 })).name = 'x'`,
		`($in ~> $sift(function($v) { $v != null })).mode = 'x'`, `($rest := [$filter($in.items, function($v, $i) { $i > 0 })]; $rest[0].id = 3)`,
		`$sort($in.items, function($a, $b) { $a.n > $b.n })[0].name = 'x'`, `$in.items^(n)[0].name = 'x'`,
	} {
		t.Run(condition, func(t *testing.T) {
			_, lines := findings(t, compile(t, `
QueryLanguage: JSONata
StartAt: Get
States:
	Get: {TASK, Assign: {in: '{% $states.result.Payload %}'}, Next: Test}
	Test: {Type: Choice, Default: No, Choices: [{Next: Yes, Condition: `+value.JSON(value.String("{% "+condition+" %}"))+`}]}`+ends))
			if lines != nil {
				t.Error(lines)
			}
		})
	}
}

func TestJSONPathConditions(t *testing.T) {
	for _, test := range [][2]string{
		{"$", `And: [{Variable: $.x.n, NumericGreaterThan: 0}, {Variable: $.x.n, NumericLessThan: 1}]`},
		{"$", `And: [{Variable: $.x.a, IsPresent: true}, {Not: {Variable: $.x.a, IsNull: true}}, {Variable: $.x.a, StringEqualsPath: $.x.b}]`},
		{"$", `Or: [{Variable: $.x.a, IsNumeric: false}, {Variable: $.x.b, IsTimestamp: true}]`},
		{"$.key", `And: [{Variable: $.x, StringMatches: 'in/*'}, {Variable: $.x, StringMatches: '*.csv'}]`},
		{"$.due", `Variable: $.x, TimestampLessThanPath: $$.State.EnteredTime`},
		{"$.name", `And: [{Variable: $.x, StringGreaterThan: m}, {Variable: $.x, StringLessThan: n}]`},
		{"States.ArrayLength($.list)", `Variable: $.x, NumericGreaterThan: 10`},
		{"States.ArrayContains($.list, 'a')", `Variable: $.x, BooleanEquals: true`},
		{"States.ArrayContains(States.Array('a', 'b'), $.v)", `Variable: $.x, BooleanEquals: true`},
		{"States.ArrayGetItem(States.StringSplit($.key, '/'), 2)", `Variable: $.x, StringEquals: raw`},
		{"States.MathAdd($.a, $.b)", `Variable: $.x, NumericEquals: 99`},
		{"States.Format('{}:{}', $.a, $.b)", `Variable: $.x, StringEquals: 'p:q'`},
		{"States.StringToJson(States.Base64Decode($.data))", `Variable: '$.x.a[1]', NumericEquals: 5`},
		{"States.JsonToString($.item)", `Variable: $.x, StringMatches: '*Z*'`},
		{"States.JsonMerge($.a, $.b, false)", `Variable: $.x.on, BooleanEquals: true`},
		{"States.ArrayLength(States.ArrayPartition($.all, 4))", `Variable: $.x, NumericEquals: 3`},
		{"States.ArrayLength(States.ArrayRange(1, $.n, 1))", `Variable: $.x, NumericEquals: 9`},
		{"States.MathRandom(1, 10)", `Variable: $.x, NumericGreaterThan: 7`},
		{"$.list[?(@.state == 'bad' && @.n > 3)]", `Variable: '$.x[0]', IsPresent: true`},
		{"States.ArrayLength($.list[?(@.error)])", `Variable: $.x, NumericGreaterThan: 0`},
		{"$..list[?(@.state==bad)]", `Variable: '$.x[0].level', StringEquals: high`},
		{"$.list[*].id", `Variable: '$.x[2]', StringEquals: c`},
		{"$.list[-3].id", `Variable: $.x, StringEquals: c`},
		{"$.list[1:]", `Variable: '$.x[0]', IsPresent: true`},
		{"States.ArrayGetItem($.list[?(@.id==$.wanted)].name, 0)", `Variable: $.x, StringEquals: a`},
		{"States.ArrayGetItem($.list[?(@.id =~ /SBJ.*?/i)].id, 0)", `Variable: $.x, StringEquals: SBJ7`},
		{"States.ArrayGetItem($.list[*].name, $.index)", `Variable: $.x, StringEquals: a`},
	} {
		t.Run(test[0]+" "+test[1], func(t *testing.T) {
			_, lines := findings(t, compile(t, `
StartAt: Get
States:
	Get: {TASK, OutputPath: $.Payload, Next: Shape}
	Shape: {Type: Pass, Parameters: {x.$: `+value.JSON(value.String(test[0]))+`}, Next: Test}
	Test: {Type: Choice, Default: No, Choices: [{Next: Yes, `+test[1]+`}]}`+ends))
			if lines != nil {
				t.Error(lines)
			}
		})
	}
}

func TestMachines(t *testing.T) {
	for _, test := range []struct {
		name, states string
		want         []string
	}{
		{"polling that gives up after a count", `
	A: {Type: Pass, Result: {n: 0}, Next: Poll}
	Poll: {TASK, ResultPath: $.job, Next: Done}
	Done: {Type: Choice, Default: Count, Choices: [{Variable: $.job.Payload.state, StringEquals: DONE, Next: Yes}, {Variable: $.n, NumericGreaterThan: 120, Next: No}]}
	Count: {Type: Pass, Parameters: {n.$: 'States.MathAdd($.n, 1)'}, Next: Poll}` + ends, nil},
		{"a loop of fixed length", `
	A: {Type: Pass, Result: {n: 0}, Next: Count}
	Count: {Type: Pass, Parameters: {n.$: 'States.MathAdd($.n, 1)'}, Next: Done}
	Done: {Type: Choice, Default: Count, Choices: [{Variable: $.n, NumericEquals: 500, Next: Yes}]}
	Yes: {Type: Succeed}`, nil},
		{"a catcher that loops back until a count", `
	A: {Type: Pass, Assign: {n: 0}, Next: Try}
	Try: {TASK, Next: Yes, Catch: [{ErrorEquals: [States.ALL], Assign: {n.$: 'States.MathAdd($n, 1)'}, Next: Again}]}
	Again: {Type: Choice, Default: No, Choices: [{Variable: $n, NumericLessThan: 3, Next: Try}]}` + ends, nil},
		{"flags set on two earlier branches", `
	A: {Type: Choice, Default: A0, Choices: [{Variable: $.a, BooleanEquals: true, Next: A1}]}
	A0: {Type: Pass, Result: 0, ResultPath: $.p, Next: B}
	A1: {Type: Pass, Result: 1, ResultPath: $.p, Next: B}
	B: {Type: Choice, Default: B0, Choices: [{Variable: $.b, BooleanEquals: true, Next: B1}]}
	B0: {Type: Pass, Result: 0, ResultPath: $.q, Next: C}
	B1: {Type: Pass, Result: 1, ResultPath: $.q, Next: C}
	C: {Type: Choice, Default: No, Choices: [{And: [{Variable: $.p, NumericEquals: 0}, {Variable: $.q, NumericEquals: 0}], Next: Yes}]}` + ends, nil},
		{"the cause of a caught error, out of a branch", `
	A: {Type: Parallel, Next: No, Catch: [{ErrorEquals: [States.ALL], Next: Parse}], Retry: [{ErrorEquals: [Busy]}, {ErrorEquals: [Never], MaxAttempts: 0}],
		Branches: [{StartAt: Work, States: {Work: {TASK, End: true}}}]}
	Parse: {Type: Pass, Parameters: {e.$: $.Error, c.$: States.StringToJson($.Cause)}, Next: Test}
	Test: {Type: Choice, Default: No, Choices: [{And: [{Variable: $.e, StringEquals: Denied}, {Variable: $.c.code, NumericEquals: 403}], Next: Yes}]}` + ends, nil},
		{"results of iterations, from batches of a reader", `
	A: {Type: Map, Next: Test, ItemBatcher: {MaxItemsPerBatchPath: $.size, BatchInput: {run.$: $.run}},
		ItemReader: {Resource: 'arn:aws:states:::s3:getObject', ReaderConfig: {InputType: CSV, CSVHeaderLocation: FIRST_ROW}, Parameters: {Bucket: b, Key.$: $.key}},
		ItemSelector: {row.$: $$.Map.Item.Value.sku},
		ItemProcessor: {ProcessorConfig: {Mode: DISTRIBUTED, ExecutionType: EXPRESS}, StartAt: Each, States: {
			Each: {Type: Choice, Default: Work, Choices: [{And: [{Variable: '$.Items[0].row', StringEquals: x}, {Variable: $.BatchInput.run, NumericEquals: 7}], Next: Skip}]},
			Skip: {Type: Pass, Result: {Payload: {ok: true}}, End: true}, Work: {TASK, End: true}}}}
	Test: {Type: Choice, Default: No, Choices: [{Variable: '$[0].Payload.ok', BooleanEquals: true, Next: Yes}]}` + ends, nil},
		{"more failures than are tolerated", `
	A: {Type: Map, Next: Yes, ToleratedFailureCount: 5, Catch: [{ErrorEquals: [States.ExceedToleratedFailureThreshold], Next: No}],
		ItemProcessor: {ProcessorConfig: {Mode: DISTRIBUTED, ExecutionType: STANDARD}, StartAt: Work, States: {Work: {TASK, End: true}}}}` + ends, nil},
		{"a race between branches", `
	A: {Type: Parallel, Next: No, Catch: [{ErrorEquals: [Won], Next: Yes}], Branches: [
		{StartAt: Work, States: {Work: {TASK, Next: Win}, Win: {Type: Fail, Error: Won}}},
		{StartAt: Timer, States: {Timer: {Type: Wait, Seconds: 600, Next: Late}, Late: {Type: Fail, Error: Won}}}]}` + ends,
			[]string{`the state "No": no run got past "A"`}},
		{"a loop with no way out but an error", `
	A: {TASK, Parameters: {id.$: $.id}, ResultPath: null, Next: Test}
	Test: {Type: Choice, Default: A, Choices: [{Variable: $$.Execution.RedriveCount, NumericEquals: 1, Next: Yes}]}
	Yes: {Type: Succeed}`, []string{`rule 1 of "Test": what it tests does not lead back to the input or to a task's result`}},
		{"a Lambda's result read without its Payload", `
	A: {TASK, Next: Test}
	Test: {Type: Choice, Default: No, Choices: [{Variable: $.ok, BooleanEquals: true, Next: Yes}]}` + ends, []string{
			`rule 1 of "Test": the state fails before that, with States.Runtime`, `the Default of "Test": the state fails before that, with States.Runtime`,
			`the state "Yes": "Test" fails before it, with States.Runtime`, `the state "No": "Test" fails before it, with States.Runtime`, "Test: States.Runtime",
		}},
		{"a catcher that drops what the next state reads", `
	A: {TASK, ResultPath: $.r, Next: Tell, Catch: [{ErrorEquals: [States.ALL], Next: Undo}]}
	Undo: {TASK, Parameters: {id.$: $.id}, End: true}
	Tell: {TASK, Parameters: {id.$: $.id}, End: true}`, []string{"Undo: States.Runtime"}},
		{"a rule hidden by an earlier one, and no Default", `
	A: {Type: Choice, Choices: [{Variable: $.n, NumericGreaterThan: 1, Next: Yes}, {Variable: $.n, NumericGreaterThan: 5, Next: No}]}` + ends,
			[]string{`rule 2 of "A": no data was found that passes it and also the rules and Choices before it`, "A: States.Runtime"}},
		{"true and false need no Default", `
	A: {Type: Choice, Choices: [{Variable: $.b, BooleanEquals: true, Next: Yes}, {Variable: $.b, BooleanEquals: false, Next: No}]}` + ends, nil},
		{"a catcher for a failed expression", `
	A: {QueryLanguage: JSONata, Type: Map, Items: '{% $states.input.list %}', Next: Yes, Catch: [{ErrorEquals: [States.QueryEvaluationError], Next: No}],
		ItemProcessor: {StartAt: Each, States: {Each: {Type: Pass, End: true}}}}` + ends, nil},
		{"JSON that a template spells", `
	A: {Type: Pass, End: true, Parameters: {x.$: "States.StringToJson(States.Format('[\"{}\", {}]', $.k, $.v))"}}`, nil},
		{"a queue that shrinks", `
	A: {Type: Choice, Default: Yes, Choices: [{Variable: '$.queue[0]', IsPresent: true, Next: Work}]}
	Work: {TASK, Parameters: {id.$: '$.queue[0].id'}, ResultPath: null, Next: Pop}
	Pop: {Type: Pass, Parameters: {queue.$: '$.queue[1:]'}, Next: A}
	Yes: {Type: Succeed}`, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, got := findings(t, compile(t, "StartAt: A\nStates:"+test.states))
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestCrashIsTheOneThatCannotBeAvoided(t *testing.T) {
	r, _ := findings(t, compile(t, `
StartAt: A
States:
	A: {Type: Pass, End: true, Parameters: {x.$: "States.Format('{}{}', $.given, $neverAssigned)"}}`))
	if len(r.Crashes) != 1 || get(r.Crashes[0].Input, value.Key("given")) == nil {
		t.Errorf("want one crash with all the input that the field reads, got %v", r.Crashes)
	}
}

func TestCasesSitOnBoundaries(t *testing.T) {
	r, _ := findings(t, compile(t, `
StartAt: A
States:
	A: {Type: Choice, Default: No, Choices: [{Variable: $.total, NumericGreaterThan: 99.99, Next: Yes}]}`+ends))
	var got []string
	for _, c := range r.Cases {
		got = append(got, value.JSON(c.Input))
	}
	if diff := cmp.Diff([]string{`{"total":100}`, `{"total":99.99}`}, got); diff != "" {
		t.Error(diff)
	}
}

// Each test of a rule decides it in some case, and each bound is met exactly.
func TestPartsOfARuleGetCases(t *testing.T) {
	for rule, want := range map[string][]string{
		`Or: [{Variable: $.c, StringEquals: US}, {Variable: $.c, StringEquals: CA}]`:                 {`{"c":"US"}`, `{"c":"OTHER"}`, `{"c":"CA"}`},
		`And: [{Variable: $.n, NumericGreaterThanEquals: 18}, {Variable: $.n, NumericLessThan: 65}]`: {`{"n":18}`, `{"n":17}`, `{"n":65}`},
		`And: [{Variable: $.n, IsPresent: true}, {Variable: $.n, NumericEquals: 1}]`:                 {`{"n":1}`, `{}`, `{"n":2}`},
		`Condition: '{% $states.input.n >= 18 and $not($states.input.n >= 65) %}'`:                   {`{"n":18}`, `{"n":17}`, `{"n":65}`},
	} {
		language := "JSONPath"
		if strings.HasPrefix(rule, "Condition") {
			language = "JSONata"
		}
		r, _ := findings(t, compile(t, "StartAt: A\nStates:\n\tA: {Type: Choice, QueryLanguage: "+language+", Default: No, Choices: [{Next: Yes, "+rule+"}]}"+ends))
		var got []string
		for _, c := range r.Cases {
			got = append(got, value.JSON(c.Input))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(rule, diff)
		}
	}
}

// A long definition of many choices and handlers is covered whole, within the bound on work.
func TestLargeMachine(t *testing.T) {
	var states strings.Builder
	const n = 60
	for i := range n {
		fmt.Fprintf(&states, `
	T%[1]d: {TASK, Parameters: {v.$: $.in%[1]d}, ResultPath: $.r%[1]d, Next: C%[1]d, Retry: [{ErrorEquals: [Busy]}], Catch: [{ErrorEquals: [States.ALL], Next: Stop}]}
	C%[1]d: {Type: Choice, Default: Stop, Choices: [{Variable: $.r%[1]d.Payload.s, StringEquals: ok, Next: T%[2]d}, {Variable: $.r%[1]d.Payload.s, StringEquals: again, Next: T%[1]d}]}`, i, i+1)
	}
	_, lines := findings(t, compile(t, fmt.Sprintf("StartAt: T0\nStates:%s\n\tT%d: {Type: Succeed}\n\tStop: {Type: Fail}", &states, n)))
	if lines != nil {
		t.Error(lines)
	}
}

func TestWords(t *testing.T) {
	for name, want := range map[string]string{"getHTTPStatus v2": "get http status v2", "Job Complete?": "job complete", "userIDs": "user ids", "ЗаказГотов": "заказ готов", "--": ""} {
		if got := strings.Join(Words(name), " "); got != want {
			t.Errorf("Words(%q) = %q, want %q", name, got, want)
		}
	}
}
