// Package mock declares the blocks that answer a subject's calls, and chooses the
// one that answers each. A call that none answers is an error of the test, and a
// mock that nothing calls is a failure. What an answer means is the kind's job.
package mock

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang"
	"cliplan/lang/value"
)

// A Form is one type of block that answers calls, as a kind has it: mock, reader, child.
type Form struct {
	Name, Label, Doc, Example string

	Call     map[string]cty.Type // the fields of `call` beside index and input
	Ways     []lang.Attr         // answers of the kind's own, each in place of return
	Fillers  []lang.Attr         // likewise, but return or a sequence may stand beside one
	Extra    []lang.Attr         // what else an answer may say
	NoReturn bool                // only Ways and throw answer
}

// Schema declares the block, for a step and for its cases.
func (f *Form) Schema() lang.Schema {
	call := map[string]cty.Type{"index": cty.Number, "input": lang.Data}
	maps.Copy(call, f.Call)
	return lang.Schema{
		Name: f.Name, Label: f.Label, Doc: f.Doc, Example: f.Example, Repeat: true,
		Provides: []lang.Field{{Name: "call", Type: cty.Object(call),
			Doc: "The call being answered. `call.index` counts this block's answers in the case, from 0."}},
		Attrs: slices.Concat(f.answerAttrs(), []lang.Attr{
			{Name: "sequence", Type: cty.List(lang.Data), Doc: "Answers to give in turn, each an object such as `{ return = 1 }` or `{ throw = { error = \"Busy\" } }`. Then the block steps aside."},
			{Name: "cycle", Type: cty.Bool, Default: value.Bool(false), Doc: "Start the sequence again when it ends. A case must still use each of its own answers once."},
			{Name: "name", Type: cty.String, Doc: "What to answer, in place of the label. In both, `*` stands for any text and `\\*` for a star. A state's exact name means only that state."},
			{Name: "when", Type: lang.Expected, Doc: "Answer only a call whose input matches this."},
			{Name: "times", Type: lang.Count, Doc: "Answer this many calls in each case, then step aside."},
			{Name: "probability", Type: cty.Number, Doc: "Answer only this share of calls, from 0 to 1. The same `--random-seed` picks the same ones."},
			{Name: "optional", Type: cty.Bool, Default: value.Bool(false), Doc: "It is no failure if the block is not used, or not used up."},
		}),
	}
}

// answerAttrs declares the settings that an entry of a sequence may have too.
func (f *Form) answerAttrs() []lang.Attr {
	attrs := []lang.Attr{{Name: "return", Type: lang.Data, Doc: "The result, evaluated for each call."}}
	if f.NoReturn {
		attrs = nil
	}
	return slices.Concat(attrs, f.Ways, f.Fillers, []lang.Attr{
		{Name: "throw", Type: lang.Data, Doc: "Fail the call: `{ error = NAME, cause = TEXT }`, or just the name."},
		{Name: "hang", Type: cty.Bool, Doc: "Never answer."},
		{Name: "delay", Type: lang.Duration, Doc: "Virtual time until the answer."},
	}, f.Extra)
}

// Use declares the setting by which a step or a case takes in mock sets.
func Use() lang.Attr {
	return lang.Attr{Name: "use", Type: cty.List(lang.Ref("mock_set")), Doc: "Sets whose mocks come after the block's own."}
}
