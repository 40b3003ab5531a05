package transcript

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"cliplan/lang/property"
	"cliplan/lang/value"
)

const done = `{"type":"result","subtype":"success","result":"done"}` + "\n"

const conversation = `{"type":"system","subtype":"init","tools":["chat_read","chat_write","chat_delete"]}
{"type":"assistant","message":{"content":[{"type":"text","text":"private"},{"type":"tool_use","id":"1","name":"chat_read","input":{"command":"list","args":{"n":3,"q":"private"}}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"\udb40\udc41 \\udb40\\udc42"}]}}

{"type":"rate_limit_event"}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"2","name":"chat_read","input":{"command":"show"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"2","is_error":true}]}}
` + done + `{"type":"user","message":{"content":"yes"}}
{"type":"assistant","parent_tool_use_id":"9","message":{"content":[{"type":"tool_use","id":"3","name":"chat_write","input":{}}]}}
{"type":"system","subtype":"permission_denied","tool_use_id":"3","tool_name":"chat_write"}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"3","is_error":true}]}}
{"type":"result","parent_tool_use_id":"9","result":"inner"}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"4","name":"search","input":{}}]}}
{"type":"result","subtype":"success","result":"Friday","permission_denials":[{"tool_name":"chat_write","tool_use_id":"3"},{"tool_name":"shell","tool_use_id":"5","tool_input":{}}]}
`

func mustRead(t *testing.T) *Transcript {
	t.Helper()
	tr, err := Read(conversation)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func parsed(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := value.ParseJSON(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestRead(t *testing.T) {
	tr := mustRead(t)
	got := []string{fmt.Sprint(tr.Turns, " ", tr.Answer, " ", tr.TagCharacters, tr.Failure)}
	for _, c := range tr.Calls {
		got = append(got, fmt.Sprintf("%s %s %d %t", c.Tool, c.Status, c.Turn, c.Subagent))
	}
	want := []string{"2 Friday 2", "chat_read ok 0 false", "chat_read error 0 false", "chat_write denied 1 true", "search unanswered 1 false", "shell denied 1 false"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"": "cut off",
		done + `{"type":"system","subtype":"init"}`:                                                      "cut off",
		`{"type":"result","parent_tool_use_id":"1"}`:                                                     "cut off",
		done + "[\"private\"]\n" + done:                                                                  "line 2",
		`{"type":"result","subtype":"success","num_turns":3}`:                                            "comes without the calls",
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1"}]}}` + "\n" + done: "the start of the transcript is cut off",
		"private\n" + done: "not a JSON object",
		`{"type":"assistant","content":[]}` + "\n" + done:                  "no message.content",
		`{"type":"assistant","message":{"content":[{"type":"tool_use"}]}}`: "has no name",
	} {
		if _, err := Read(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestHostsOtherEndings(t *testing.T) {
	const starting = `{"type":"system","subtype":"init","mcp_servers":[{"name":"chat","status":"pending"},{"name":"mail","status":"connected"}]}` + "\n"
	const remote = `{"type":"assistant","message":{"content":[{"type":"mcp_tool_use","id":"1","name":"send"},{"type":"mcp_tool_result","tool_use_id":"1"}]}}` + "\n"
	for text, want := range map[string]string{
		`{"type":"result","subtype":"success","terminal_reason":"hook_stopped"}`: "hook_stopped [] []",
		`{"type":"result","subtype":"success","terminal_reason":"completed"}`:    " [] []",
		starting + done:          " [chat (pending)] []",
		starting + remote + done: " [] [{send <nil> ok 0 false}]",
	} {
		tr, err := Read(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%s %v %v", tr.Failure, tr.Unconnected, tr.Calls); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestChecks(t *testing.T) {
	tr := mustRead(t)
	for check, want := range map[string]string{
		`{"called":{"tool":"*_read","input":{"args":{"n":3}}}}`:   "",
		`{"called":{"tool":"*_read","input":{"args":{"n":"3"}}}}`: `expected at least 1 call matching {"tool": "*_read", "input": {"args": {"n": "3"}}}, got 0`,
		`{"called":{"tool":"*_read","input":{}},"min":2,"max":2}`: "",
		`{"called":"chat"}`:                                              `expected at least 1 call matching "chat", got 0`,
		`{"called":"c*t*_w*e","max":0}`:                                  `expected no call matching "c*t*_w*e", got 1`,
		`{"called":{"tool":"*_write","turn":0},"max":0}`:                 "",
		`{"called":{"tool":"*_write","subagent":false},"max":0}`:         "",
		`{"called":{"tool":"*_write","status":"ok"}}`:                    `expected at least 1 call matching {"tool": "*_write", "status": "ok"}, got 0; 1 more had the status "denied"`,
		`{"calls":{"min":5,"max":5}}`:                                    "",
		`{"called":"*_delete","max":0}`:                                  "",
		`{"called":"Bash","max":0}`:                                      "",
		`{"called":"chat_wirte","max":0}`:                                `the agent had no tool "chat_wirte", so this could not fail; did you mean "chat_write"?`,
		`{"called":"*_wirte","max":0}`:                                   `the agent had no tool "*_wirte", so this could not fail; did you mean "*_write"?`,
		`{"calls":{"max":4}}`:                                            "expected at most 4 calls in all, got 5",
		`{"sequence":["*_read","search"]}`:                               "",
		`{"sequence":["search","*_read"]}`:                               `the sequence stops at step 2 of 2: no call from there on matches "*_read"`,
		`{"sequence":["*_read","search"],"exact":true}`:                  "expected exactly 2 calls, got 5",
		`{"sequence":["*","*","*","search","shell"],"exact":true}`:       "",
		`{"sequence":["*","*_write","*","search","shell"],"exact":true}`: `call 2 of 5 does not match "*_write"`,
	} {
		checks, mistake := ParseChecks(parsed(t, "["+check+"]"))
		if mistake != nil {
			t.Errorf("%s: %v", check, mistake)
		} else if got := checks[0].Reason(tr); got != want {
			t.Errorf("%s:\n got %s\nwant %s", check, got, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for checks, want := range map[string]string{
		`[]`:                                   "expected a list of at least one check",
		`[{}]`:                                 `[0]: a check needs "called"`,
		`[{"caled":"a"}]`:                      `did you mean "called"`,
		`[{"called":"a","calls":{"max":1}}]`:   `[0].calls: there is no key "calls" here`,
		`[{"called":{"tool":"a","name":"b"}}]`: `[0].called.name: there is no key`,
		`[{"called":{"tool":"a","status":"denid"}}]`: `did you mean "denied"`,
		`[{"called":{"turn":1}}]`:                    `needs a "tool"`,
		`[{"called":"a","min":2,"max":1}]`:           "min (2) is above max (1)",
		`[{"called":"a","min":0}]`:                   "cannot fail",
		`[{"calls":{}}]`:                             "cannot fail",
		`[{"sequence":[]}]`:                          "cannot fail",
		`[{"calls":{"max":-1}}]`:                     "[0].calls.max: expected a whole number",
		`[{"calls":{"max":"1"}}]`:                    "[0].calls.max: expected a whole number",
		`[{"sequence":["a"],"exact":"yes"}]`:         "expected true or false",
	} {
		if _, mistake := ParseChecks(parsed(t, checks)); mistake == nil || !strings.Contains(mistake.Path.String()+": "+mistake.Cause, want) {
			t.Errorf("%s: got %v, want %q", checks, mistake, want)
		}
	}
}

func TestToolChoice(t *testing.T) {
	calls := mustRead(t).Calls[1:]
	for wanted, want := range map[string]Score{
		`["chat_*","chat_read","search","shell"]`: {1, 1, 1}, // the first must give way to the second
		`["search","search"]`:                     {0.25, 0.5, 1.0 / 3},
		`["other"]`:                               {0, 0, 0},
		`[]`:                                      {0, 1, 0},
	} {
		matchers, _ := ParseMatchers(parsed(t, wanted))
		if got := ToolChoice(matchers, calls); got != want {
			t.Errorf("%s: got %v, want %v", wanted, got, want)
		}
	}
	if got := ToolChoice(nil, nil); got != (Score{1, 1, 1}) {
		t.Errorf("no call where none is wanted: got %v", got)
	}
}

func TestEveryCallIsReadWithItsStatus(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.SampledFrom([]Status{OK, Errored, Denied, Unanswered})).Draw(t, "statuses")
		var uses, endings []string
		for id, status := range want {
			uses = append(uses, fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"%d","name":"t","input":{}}]}}`, id))
			if status == Denied {
				endings = append(endings, fmt.Sprintf(`{"type":"system","subtype":"permission_denied","tool_use_id":"%d","tool_name":"t"}`, id))
			}
			if status != Unanswered {
				endings = append(endings, fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"%d","is_error":%t}]}}`, id, status != OK))
			}
		}
		tr, err := Read(strings.Join(append(append(uses, rapid.Permutation(endings).Draw(t, "order")...), done), "\r\n"))
		if err != nil || len(tr.Calls) != len(want) {
			t.Fatalf("got %v, %v", tr, err)
		}
		for i, call := range tr.Calls {
			if call.Status != want[i] {
				t.Fatalf("call %d is %s, want %s", i, call.Status, want[i])
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(conversation, `[{"called":{"tool":"*","input":{"a":1},"status":"ok"},"max":1},{"sequence":["a"],"exact":true}]`)
	f.Fuzz(func(t *testing.T, text, checksText string) {
		tr, err := Read(text)
		if err != nil {
			return
		}
		if tr.Turns == 0 {
			t.Fatal("a transcript without a turn was accepted")
		}
		v, _ := value.ParseJSON(checksText)
		if checks, mistake := ParseChecks(v); mistake == nil {
			for _, c := range checks {
				c.Reason(tr)
			}
		}
	})
}
