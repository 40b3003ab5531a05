package main

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"cliplan/lang"
)

func TestGenerateForRealDefinitions(t *testing.T) {
	corpus, _ := filepath.Abs("../../../shared/corpus/asl-real")
	invalid, err := os.ReadFile(filepath.Join(corpus, "invalid.txt"))
	if err != nil {
		t.Skipf("the corpus is not there: %v", err)
	}
	summary := regexp.MustCompile(`(\d+) of (\d+) states and (\d+) of (\d+) branches`)
	var total int
	var partial []string
	err = filepath.WalkDir(corpus, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		name, _ := filepath.Rel(corpus, path)
		if text := string(content); !strings.Contains(text, "StartAt") || strings.Contains(text, "::StateMachine") || strings.Contains(string(invalid), filepath.ToSlash(name)) {
			return err
		}
		// The command writes only a plan that has passed.
		output, code := cliplan(t, corpus, "generate", "test", "--asl", path, "-o", "-")
		counts := summary.FindStringSubmatch(output)
		if total++; code != 0 || counts == nil {
			t.Errorf("%s:\n%s", name, output)
		} else if counts[1] != counts[2] || counts[3] != counts[4] {
			partial = append(partial, filepath.ToSlash(name))
		}
		return err
	})
	// That one catches States.ItemReaderFailed on a Map without a reader.
	if want := []string{"s3-bucket-nested-distributed-map/statemachine/statemachine.asl.json"}; err != nil || total < 100 || !slices.Equal(partial, want) {
		t.Errorf("of %d definitions these are not covered whole: %v (%v)", total, partial, err)
	}
}

const (
	goodDraft = `input = { orderId = "A-1042", amount = 49.9 }
mock "Pay" { return = { Payload = { refundId = "re_8Hq2" } } }
case "returned_shoes" {
  expect { output = { refundId = "re_8Hq2" } }
}`
	oldPlan = "# mine\n"
	testKey = "sk-stand-in-7f3a9c1e"
)

var badDraft = strings.Replace(goodDraft, `output = { refundId = "re_8Hq2" }`, `output = { refund = "re_8Hq2" }`, 1)

func fenced(draft string) string { return "Here it is:\n\n```hcl\n" + draft + "\n```\n" }

// A reply is one answer of the stand-in for the Messages API.
type reply func(http.ResponseWriter, *http.Request)

func streamed(text, stopReason string) reply {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		event := func(name, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", name, fields) }
		event("message_start", `,"message":{"id":"msg_1","type":"message","role":"assistant","model":"m","content":[],"stop_reason":null,"usage":{"input_tokens":9,"output_tokens":1}}`)
		event("content_block_start", `,"index":0,"content_block":{"type":"thinking","thinking":""}`)
		event("content_block_delta", `,"index":0,"delta":{"type":"thinking_delta","thinking":"no part of the answer"}`)
		event("content_block_stop", `,"index":0`)
		event("content_block_start", `,"index":1,"content_block":{"type":"text","text":""}`)
		event("ping", "")
		for piece := range slices.Chunk([]rune(text), 40) {
			quoted, _ := json.Marshal(string(piece))
			event("content_block_delta", `,"index":1,"delta":{"type":"text_delta","text":`+string(quoted)+`}`)
		}
		switch stopReason {
		case "":
		case "overloaded_error":
			event("error", `,"error":{"type":"overloaded_error","message":"Overloaded"}`)
		default:
			details := "null"
			if stopReason == "refusal" {
				details = `{"type":"refusal","category":null,"explanation":"Not this."}`
			}
			event("content_block_stop", `,"index":1`)
			event("message_delta", `,"delta":{"stop_reason":"`+stopReason+`","stop_sequence":null,"stop_details":`+details+`},"usage":{"output_tokens":15}`)
			event("message_stop", "")
		}
	}
}

func answered(draft string) reply { return streamed(fenced(draft), "end_turn") }

func refusedWith(status int, kind string) reply {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":"not with %s"}}`, kind, testKey)
	}
}

// An author has a folder with a definition, and a stand-in for the API on loopback.
// Its environment holds nothing of the caller's, and its PATH no program.
type author struct {
	*testing.T
	dir string
	env []string

	mu       sync.Mutex
	requests []string
}

// newAuthor answers with the replies in turn. The last one repeats.
func newAuthor(t *testing.T, replies ...reply) *author {
	s := &author{T: t, dir: t.TempDir()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/v1/messages" || r.Header.Get("Authorization") != "Bearer "+testKey || r.Header.Get("Anthropic-Version") == "" {
			t.Errorf("%s was asked for with %v", r.URL, r.Header)
		}
		s.mu.Lock()
		s.requests = append(s.requests, string(body))
		n := len(s.requests)
		s.mu.Unlock()
		replies[min(n, len(replies))-1](w, r)
	}))
	t.Cleanup(server.Close)
	s.env = []string{"PATH=" + s.dir, "HOME=" + s.dir, "ANTHROPIC_BASE_URL=" + server.URL, "ANTHROPIC_API_KEY=" + testKey}
	definition, err := os.ReadFile("../../examples/generate/refund.asl.json")
	if err != nil {
		t.Fatal(err)
	}
	s.write("refund.asl.json", string(definition))
	s.write("plan.hcl", oldPlan)
	return s
}

func (s *author) write(name, text string) {
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o700); err != nil {
		s.Fatal(err)
	}
}

func (s *author) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(content)
}

func (s *author) run(wantCode int, line string) string {
	s.Helper()
	cmd := exec.Command("cliplan", strings.Fields(line)...)
	cmd.Dir, cmd.Env = s.dir, s.env
	s.asked()
	output, _ := cmd.CombinedOutput()
	s.asked()
	if code := cmd.ProcessState.ExitCode(); code != wantCode || strings.Contains(string(output), testKey) {
		s.Fatalf("cliplan %s: exit code %d, want %d and no key\n%s", line, code, wantCode, output)
	}
	return string(output)
}

// asked returns the requests so far. It also orders the test and the server for the
// race detector, which cannot see that a child process does.
func (s *author) asked() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

func (s *author) holds(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// lastTurn returns what a request ends with.
func (s *author) lastTurn(i int) string {
	var request struct {
		Messages []struct{ Content []struct{ Text string } }
	}
	if err := json.Unmarshal([]byte(s.asked()[i]), &request); err != nil || len(request.Messages) != 2*i+1 {
		s.Fatalf("request %d: %v: %s", i, err, s.asked()[i])
	}
	return request.Messages[2*i].Content[0].Text
}

const generateWithAI = "generate test --asl refund.asl.json -o plan.hcl --force --ai"

func TestModelCorrectsItsDraft(t *testing.T) {
	// The stand-in gets it right only once it has been told what is wrong.
	var s *author
	s = newAuthor(t, answered(badDraft), func(w http.ResponseWriter, r *http.Request) {
		draft := badDraft
		if feedback := s.lastTurn(1); strings.Contains(feedback, "returned_shoes") && strings.Contains(feedback, "output") {
			draft = goodDraft
		}
		answered(draft)(w, r)
	})
	s.holds(s.run(0, generateWithAI+" --ai-model claude-test"), "attempt 1 of 2, waiting up to 1m10s", "draft 1 does not pass", "draft 2 passes", "5 of 5 states and 6 of 6 branches")
	s.holds(s.requests[0], `"model":"claude-test"`, `"stream":true`)
	s.holds(s.lastTurn(0), `"NumericGreaterThan": 500`, `case "happy_path"`)
	s.holds(s.read("plan.hcl"), "Written by a model", `case "returned_shoes"`, `output = { refundId = "re_8Hq2" }`, "branches = 100")
	s.run(0, "run plan.hcl")
}

func TestWeakerDraftIsRefused(t *testing.T) {
	expecting := func(checks string) reply {
		return answered("case \"c\" {\n  expect {\n" + checks + "\n  }\n}")
	}
	const path = "path = containing(\"Pay\")\n"
	wrong := expecting(path + `output = { refundId = "other" }`)
	for checks, want := range map[string]string{
		path:                                `the case "c" no longer checks output`,
		path + "output = anything()":        "checks output more loosely",
		path + `output = of_type("object")`: "checks output more loosely",
	} {
		s := newAuthor(t, wrong, expecting(checks))
		if s.holds(s.run(2, generateWithAI+" --max-attempts 3"), "draft 3 does not pass", want); s.read("plan.hcl") != oldPlan {
			t.Error("the old file was changed")
		}
	}
	newAuthor(t, wrong, expecting(path+`output = { refundId = of_type("string") }`)).run(0, generateWithAI)
}

func TestFailingCaseIsNotDropped(t *testing.T) {
	large := func(header, amounts, path string) string {
		return goodDraft + "\n" + header + " {\nfor_each = " + amounts + "\ninput = { orderId = 1, amount = each.value }\nmock \"Approve\" {\nreturn = { approved = true }\noptional = true\n}\nexpect { path = " + path + " }\n}"
	}
	wrong := answered(large(`case "large"`, "[1, 900]", `["Large?", "Pay"]`))
	for _, next := range []string{goodDraft, large(`case "large"`, "[1]", `["Large?", "Pay"]`)} {
		s := newAuthor(t, wrong, answered(next))
		if s.holds(s.run(2, generateWithAI), `the case "large" failed, and all or part of it is now left out`); s.read("plan.hcl") != oldPlan {
			t.Error("the old file was changed")
		}
	}
	// One that is corrected, under whatever name, is marked for review.
	s := newAuthor(t, wrong, answered(large(`case "any_size"`, "[1, 900]", `in_order(["Large?", "Pay"])`)))
	s.run(0, generateWithAI)
	s.holds(s.read("plan.hcl"), "As first written it failed:\n  # path differs", "\n  case \"any_size\"")
}

func TestSecretsAreNotSent(t *testing.T) {
	const secret = "tok-5d41402abc4b2a76"
	s := newAuthor(t, answered(goodDraft))
	s.write("refund.asl.json", strings.Replace(s.read("refund.asl.json"), `"Type": "Choice"`, `"Comment": "${Token}", "Type": "Choice"`, 1))
	s.write("plan.hcl", "variable \"token\" { sensitive = true }\nstate_machine \"r\" {\ndefinition = \"refund.asl.json\"\nsubstitutions = { Token = var.token }\n}\n")
	s.env[len(s.env)-1] += "\r\n"
	s.run(0, "generate test plan.hcl --ai --var token="+secret)
	if s.holds(s.lastTurn(0), "<secret var.token>"); strings.Contains(s.requests[0]+s.read("plan.hcl"), secret) {
		t.Error("the secret was sent or written")
	}
}

func TestPlanEditedMeanwhileIsKept(t *testing.T) {
	var s *author
	s = newAuthor(t, func(w http.ResponseWriter, r *http.Request) {
		s.write("plan.hcl", oldPlan)
		answered(goodDraft)(w, r)
	})
	s.run(0, "generate test refund.asl.json -o plan.hcl --force")
	if s.holds(s.run(2, "generate test plan.hcl --ai"), "was changed while"); s.read("plan.hcl") != oldPlan {
		t.Error("the author's edit was lost")
	}
}

func TestAnswerThatIsNotStreamed(t *testing.T) {
	s := newAuthor(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"type":"message","role":"assistant","content":[{"type":"text","text":%q}],"stop_reason":"end_turn"}`, fenced(goodDraft))
	})
	s.holds(s.run(0, generateWithAI), "draft 1 passes")
}

func TestFeedbackGrows(t *testing.T) {
	var draft string
	for i := range 5 {
		draft += fmt.Sprintf("case \"c%d\" {\n  expect { path = [\"Pay\"] }\n}\n", i)
	}
	s := newAuthor(t, answered(draft))
	s.holds(s.run(2, generateWithAI+" --max-attempts 4"), "no draft passed")
	brief, detailed, strict := s.lastTurn(1), s.lastTurn(2), s.lastTurn(3)
	s.holds(brief, "c2", "and 2 more", "Do not remove or loosen a check, or remove a case")
	s.holds(detailed, "--> plan.hcl", "An example")
	s.holds(strict, "MUST fix EVERY error", "- state_machine.refund.c4")
	if strings.Contains(brief, "c3") || len(s.requests) != 4 || s.read("plan.hcl") != oldPlan {
		t.Errorf("after %d requests, the first feedback was:\n%s", len(s.requests), brief)
	}
}

func TestModelFailures(t *testing.T) {
	withInput := func(expr string) reply { return answered(strings.Replace(goodDraft, `"A-1042"`, expr, 1)) }
	for _, test := range []struct {
		name  string
		reply reply
		flags string
		want  string
	}{
		{"refusal", streamed("I can't.", "refusal"), "", "the model refused to answer (Not this.)"},
		{"token limit", streamed(fenced(goodDraft), "max_tokens"), "", "cut off before its end (stop reason max_tokens)"},
		{"broken stream", streamed(fenced(goodDraft), ""), "", "cut off"},
		{"open fence", streamed("```hcl\n"+goodDraft, "end_turn"), "", "cut off"},
		{"overloaded mid-stream", streamed("```hcl\n", "overloaded_error"), "", "overloaded"},
		{"rate limit", refusedWith(429, "rate_limit_error"), "", "rate limit"},
		{"long rate limit", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		}, "", "rate limit"},
		{"wrong key", refusedWith(401, "authentication_error"), "", "does not accept the key"},
		{"no credit", refusedWith(402, "billing_error"), "", "may not make this request (billing_error"},
		{"wrong address", http.NotFound, "", "check ANTHROPIC_BASE_URL"},
		{"unknown model", refusedWith(404, "not_found_error"), "", "--ai-model"},
		{"silence", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, " --timeout 50", "timed out after 50ms"},
		{"prose", streamed("Tests are a fine idea.", "end_turn"), "", `holds no HCL; it says "Tests are a fine idea."`},
		{"exec", answered(goodDraft + "\nexec \"x\" { command = [\"./mark\"] }"), "", "no exec block"},
		{"include", answered("include = [\"other.hcl\"]\n" + goodDraft), "", "may not set include"},
		{"file", withInput(`file("refund.asl.json")`), "", "may not call file()"},
		{"env in a template", withInput(`"id-${upper(env("HOME"))}"`), "", "may not call env()"},
		{"variable", withInput(`[for v in [1] : var.token]`), "", "may not refer to var"},
		{"snapshot", answered(`case "c" {` + "\nexpect { output = snapshot() }\n}"), "", "may not call snapshot()"},
		{"skipped case", answered(strings.Replace(badDraft, "  expect", "  skip = \"later\"\n  expect", 1)), "", "may not set skip"},
		{"no checks", answered(`case "c" {}`), "", "checks nothing"},
		{"a check that cannot fail", answered(strings.Replace(goodDraft, `output = { refundId = "re_8Hq2" }`, "output = anything()", 1)), "", "checks nothing"},
		{"unused mock", answered(goodDraft + "\nmock \"Approve\" { return = 1 }"), "", `no case used mock "Approve"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newAuthor(t, test.reply)
			if s.holds(s.run(2, generateWithAI+test.flags), test.want); s.read("plan.hcl") != oldPlan {
				t.Error("the old file was changed")
			}
		})
	}
}

func TestNothingIsSentUnasked(t *testing.T) {
	s := newAuthor(t, answered(goodDraft))
	s.run(0, "generate test refund.asl.json")
	s.run(0, "generate mock refund.asl.json")
	s.holds(s.run(2, "generate test refund.asl.json --ai-model m"), "without --ai")
	s.env = s.env[:len(s.env)-1]
	s.holds(s.run(2, generateWithAI), "--ai needs ANTHROPIC_API_KEY or an installed claude command")
	if len(s.requests) > 0 || s.read("plan.hcl") != oldPlan {
		t.Errorf("%d requests were sent", len(s.requests))
	}
}

func TestModelAddsToAPlan(t *testing.T) {
	s := newAuthor(t, refusedWith(529, "overloaded_error"), answered("state_machine \"x\" {\ndefinition = \"elsewhere.json\"\n"+goodDraft+"\n}"))
	s.run(0, "generate test refund.asl.json -o plan.hcl --force")
	before := "# a private note\n" + s.read("plan.hcl")
	s.write("plan.hcl", before)
	s.run(0, "generate test plan.hcl --ai")
	added, kept := strings.CutPrefix(s.read("plan.hcl"), before)
	if s.holds(added, `state_machine "refund_drafted"`, `"./refund.asl.json"`, "returned_shoes"); !kept || strings.Contains(s.requests[1], "private note") {
		t.Error("the author's text was changed or sent")
	}
	s.run(0, "run plan.hcl")
}

func TestAddedCasesKeepThePlansEncoding(t *testing.T) {
	const head = "state_machine \"é\" {\r\n  definition = \"refund.asl.json\"\r\n"
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		saved := func(text string) string { return string(lang.EncodeLike([]byte(mark), text)) }
		s := newAuthor(t, answered(goodDraft))
		s.write("plan.hcl", saved(head+"}\r\n"))
		s.run(0, "generate test plan.hcl")
		s.run(0, "run plan.hcl")
		if got := s.read("plan.hcl"); !strings.HasPrefix(got, mark) || !strings.HasPrefix(got, saved(head)) {
			t.Errorf("with the mark %q it starts %q", mark, got[:40])
		}
	}
}

func TestModelWritesMocks(t *testing.T) {
	const draft = "input = { orderId = \"A-1042\", amount = 900 }\nmock \"Pay\" { return = { %s } }"
	s := newAuthor(t, answered(fmt.Sprintf(draft, `refundId = "re_1"`)), answered(fmt.Sprintf(draft, `Payload = { refundId = "re_1" }`)))
	s.holds(s.run(0, "generate mock refund.asl.json -o mocks.hcl --ai"), "draft 2 passes")
	s.holds(s.lastTurn(1), "States.Runtime")
	s.holds(s.read("mocks.hcl"), "A-1042", `Payload = { refundId = "re_1" }`, `mock "Approve"`)
}

func TestModelAsACommand(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	s := newAuthor(t, answered(goodDraft))
	s.env = s.env[:len(s.env)-1]
	s.write("bad", fenced(badDraft))
	s.write("good", fenced(goodDraft))
	s.write("claude", `#!/bin/sh
PATH=/usr/bin:/bin
printf '[%s]' "$@" > "$HOME/args"; ls -A >> "$HOME/args"
if grep -q 'does not pass'; then cat "$HOME/good"; else cat "$HOME/bad"; fi`)
	s.holds(s.run(0, generateWithAI+" --ai-model opus"), "asking the claude command", "draft 2 passes")
	if got, want := s.read("args"), "[--print][--output-format][text][--no-session-persistence][--strict-mcp-config][--tools][][--model][opus]"; got != want {
		t.Errorf("it was run as %s, want %s in an empty folder", got, want)
	}
	s.run(0, "run plan.hcl")
	s.write("refund.asl.json", strings.Replace(s.read("refund.asl.json"), `"Type": "Choice"`, `"Comment": "see @notes.txt", "Type": "Choice"`, 1))
	s.write("claude", "#!/bin/sh\n/bin/cat > \"$HOME/prompt\"; /bin/cat \"$HOME/good\"")
	s.run(0, generateWithAI)
	s.holds(s.read("prompt"), `see \u0040notes.txt`)
	s.write("claude", "#!/bin/sh\necho 'Not logged in' >&2; exit 1")
	s.holds(s.run(2, generateWithAI), "exit code 1: Not logged in")
	s.write("claude", "#!/bin/sh\n/bin/sleep 60")
	s.holds(s.run(2, generateWithAI+" --timeout 100ms"), "timed out")
}
