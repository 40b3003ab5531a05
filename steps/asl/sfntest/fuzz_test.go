package sfntest

import (
	"testing"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/steps/asl/origin"
)

const definition = `{"StartAt": "T", "States": {
  "T": {"Type": "Task", "Resource": "arn:aws:states:::lambda:invoke", "Parameters": {"FunctionName": "f"}, "Next": "M"},
  "M": {"Type": "Map", "End": true, "ItemReader": {"Resource": "arn:aws:states:::s3:getObject", "Parameters": {"Bucket": "b", "Key": "k"}, "ReaderConfig": {"InputType": "JSON"}},
    "ItemProcessor": {"ProcessorConfig": {"Mode": "DISTRIBUTED", "ExecutionType": "EXPRESS"}, "StartAt": "P", "States": {"P": {"Type": "Succeed"}}}}}}`

const (
	sampleSuite = `{version: "1", name: s, stateMachine: ./m.json, executionContext: {name: e}, settings: {timeout: 5, stopOnFailure: true},
assertions: {pathMatching: includes}, testCases: [{name: a, input: {}, only: true, expectedOutput: {a: [1]}, expectedPath: [[T]], expectedError: {type: E, cause: c},
mockOverrides: [{state: M, type: itemReader, dataFile: ./m.json}, {state: T, type: stateful, responses: [{error: {type: E}}, 1], delay: 1}],
stateExpectations: [{state: M.0.P, input: 1, variables: {v: {}}}], mapExpectations: [{state: M, iterationCount: 1, iterationPaths: {all: [P], samples: {0: [P]}}}],
parallelExpectations: [{state: M, branchCount: 1, branchPaths: {0: [P]}}]},
{name: b, input: 1, expectedError: x, mockOverrides: [{state: T, type: conditional, conditions: [{when: {input: {a: 1}}, error: {type: E}}, {default: 1}]}]},
{name: c, input: 1, mockOverrides: [{state: T, type: error, error: {type: E}, probability: 0.5}]}]}`
	sampleProject = `{paths: {testSuites: x}, stateMachines: [{name: m, source: {type: asl, path: m.json}}]}`
	sampleLocal   = `{"StateMachines": {"M": {"TestCases": {"A": {"T": "R"}, "B": {"T": "R"}}}},
"MockedResponses": {"R": {"0": {"Return": 1}, "1-2": {"Throw": {"Error": "E", "Cause": "c"}}}}}`
)

type translator = func(*lang.Source, *lang.Files) (*lang.Block, hcl.Diagnostics)

// translators returns each with a good file of its kind.
func translators(files *lang.Files) map[string]translator {
	local := Local{Machines: []origin.Named{{Name: "m", Origin: origin.At(files, "m.json")}}}
	return map[string]translator{sampleSuite: translateSuite, sampleProject: translateProject, sampleLocal: local.Translate}
}

// translates checks that any text gives a plan that prints as HCL, or else an error.
func translates(t *testing.T, translate translator, files *lang.Files, text string) {
	file, diags := translate(&lang.Source{Name: "s.yaml", Path: files.Abs("s.yaml"), Text: text}, files)
	if (file == nil) != diags.HasErrors() {
		t.Fatalf("plan %v with %v, for %s", file != nil, diags, text)
	}
	if file != nil {
		if _, diags := lang.ParseHCL(&lang.Source{Text: string(lang.PrintAt(file, files.Dir))}); diags.HasErrors() {
			t.Fatalf("the plan does not parse: %v, for %s", diags, text)
		}
	}
}

func folder(t testing.TB) *lang.Files {
	dir := t.TempDir()
	files := &lang.Files{Dir: dir}
	if err := lang.WriteFile(files.Abs("m.json"), []byte(definition)); err != nil {
		t.Fatal(err)
	}
	return files
}

func FuzzTranslate(f *testing.F) {
	files := folder(f)
	files.Within = []string{files.Dir}
	f.Add(sampleSuite)
	f.Add(sampleLocal)
	f.Fuzz(func(t *testing.T, text string) {
		for _, translate := range translators(files) {
			translates(t, translate, files, text)
		}
	})
}

// Every value of a good file is replaced in turn by one of each other type.
func TestWrongTypesAreReported(t *testing.T) {
	files := folder(t)
	for text, translate := range translators(files) {
		var vary func(n node)
		vary = func(n node) {
			for _, other := range []string{"null", "0", `""`, "[]", "{}", "[null]", `{"a": null}`} {
				translates(t, translate, files, text[:n.Span.Start]+other+text[n.Span.End:])
			}
			for _, part := range n.beside(n.Children) {
				vary(part)
			}
		}
		vary((&translation{files: files}).parse(&lang.Source{Text: text}))
	}
}
