package mcp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"cliplan/eval"
	"cliplan/eval/report"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps"
	"cliplan/steps/proc"
)

const withheld = "(not shown beside as_shape)"

// A session is one step's dialogue with a server. It has one request open at a time.
type session struct {
	block  *eval.Block
	launch *steps.Launch // for a server behind a URL, it only judges leaks
	server *stdioServer  // nil for a server behind a URL
	client *sdk.ClientSession
	tap    tap

	logged  int  // how much of stderr came before the present case
	private bool // the step or a case has used as_shape, so nothing that the server says is shown
	faulted bool // a failure has said what is wrong with the server, so close need not
	leaked  bool // likewise for a secret in an answer
}

// open reaches the server of an mcp step.
func (s *session) open(ctx context.Context, folder *steps.Folder) (err error) {
	b := s.block
	if !b.Has("url") {
		if s.launch, err = folder.Launch(b, "cli"); err != nil {
			return err
		}
		return s.start(ctx, b.String("protocol"))
	}
	if s.launch, err = folder.LaunchArgs(b, nil); err != nil {
		return err
	}
	transport, err := httpTransport(b)
	if err != nil {
		return err
	}
	return s.initialize(ctx, transport, b.String("protocol"))
}

func (s *session) start(ctx context.Context, protocol string) (err error) {
	if s.server, err = startServer(ctx, s.launch); err != nil {
		return err
	}
	if err = s.initialize(ctx, s.server.transport(), protocol); err == nil {
		s.server.greeted, s.server.founders = true, s.server.members()
	}
	return err
}

func (s *session) initialize(ctx context.Context, transport sdk.Transport, protocol string) error {
	// With no capabilities, the server has nothing to ask of cliplan.
	client := sdk.NewClient(&sdk.Implementation{Name: "cliplan", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	client.AddSendingMiddleware(uncached)
	_, refusal, err := s.ask(ctx, "initialize", func(ctx context.Context) (err error) {
		s.client, err = client.Connect(ctx, &sdk.LoggingTransport{Transport: transport, Writer: &s.tap}, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
		return err
	})
	if refusal != nil {
		return failed("the server refused to initialize with protocol %s: %s", protocol, s.preview(refusal))
	}
	return err
}

// uncached keeps the SDK from answering a request out of its own memory, which would test nothing.
func uncached(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		if err != nil {
			return nil, err
		}
		switch r := result.(type) { // only these are asked for twice
		case *sdk.ListToolsResult:
			r.TTLMs = 0
		case *sdk.ReadResourceResult:
			r.TTLMs = 0
		}
		return result, nil
	}
}

// ask sends a request by way of the SDK, and returns the result or the error that
// the server wrote. A Go error is an eval.Failed that says why there is neither.
func (s *session) ask(ctx context.Context, what string, send func(context.Context) error) (result, refusal *value.Object, err error) {
	s.tap.reset()
	if s.server != nil {
		var done func()
		ctx, done = s.server.attend(ctx)
		defer done()
	}
	err = send(ctx)
	reply, unreadable := s.tap.last()
	if s.server == nil {
		reply = asServerSent(reply, err)
	}
	if leaks := s.launch.Judge(proc.Result{Stdout: value.JSON(reply)}); len(leaks) > 0 {
		s.leaked = true
		for i := range leaks {
			leaks[i].Message = strings.NewReplacer("stdout", "the answer to "+what, " on line 1", "").Replace(leaks[i].Message)
		}
		return nil, nil, steps.Closing(leaks, "")
	}
	result, _ = reply.Get("result").(*value.Object)
	refusal, _ = reply.Get("error").(*value.Object)
	switch {
	case refusal != nil || result != nil && err == nil:
		return result, refusal, nil
	case reply == nil && unreadable != nil:
		return nil, nil, failed("the answer to %s cannot be read: %v", what, unreadable)
	case reply != nil && err == nil:
		return nil, nil, failed("the answer to %s is not an object: %s", what, s.preview(reply.Get("result")))
	case reply != nil && ctx.Err() == nil && (s.server == nil || s.server.stray.Load() == nil):
		return nil, nil, failed("the answer to %s breaks the protocol: %s", what, s.breach(reply, err))
	}
	if s.server != nil {
		if cause := s.server.fault(ctx, what); cause != "" {
			s.faulted = true
			return nil, nil, failed("%s", cause)
		}
	}
	if ctx.Err() != nil {
		return nil, nil, failed("the server did not answer %s: %v%s", what, context.Cause(ctx), cmp.Or(s.misaddressed(), s.remaining()))
	}
	return nil, nil, failed("the server did not answer %s: %s", what, s.cause(err))
}

// cause words an error of the SDK, which may quote what the server sent.
func (s *session) cause(err error) string {
	text := regexp.MustCompile(`(calling|sending) "[^"]*": |rejected by transport: |connection closed: `).ReplaceAllString(fmt.Sprint(err), "")
	if s.private && strings.ContainsAny(text, `:"'`) { // a status, such as Unauthorized, quotes nothing
		return withheld
	}
	return value.Printable(value.Clip(s.block.Engine().Mask.Mask(text), 300))
}

// breach says why the SDK could not read a reply, without the names of its types.
func (s *session) breach(reply *value.Object, err error) string {
	switch {
	case reply.Get("result") == nil:
		return "it has neither a result nor an error"
	case strings.Contains(err.Error(), "cannot unmarshal"):
		return "a field has the wrong type in " + s.preview(reply.Get("result"))
	}
	return s.cause(err)
}

// misaddressed points to a reply that came with another id than the request's.
func (s *session) misaddressed() string {
	s.tap.mu.Lock()
	defer s.tap.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(s.tap.replies)) {
		if id != s.tap.asked {
			return fmt.Sprintf("; the request had the id %s, and an answer came for the id %s", s.tap.asked, s.preview(s.tap.replies[id].Get("id")))
		}
	}
	return ""
}

// remaining names the processes of a server that never answered its handshake. Only its
// user can tell from them whether it died behind a launcher, or is slow to start.
func (s *session) remaining() string {
	if s.server == nil || s.client != nil {
		return ""
	}
	names := seq.Map(s.server.members(), func(m proc.Member) string { return m.Name })
	if names = slices.Compact(names); len(names) == 0 {
		return ""
	}
	return "; still running then: " + value.Printable(value.Clip(strings.Join(names, ", "), 100))
}

func failed(format string, args ...any) error {
	return eval.Failed{Message: fmt.Sprintf(format, args...)}
}

// preview shows the start of what a server sent. Masking comes first, since clipping could disguise a secret.
func (s *session) preview(v value.Value) string {
	if s.private {
		return withheld
	}
	return value.Printable(value.Clip(s.block.Engine().Mask.Mask(value.JSON(v)), 300))
}

func (s *session) shown(name, text string) string {
	if s.private {
		return ""
	}
	return s.launch.Shown(name, text)
}

func (s *session) about() value.Value {
	hello := s.client.InitializeResult()
	info := hello.ServerInfo
	if info == nil {
		info = &sdk.Implementation{}
	}
	capabilities, _ := value.FromGo(hello.Capabilities) // it was JSON a moment ago
	return value.ObjectOf(
		value.M("name", value.String(info.Name)), value.M("version", value.String(info.Version)),
		value.M("protocol", value.String(hello.ProtocolVersion)), value.M("instructions", value.String(hello.Instructions)),
		value.M("capabilities", capabilities))
}

func (s *session) stderr() (text string) {
	if s.server != nil {
		_, text = s.server.process.Output()
	}
	return text
}

// recentLog starts at a line's start, so that no secret is cut in two and missed by the mask.
func (s *session) recentLog() string {
	log := s.stderr()
	return log[strings.LastIndexByte(log[:s.logged], '\n')+1:]
}

// explain adds the server and its log to a failure that is not about a list's content.
func (s *session) explain(r *report.Result) {
	if s.server == nil {
		return
	}
	r.Notes = append(r.Notes, report.Note{Label: "server", Text: s.launch.String()})
	if last := &r.Failures[len(r.Failures)-1]; r.Failures[0].Marks[0].Path == "" || r.ID != s.block.Address() {
		last.Detail = strings.TrimLeft(last.Detail+s.shown("stderr", s.recentLog()), "\n")
	}
}

func (s *session) close() error {
	if s.server == nil {
		if s.client != nil {
			_ = s.client.Close() // a server need not let its client end the session
		}
		return nil
	}
	ended, cause := s.server.stop(s.client != nil && !s.faulted)
	if s.client != nil {
		_ = s.client.Close() // it reports the end of the pipes
	}
	if s.leaked {
		ended.Stdout = ""
	}
	failures := s.launch.Judge(ended)
	if cause != "" && !s.faulted {
		failures = append(failures, s.block.Failure("", "%s", cause))
	}
	return steps.Closing(failures, s.shown("stderr", ended.Stderr))
}
