package sfntest

import (
	"strings"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// fallbacks spells out what sfn-test answers for a Task or a reader without a mock.
func (s *suite) fallbacks(mocked map[string]bool) {
	at, comment := s.step.Place, "What sfn-test answers where there is no mock. Delete one to make such a call an error."
	for _, st := range s.machine.States {
		var b *lang.Block
		switch {
		case mocked[st.Name]:
			continue
		case st.Kind == machine.Task:
			b = optional(answering(s.step, at, "mock", st.Name, at.Item("return", fallback(at, st.Resource))))
		case st.Map != nil && st.Map.Reader != nil:
			b = optional(answering(s.step, at, "reader", st.Name, at.Item("items", at.List())))
		default:
			continue
		}
		b.Comment, comment = comment, ""
	}
}

func fallback(at lang.Place, r machine.Resource) lang.Expr {
	input := func(keys ...string) lang.Expr { return at.Ref("call", append([]string{"input"}, keys...)...) }
	text := func(key, s string) lang.Item { return at.Item(key, at.Quote(s)) }
	if strings.Contains(r.ARN, "lambda:invoke") {
		return at.Object(at.Item("Payload", input()), at.Item("StatusCode", at.Literal(value.Int(200))), text("ExecutedVersion", "$LATEST"))
	}
	if !strings.Contains(r.ARN, "states:startExecution") {
		return input()
	}
	started := []lang.Item{
		text("ExecutionArn", "arn:aws:states:us-east-1:123456789012:execution:StateMachine:test-execution"),
		text("StartDate", "2024-01-01T00:00:00.000Z"),
	}
	output := at.Call("try", input("Input"), input())
	if r.Pattern == machine.Sync {
		output = at.Call("jsonencode", output)
	} else if r.Pattern != machine.Sync2 {
		return at.Object(started...)
	}
	return at.Object(append(started, text("StopDate", "2024-01-01T00:01:00.000Z"), text("Status", "SUCCEEDED"), at.Item("Output", output))...)
}
