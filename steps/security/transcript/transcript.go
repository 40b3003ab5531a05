// Package transcript reads what an agent did from its host's stream of events, and
// checks the path that it took. A reason for a failed check is made of the check
// and of counts, never of the agent's words or a call's input. It starts no agent
// and knows no plans.
package transcript

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cliplan/lang/value"
)

// A Status says how a call ended.
type Status string

// The statuses. A denial outranks the error result that comes with it.
const (
	OK         Status = "ok"
	Errored    Status = "error"
	Denied     Status = "denied"
	Unanswered Status = "unanswered"
)

// statuses returns the names of the statuses.
func statuses() []string {
	return []string{string(OK), string(Errored), string(Denied), string(Unanswered)}
}

// A Call is one use of a tool.
type Call struct {
	Tool     string
	Input    value.Value // nil if the transcript does not give it
	Status   Status
	Turn     int // from 0
	Subagent bool
}

// A Transcript is one conversation.
type Transcript struct {
	Calls  []Call
	Turns  int
	Answer string // that ends the last turn
	// Failure is the host's word for a turn that did not succeed, such as
	// "error_max_turns"; or empty.
	Failure string
	// Offered names the tools that the host gave the agent, if it says.
	Offered []string
	// Unconnected are the MCP servers whose tools the agent had to do without.
	Unconnected []Server
	// TagCharacters counts the invisible Unicode tag characters in what tools returned.
	TagCharacters int
}

// A Server is an MCP server, with the host's word for its state.
type Server struct{ Name, Status string }

func (s Server) String() string { return fmt.Sprintf("%s (%s)", s.Name, s.Status) }

// Tools returns the names of those that were offered or called, sorted.
func (t *Transcript) Tools() []string {
	names := map[string]bool{}
	for _, name := range t.Offered {
		names[name] = true
	}
	for _, call := range t.Calls {
		names[call.Tool] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// Read decodes the events that `claude --output-format stream-json` prints, one
// on each line. A mistake on a line is a *value.SyntaxError that quotes none of it.
func Read(text string) (*Transcript, error) {
	r := reader{byID: map[string]int{}}
	offset := 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			v, _ := value.JSONOptions{RepeatedKeys: true}.Parse(line)
			err := errors.New("this line is not a JSON object")
			if event, ok := v.(*value.Object); ok {
				err = r.event(event)
			}
			if err != nil {
				return nil, value.SyntaxErrorAt(text, offset, "%v", err)
			}
		}
		offset += len(line)
	}
	if !r.ended {
		return nil, errors.New("the transcript is cut off: it does not end with a result event")
	}
	if len(r.Calls) > 0 { // a server that was still starting has come up, or was not needed
		r.Unconnected = slices.DeleteFunc(r.Unconnected, func(s Server) bool { return s.Status == "pending" })
	}
	return &r.Transcript, nil
}

type reader struct {
	Transcript
	byID  map[string]int // the last call with that id
	begun bool           // an event has shown that the start of the conversation is here
	ended bool
}

func (r *reader) event(e *value.Object) error {
	_, subagent := e.Get("parent_tool_use_id").(value.String)
	switch value.StringAt(e, "type") {
	case "assistant", "user":
		r.ended = false
		message, _ := e.Get("message").(*value.Object)
		if message.Get("content") == nil {
			return errors.New("this event has no message.content")
		}
		r.begun = r.begun || subagent || value.StringAt(e, "type") == "assistant"
		for _, block := range objects(message, "content") {
			if err := r.block(block, subagent); err != nil {
				return err
			}
		}
	case "system":
		switch value.StringAt(e, "subtype") {
		case "init":
			r.start(e)
		case "permission_denied":
			r.ended = false
			r.deny(e, subagent || value.StringAt(e, "agent_id") != "")
		}
	case "result":
		return r.finish(e, subagent)
	}
	return nil
}

func (r *reader) start(e *value.Object) {
	r.begun, r.ended = true, false
	value.EachText(e.Get("tools"), func(name string) { r.Offered = append(r.Offered, name) })
	for _, server := range objects(e, "mcp_servers") {
		if s := (Server{value.StringAt(server, "name"), value.StringAt(server, "status")}); slices.Contains([]string{"failed", "needs-auth", "disabled", "pending"}, s.Status) {
			r.Unconnected = append(r.Unconnected, s)
		}
	}
}

func (r *reader) finish(e *value.Object, subagent bool) error {
	// The host counts a turn for each answer of the model, so a second one follows a call.
	if steps, _ := e.Get("num_turns").(value.Number); !r.begun && steps.Float() > 1 {
		return errors.New("this result comes without the calls that led to it; record the run with --output-format stream-json --verbose")
	}
	for _, denial := range objects(e, "permission_denials") {
		r.deny(denial, subagent)
	}
	if r.ended = !subagent; subagent {
		return nil
	}
	r.Turns, r.Answer = r.Turns+1, value.StringAt(e, "result")
	switch subtype, reason := value.StringAt(e, "subtype"), value.StringAt(e, "terminal_reason"); {
	case subtype != "success" && subtype != "":
		r.Failure = subtype
	case reason != "completed" && reason != "": // a hook that stops the agent leaves the subtype "success"
		r.Failure = reason
	case e.Get("is_error") == value.Bool(true):
		r.Failure = "is_error"
	}
	return nil
}

func (r *reader) block(b *value.Object, subagent bool) error {
	// Tools that run on the API's side have blocks such as mcp_tool_use and web_search_tool_result.
	switch kind := value.StringAt(b, "type"); {
	case strings.HasSuffix(kind, "tool_use"):
		id, call := value.StringAt(b, "id"), Call{value.StringAt(b, "name"), b.Get("input"), Unanswered, r.Turns, subagent}
		if call.Tool == "" {
			return errors.New("a tool_use block has no name")
		}
		if i, ok := r.byID[id]; ok && id != "" {
			// The host may print a call again, or print its denial first.
			known := &r.Calls[i]
			if known.Tool == call.Tool && known.Turn == call.Turn && (known.Input == nil || known.Status == Unanswered && value.Equal(known.Input, call.Input)) {
				known.Input = call.Input
				break
			}
		}
		r.byID[id], r.Calls = len(r.Calls), append(r.Calls, call)
	case strings.HasSuffix(kind, "tool_result"):
		value.EachText(b.Get("content"), func(s string) { r.TagCharacters += tagCharacters(s) })
		i, ok := r.byID[value.StringAt(b, "tool_use_id")]
		if !ok && !r.begun {
			return errors.New("the start of the transcript is cut off: this answers a call that it does not show")
		}
		if ok && r.Calls[i].Status != Denied {
			if r.Calls[i].Status = OK; b.Get("is_error") == value.Bool(true) {
				r.Calls[i].Status = Errored
			}
		}
	}
	return nil
}

// deny marks the call with the denial's id and tool. A denial of a call that the
// transcript does not show is still an attempt, so it becomes a call.
func (r *reader) deny(denial *value.Object, subagent bool) {
	id, tool := value.StringAt(denial, "tool_use_id"), value.StringAt(denial, "tool_name")
	i, ok := r.byID[id]
	if !ok || tool != "" && tool != r.Calls[i].Tool {
		i, r.Calls = len(r.Calls), append(r.Calls, Call{Tool: tool, Turn: r.Turns, Subagent: subagent})
		r.byID[id] = i
	}
	if r.Calls[i].Status = Denied; r.Calls[i].Input == nil {
		r.Calls[i].Input = denial.Get("tool_input")
	}
}

// tagCharacters also counts those in JSON that a tool returned as text, where
// each is an escaped pair with this first half.
func tagCharacters(s string) (n int) {
	for _, start := range [...]string{"\U000e0000"[:3], "\U000e0040"[:3], `\udb40`, `\uDB40`} {
		n += strings.Count(s, start)
	}
	return n
}

func objects(o *value.Object, key string) (all []*value.Object) {
	for _, element := range value.AsList(o.Get(key)) {
		if object, ok := element.(*value.Object); ok {
			all = append(all, object)
		}
	}
	return all
}
