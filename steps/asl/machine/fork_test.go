package machine

import (
	"fmt"
	"strings"
	"testing"

	"cliplan/lang/value"
)

// branch returns a flow that starts at the first of its states.
func branch(states string) string {
	first, _, _ := strings.Cut(states, ":")
	return "{StartAt: " + first + ", States: {" + states + "}}"
}

func TestParallel(t *testing.T) {
	parallel := func(fields string, branches ...string) string {
		for i := range branches {
			branches[i] = branch(branches[i])
		}
		return "P: {Type: Parallel, End: true, " + fields + " Branches: [" + strings.Join(branches, ", ") + "]}"
	}
	const a, b, catchAll = "A: {FN, End: true}", "B: {FN, Next: C}, C: {FN, End: true}", "Catch: [{ErrorEquals: [States.ALL], Next: Z}],"
	const z = ", Z: {Type: Succeed}"
	runScenarios(t, []scenario{
		{name: "results in branch order, time of the longest", states: parallel("", a, b), answers: "A: [{return: a, delay: 5s}], B: [{return: b, delay: 2s}]", want: "output: [a, b], elapsed: 5s, calls: 'P[0].A@0s P[1].B@0s P[1].C@2s'"},
		{name: "a failure stops the others", states: parallel("", a, b), answers: "A: [{throw: E, cause: c, delay: 1s}], B: [{delay: 9s}]", want: "error: E, cause: c, elapsed: 1s, where: 'P[0].A', calls: 'P[0].A@0s P[1].B@0s'"},
		{name: "all had started when one fails at once", states: parallel("", "F: {Type: Fail, Error: E}", b), want: "error: E, calls: 'P[1].B@0s'"},
		{name: "the earliest failure wins", states: parallel("", a, b), answers: "A: [{throw: Late, delay: 2s}], B: [{throw: Early, delay: 1s}]", want: "error: Early"},
		{name: "caught by its own name", states: parallel("Catch: [{ErrorEquals: [E], ResultPath: $.e, Next: Z}],", "F: {Type: Fail, Error: E, Cause: c}") + z, input: "{k: 1}", want: "output: {k: 1, e: {Error: E, Cause: c}}"},
		{name: "a Fail without a name", states: parallel(catchAll, "F: {Type: Fail}") + z, want: "output: {Error: null, Cause: null}"},
		{name: "States.Runtime passes the Catch", states: parallel(catchAll, "I: {Type: Pass, InputPath: $.no, End: true}") + z, want: "error: States.Runtime"},
		{name: "a retry runs every branch again", states: parallel("Retry: [{ErrorEquals: [E]}],", a, "B: {FN, End: true}"), answers: "B: [{throw: E}, {return: b}]", want: "output: [{}, b], calls: 'P[0].A@0s P[1].B@0s P[0].A@1s P[1].B@1s'"},
		{name: "a stopped branch never wakes", states: parallel(catchAll, b, "F: {Type: Fail}") + ", Z: {Type: Wait, Seconds: 60, End: true}", answers: "B: [{delay: 5s}]", want: "elapsed: 60s, calls: 'P[0].B@0s'"},
		{name: "Succeed ends only its branch", states: parallel("", "S: {Type: Succeed}", a), answers: "A: [{return: a, delay: 1s}]", want: "output: [{}, a]"},
		{
			name:   "variables go in but not out",
			states: "S: {Type: Pass, Assign: {x: 1}, Next: P}, " + parallel("", "I: {Type: Pass, Assign: {y.$: $x}, Next: J}, J: {Type: Pass, InputPath: $y, End: true}"),
			want:   "output: [1], variables: {x: 1}",
		},
	})
}

func TestInlineMap(t *testing.T) {
	each := func(fields string) string {
		return "M: {Type: Map, End: true, " + fields + " ItemProcessor: " + branch("A: {FN, End: true}") + "}"
	}
	many := fmt.Sprintf("[%s0]", strings.Repeat("0,", 40))
	runScenarios(t, []scenario{
		{name: "no items", states: each(""), input: "[]", want: "output: []"},
		{name: "results in item order", states: each(""), input: "[1, 2]", answers: "A: [{return: a, delay: 2s}, {return: b, delay: 1s}]", want: "output: [a, b], elapsed: 2s"},
		{name: "a slot frees up", states: each("MaxConcurrency: 2,"), input: "[1, 2, 3]", answers: "A: [{delay: 5s}, {delay: 1s}]", want: "elapsed: 5s, calls: 'M[0].A@0s M[1].A@0s M[2].A@1s'"},
		{name: "forty at once", states: each(""), input: many, answers: "A: [{delay: 1s}]", want: "elapsed: 2s"},
		{name: "nothing starts after a failure", states: each("MaxConcurrency: 1,"), input: "[1, 2, 3]", answers: "A: [{}, {throw: E}]", want: "error: E, where: 'M[1].A', calls: 'M[0].A@0s M[1].A@0s'"},
		{name: "a tolerance does nothing", states: each("ToleratedFailureCount: 5,"), input: "[1]", answers: "A: [{throw: E}]", want: "error: E"},
		{name: "ItemSelector sees the Map's input", states: each("ItemsPath: $.l, ItemSelector: {k.$: $.k, i.$: $$.Map.Item.Index, v.$: $$.Map.Item.Value},"), input: "{k: 7, l: [a]}", want: "output: [{k: 7, i: 0, v: a}]"},
		{name: "an object is no list", states: each(""), input: "{a: 1}", want: "error: States.Runtime"},
	})
}

func distributed(fields string) string {
	return "M: {Type: Map, End: true, Label: L, " + fields + " ItemProcessor: {DISTRIBUTED, StartAt: A, States: {A: {FN, End: true}}}}"
}

func TestDistributedMap(t *testing.T) {
	const four, twoFail = "[1, 2, 3, 4]", "A: [{throw: E, cause: c}, {throw: E}, {return: ok}]"
	const exceeded, statuses = "error: States.ExceedToleratedFailureThreshold", "OutputPath: '$[*].Status',"
	runScenarios(t, []scenario{
		{
			name: "the machine's own time runs out", top: "TimeoutSeconds: 10,", states: distributed("ToleratedFailurePercentage: 100, MaxConcurrency: 1,"),
			input: four, answers: "A: [{return: ok, delay: 4s}]", want: "status: TIMED_OUT, elapsed: 10s, where: 'M[2].A'",
		},
		{name: "no tolerance", states: distributed(""), input: four, answers: twoFail, want: exceeded},
		{name: "at the count", states: distributed("ToleratedFailureCount: 2, " + statuses), input: four, answers: twoFail, want: "output: [FAILED, FAILED]"},
		{name: "past the count", states: distributed("ToleratedFailureCount: 1,"), input: four, answers: twoFail, want: exceeded},
		{name: "at the percentage", states: distributed("ToleratedFailurePercentage: 50, OutputPath: '$[3]',"), input: four, answers: twoFail, want: "output: ok"},
		{name: "past the percentage", states: distributed("ToleratedFailurePercentage: 49.9,"), input: four, answers: twoFail, want: exceeded},
		{name: "past one of two", states: distributed("ToleratedFailurePercentage: 100, ToleratedFailureCount: 1,"), input: four, answers: twoFail, want: exceeded},
		{name: "a failed batch counts its items", states: distributed("ToleratedFailureCount: 1, ItemBatcher: {MaxItemsPerBatch: 2},"), input: four, answers: "A: [{throw: E}, {}]", want: exceeded},
		{name: "a failed child keeps its error", states: distributed("ToleratedFailureCount: 2, ResultSelector: {e.$: '$[0].Error', c.$: '$[0].Cause', i.$: '$[0].Input'},"), input: four, answers: twoFail, want: "output: {e: E, c: c, i: '1'}"},
		{name: "the threshold is caught", states: distributed("Catch: [{ErrorEquals: [States.ExceedToleratedFailureThreshold], ResultPath: null, Next: Z}],") + ", Z: {Type: Succeed}", input: "[1]", answers: twoFail, want: "output: [1]"},
		{name: "a retry runs all again", states: distributed("MaxConcurrency: 1, Retry: [{ErrorEquals: [States.ALL]}],"), input: "[1, 2]", answers: "A: [{}, {throw: E}, {return: ok}]", want: "output: [ok, ok], calls: 'M[0].A@0s M[1].A@0s M[0].A@1s M[1].A@1s'"},
		{
			name:   "States.Runtime fails only the child",
			states: "M: {Type: Map, End: true, ToleratedFailureCount: 1, OutputPath: '$[0].Error', ItemProcessor: {DISTRIBUTED, StartAt: A, States: {A: {Type: Pass, InputPath: $.no, End: true}}}}",
			input:  "[{}]", want: "output: States.Runtime",
		},
		{
			name:   "an Express child has five minutes",
			states: "M: {Type: Map, End: true, ToleratedFailureCount: 1, " + statuses + " ItemProcessor: {ProcessorConfig: {Mode: 'DISTRIBUTED', ExecutionType: EXPRESS}, StartAt: A, States: {A: {Type: Wait, Seconds: 999, End: true}}}}",
			input:  "[1]", want: "output: [TIMED_OUT], elapsed: 5m",
		},
		{
			name: "a child sees no variables, and has an input of its own", top: "QueryLanguage: JSONata,",
			states: "S: {Type: Pass, Assign: {x: 1}, Next: M}, M: {Type: Map, End: true, ItemProcessor: {DISTRIBUTED, StartAt: A, States: {A: {Type: Succeed, Output: ['{% $exists($x) %}', '{% $states.context.Execution.Input %}']}}}}",
			input:  "[5]", want: "output: [[false, 5]]",
		},
		{name: "an object's members", states: distributed(""), input: "{a: 1}", want: "output: [{Key: a, Value: 1}]"},
		{name: "their context", states: distributed("ItemSelector: {item.$: $$.Map.Item},"), input: "{a: 1}", want: "output: [{item: {Index: 0, Key: a, Value: 1, Source: STATE_DATA}}]"},
		{name: "batches by size", states: distributed("ItemBatcher: {MaxInputBytesPerBatch: 17},"), input: four, want: "output: [{Items: [1, 2, 3]}, {Items: [4]}]"},
		{name: "selected, then batched", states: distributed("ItemsPath: $.l, ItemSelector: {v.$: $$.Map.Item.Value}, ItemBatcher: {MaxItemsPerBatchPath: $.n, BatchInput: {n.$: $.n}},"), input: "{n: 2, l: [a, b, c]}", want: "output: [{BatchInput: {n: 2}, Items: [{v: a}, {v: b}]}, {BatchInput: {n: 2}, Items: [{v: c}]}]"},
		{name: "an item larger than a batch", states: distributed("ItemBatcher: {MaxInputBytesPerBatch: 12},"), input: "[long]", want: "error: States.DataLimitExceeded"},
	})
}

func TestResultWriter(t *testing.T) {
	const s3 = "Resource: 'arn:aws:states:::s3:putObject', Parameters: {Bucket: b, Prefix: out}"
	const manifest = "manifest.json: {DestinationBucket: b, MapRunArn: 'arn:aws:states:us-east-1:123456789012:mapRun:StateMachine/L:<<ANY>>', ResultFiles: "
	writer := func(fields string) string { return distributed("ResultWriter: {" + fields + "},") }
	runScenarios(t, []scenario{
		{name: "flattened", states: writer("WriterConfig: {Transformation: FLATTEN, OutputType: JSON}"), input: "[[1, [2]], 3]", want: "output: [1, [2], 3]"},
		{name: "lines", states: writer("WriterConfig: {Transformation: COMPACT, OutputType: JSONL}"), input: "[1, 2]", want: `output: "1\n2\n"`},
		{name: "with metadata", states: distributed("ResultWriter: {WriterConfig: {Transformation: NONE}}, ResultSelector: {s.$: '$[0].Status', o.$: '$[0].Output'},"), input: "[{a: 1}]", want: `output: {s: SUCCEEDED, o: '{"a":1}'}`},
		{
			name: "exported", states: writer(s3 + ", WriterConfig: {Transformation: COMPACT}"), input: "[1, 2]",
			want: "output: {MapRunArn: 'arn:<<ANY>>', ResultWriterDetails: {Bucket: b, Key: 'out/<<ANY>>/manifest.json'}}, " +
				"files: {SUCCEEDED_0.json: [1, 2], " + manifest + "{FAILED: [], PENDING: [], SUCCEEDED: [{Key: 'out/<<ANY>>/SUCCEEDED_0.json', Size: 5}]}}}",
		},
		{name: "nothing to export", states: writer(s3), input: "[]", want: "files: {" + manifest + "{FAILED: [], PENDING: [], SUCCEEDED: []}}}"},
		{name: "no bucket", states: writer("Resource: 'arn:aws:states:::s3:putObject', Parameters: {Bucket.$: '$[0]'}"), input: "[1]", want: "error: States.ResultWriterFailed"},
	})
}

func TestAFailedRunExportsEveryChild(t *testing.T) {
	got := scenario{
		states: distributed("MaxConcurrency: 1, ResultWriter: {Resource: 'arn:aws:states:::s3:putObject', Parameters: {Bucket: b}},"),
		input:  "[1, 2, 3]", answers: "A: [{}, {throw: E}]",
	}.run(t)
	for status, input := range map[string]string{"SUCCEEDED": "1", "FAILED": "2", "PENDING": "3"} {
		children, _ := member(got, "files").Get(status + "_0.json").(value.List)
		if len(children) != 1 || value.StringAt(children[0], "Status") != status || value.StringAt(children[0], "Input") != input {
			t.Errorf("%s_0.json holds %s", status, value.JSON(children))
		}
	}
}
