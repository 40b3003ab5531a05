package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"cliplan/eval"
	"cliplan/lang/value"
	"cliplan/steps"
)

// A Client is a session for another kind, which learns only as it runs what to call.
// An error of its methods is an eval.Failed if the server is at fault.
type Client struct{ offer }

// Dial starts a server on stdio for a block, and lists its tools. Whatever the
// error, the client must be closed.
func Dial(ctx context.Context, b *eval.Block, launch *steps.Launch) (*Client, error) {
	c := &Client{offer{session: &session{block: b, launch: launch}}}
	err := c.start(ctx, defaultProtocol)
	if err == nil {
		_, err = c.list(ctx, listings()[0])
	}
	return c, err
}

// Tools returns the names of the server's tools.
func (c *Client) Tools() []string { return c.tools.Keys() }

// Close stops the server, and says what was wrong apart from its answers.
func (c *Client) Close() error { return c.close() }

// Call calls a tool.
func (c *Client) Call(ctx context.Context, tool string, arguments *value.Object) (Answer, error) {
	return c.answer(ctx, c.call(tool, arguments))
}

// A request is what one case asks.
type request struct {
	what  string // for messages
	parts string // the member of the answer that holds its content
	send  func(context.Context) error
}

func (s *session) call(tool string, arguments *value.Object) request {
	params := &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(value.JSON(arguments.Clone()))}
	return request{fmt.Sprintf("the call of %q", tool), "content", func(ctx context.Context) error { return only(s.client.CallTool(ctx, params)) }}
}

// An Answer is what a server said to a request.
type Answer struct {
	IsError    bool // by the tool's word, or as a refusal
	Text       string
	Content    value.List
	Structured value.Value   // or nil
	Refusal    *value.Object // the JSON-RPC error, or nil
}

func (s *session) answer(ctx context.Context, r request) (Answer, error) {
	result, refusal, err := s.ask(ctx, r.what, r.send)
	if refusal != nil {
		message, _ := refusal.Get("message").(value.String)
		return Answer{IsError: true, Text: string(message), Refusal: refusal}, nil
	}
	parts, ok := result.Get(r.parts).(value.List)
	structured := result.Get("structuredContent")
	switch textless := slices.IndexFunc(parts, lacksItsText); {
	case err != nil:
	case !ok && (structured == nil || structured.Kind() == value.NullKind):
		err = failed("the answer to %s has no %s: %s", r.what, r.parts, s.preview(result))
	case textless >= 0:
		err = failed("the answer to %s has a part of the type text with no text: %s", r.what, s.preview(parts[textless]))
	}
	return Answer{IsError: result.Get("isError") == value.Bool(true), Text: textOf(parts), Content: parts, Structured: structured}, err
}

// lacksItsText finds what the Go SDK takes for "", and other clients refuse.
func lacksItsText(part value.Value) bool {
	_, hasText := value.At(part, "text").(value.String)
	return value.StringAt(part, "type") == "text" && !hasText
}
