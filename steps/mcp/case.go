package mcp

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/zclconf/go-cty/cty"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/value"
)

func caseSchema() *lang.Schema {
	return &lang.Schema{
		Name: "case", Optional: true,
		Doc: "One request. A tool's structured result must fit the `outputSchema` that the tool declares.",
		Attrs: []lang.Attr{
			{Name: "tool", Type: cty.String, Doc: "The tool to call. The server must list it."},
			{Name: "prompt", Type: cty.String, Doc: "The prompt to get, in place of `tool`."},
			{Name: "resource", Type: cty.String, Doc: "The URI of the resource to read, in place of `tool`."},
			{Name: "arguments", Type: cty.Map(lang.Data), Doc: "The arguments of the tool or the prompt. They are sent as they are, so a case can try bad ones."},
			{Name: "unlisted", Type: cty.Bool, Default: value.Bool(false), Doc: "Call the tool although the server does not list it, or with an argument that looks like a misspelling of one that it lists."},
		},
		Result: []lang.Field{
			{Name: "is_error", Type: cty.Bool, Default: value.Bool(false), Doc: "Whether the tool reported an error, or the server refused the request."},
			{Name: "error", Type: lang.Data, Doc: "The `code` and `message` of the server's refusal, or null. Expecting one takes the place of `is_error = false`."},
			{Name: "text", Type: cty.String, Doc: "The parts of the answer that are text, joined by newlines; or a refusal's message."},
			{Name: "json", Type: lang.Data, Doc: "`text` as exactly one JSON value."},
			{Name: "structured", Type: lang.Data, Doc: "The tool's `structuredContent`, or null."},
			{Name: "content", Type: cty.List(lang.Data), Doc: "All the parts of the answer: a tool's `content`, a prompt's `messages` or a resource's `contents`."},
			{Name: "duration", Type: lang.Duration, Doc: "The real time that the answer took."},
		},
	}
}

func checkCase(c *eval.Block) hcl.Diagnostics {
	given := slices.DeleteFunc([]string{"tool", "prompt", "resource"}, func(name string) bool { return !c.Has(name) })
	switch {
	case len(given) != 1:
		return c.Errorf("", "missing-setting", "an mcp case takes one of tool, prompt and resource")
	case given[0] == "resource" && c.Has("arguments"):
		return c.Errorf("arguments", "unused-setting", "a resource takes no arguments")
	}
	return nil
}

func (o *offer) request(ctx context.Context, c *eval.Block) (request, error) {
	arguments := c.Object("arguments")
	switch {
	case c.Has("resource"):
		params := &sdk.ReadResourceParams{URI: c.String("resource")}
		return request{what: "resources/read", parts: "contents", send: func(ctx context.Context) error { return only(o.client.ReadResource(ctx, params)) }}, c.Err()
	case c.Has("prompt"):
		params := &sdk.GetPromptParams{Name: c.String("prompt"), Arguments: map[string]string{}}
		for name, v := range arguments.All() {
			text, ok := v.(value.String)
			if !ok {
				return request{}, c.Errorf("arguments", "type", "a prompt's arguments are strings, and %q is a %s", name, v.Kind())
			}
			params.Arguments[name] = string(text)
		}
		return request{what: "prompts/get", parts: "messages", send: func(ctx context.Context) error { return only(o.client.GetPrompt(ctx, params)) }}, c.Err()
	}
	name := c.String("tool")
	if err := c.Err(); err != nil {
		return request{}, err
	}
	if o.tools.Get(name) == nil && !c.Bool("unlisted") {
		if _, err := o.list(ctx, listings()[0]); err != nil { // an earlier call may have brought it
			return request{}, err
		}
		if o.tools.Get(name) == nil {
			return request{}, eval.Failed(c.Failure("tool", "the server lists no tool %q%s", name, lang.Suggest(name, o.tools.Keys())))
		}
	}
	return o.call(name, arguments), o.misspelt(c, name, arguments)
}

// misspelt finds an argument that the tool would pass over, leaving the one that was meant
// at its default. A case that expects an error may be about that very argument.
func (o *offer) misspelt(c *eval.Block, name string, arguments *value.Object) error {
	schema := value.AsObject(value.At(o.tools, name, "inputSchema"))
	declared, _ := schema.Get("properties").(*value.Object)
	if others := schema.Get("additionalProperties"); others != nil && others != value.Value(value.Bool(false)) || c.Bool("unlisted") || c.Expects("is_error") || c.Expects("error") {
		return nil
	}
	omitted := slices.DeleteFunc(declared.Keys(), func(key string) bool { return arguments.Get(key) != nil })
	for key := range arguments.All() {
		if meant := lang.Misspelt(key, omitted); meant != "" && declared.Get(key) == nil {
			return eval.Failed(c.Failure("arguments", "the tool %q has no argument %q; did you mean %q? To send it all the same, set unlisted = true", name, key, meant))
		}
	}
	return nil
}

func (o *offer) runCase(ctx context.Context, c *eval.Block) (eval.Result, error) {
	if o.faulted {
		return verdict(eval.Result{}, failed("the session ended in an earlier case"))
	}
	o.logged = len(o.stderr())
	o.private = o.private || c.Private()
	result := eval.Result{Root: o.launch.Command.Folder.Root, Explain: o.explain}
	r, err := o.request(ctx, c)
	if err != nil {
		return verdict(result, err)
	}
	began := time.Now()
	answer, err := o.answer(ctx, r)
	if err != nil {
		return verdict(result, err)
	}
	result.Values = value.ObjectOf(
		value.M("duration", value.Duration(time.Since(began))), value.M("is_error", value.Bool(answer.IsError)),
		value.M("text", value.String(answer.Text)), value.M("content", append(value.List{}, answer.Content...)))
	if answer.Structured != nil {
		result.Values.Set("structured", answer.Structured)
	}
	if answer.Refusal != nil {
		if result.Values.Set("error", answer.Refusal); c.Expects("error") {
			result.Defaults = map[string]value.Value{"is_error": nil}
		}
	}
	result.Compute = func(name string, want value.Value) (value.Value, error) {
		if name != "json" {
			return match.Unset(want), nil
		}
		decoded, err := value.ParseJSON(answer.Text)
		if err != nil {
			return nil, failed("text is not JSON")
		}
		return decoded, nil
	}
	result.Explain = func(reported *report.Result) {
		if last := &reported.Failures[len(reported.Failures)-1]; !strings.HasPrefix(last.Marks[0].Path, "text") {
			last.Detail += o.shown("text", answer.Text)
		}
		o.explain(reported)
	}
	if schema := value.At(o.tools, c.String("tool"), "outputSchema"); schema != nil && schema.Kind() != value.NullKind && !answer.IsError {
		result.Failures = checkOutput(c, schema, answer.Structured)
	}
	return result, nil
}

// textOf gathers the text of a tool's content, a prompt's messages or a resource's contents.
func textOf(parts value.List) string {
	var texts []string
	for _, v := range parts {
		part, _ := v.(*value.Object)
		if inner, ok := part.Get("content").(*value.Object); ok {
			part = inner
		}
		if text, ok := part.Get("text").(value.String); ok {
			texts = append(texts, string(text))
		}
	}
	return strings.Join(texts, "\n")
}
