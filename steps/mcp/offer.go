package mcp

import (
	"context"
	"fmt"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/mcp/drift"
)

// A listing is one of the paged lists of a server.
type listing struct {
	drift.Listing
	field  string // of the step's result
	method string
	member string // of a page
	send   func(ctx context.Context, c *sdk.ClientSession, cursor string) error
}

// listings has the tools first.
func listings() []listing {
	return []listing{
		{drift.Listing{Noun: "tool", Key: "name"}, "tools", "tools/list", "tools", func(ctx context.Context, c *sdk.ClientSession, cursor string) error {
			return only(c.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor}))
		}},
		{drift.Listing{Noun: "prompt", Key: "name"}, "prompts", "prompts/list", "prompts", func(ctx context.Context, c *sdk.ClientSession, cursor string) error {
			return only(c.ListPrompts(ctx, &sdk.ListPromptsParams{Cursor: cursor}))
		}},
		{drift.Listing{Noun: "resource", Key: "uri"}, "resources", "resources/list", "resources", func(ctx context.Context, c *sdk.ClientSession, cursor string) error {
			return only(c.ListResources(ctx, &sdk.ListResourcesParams{Cursor: cursor}))
		}},
		{drift.Listing{Noun: "template", Key: "uriTemplate"}, "resource_templates", "resources/templates/list", "resourceTemplates", func(ctx context.Context, c *sdk.ClientSession, cursor string) error {
			return only(c.ListResourceTemplates(ctx, &sdk.ListResourceTemplatesParams{Cursor: cursor}))
		}},
	}
}

// only drops the SDK's reading of a result, since the tap has the result itself.
func only[T any](_ T, err error) error { return err }

func listingOf(field string) (listing, bool) {
	for _, l := range listings() {
		if l.field == field {
			return l, true
		}
	}
	return listing{}, false
}

// An offer is the lists of a session. It is the Reviewer of their snapshots.
type offer struct {
	*session
	fields, ignored []string              // tool_fields and ignore_keywords
	lists           map[string]value.List // by field, as first listed
	tools           *value.Object         // by name, as last listed
}

func (o *offer) field(ctx context.Context, name string) (value.Value, error) {
	switch name {
	case "stderr":
		if o.server == nil {
			return nil, failed("a server behind a url has no stderr; read that of its service")
		}
		_, log := o.server.process.Printed()
		return value.String(log), nil
	case "tool_names":
		names := value.List{}
		for _, tool := range o.normal(listings()[0], o.lists["tools"]) {
			names = append(names, tool.(*value.Object).Get("name"))
		}
		return names, nil
	}
	l, _ := listingOf(name)
	entries, err := o.get(ctx, l)
	return o.normal(l, entries), err
}

func (o *offer) get(ctx context.Context, l listing) (value.List, error) {
	if o.lists[l.field] == nil {
		named, err := o.list(ctx, l)
		if err != nil {
			return nil, err
		}
		entries := value.List{}
		for _, entry := range named.All() {
			entries = append(entries, entry)
		}
		o.lists[l.field] = entries
	}
	return o.lists[l.field], nil
}

// list follows every page, and returns the entries by name.
func (o *offer) list(ctx context.Context, l listing) (*value.Object, error) {
	named, followed := value.NewObject(0), map[string]bool{}
	if l.field == "tools" {
		o.tools = named
	}
	for cursor := ""; ; {
		page, refusal, err := o.ask(ctx, l.method, func(ctx context.Context) error { return l.send(ctx, o.client, cursor) })
		switch {
		case err != nil:
			return nil, err
		case refusal != nil && cursor == "" && o.lacks(l, refusal):
			return named, nil
		case refusal != nil:
			return nil, failed("the server refused %s: %s", l.method, o.preview(refusal))
		}
		entries, ok := page.Get(l.member).(value.List)
		if !ok {
			return nil, failed("the answer to %s has no list of %s: %s", l.method, l.member, o.preview(page))
		}
		next, more := page.Get("nextCursor").(value.String)
		// After 2025-11-25 an empty cursor leads to another page, but the SDK cannot send one.
		if more && next == "" && o.client.InitializeResult().ProtocolVersion > defaultProtocol {
			return nil, failed("%s gives an empty nextCursor, which many clients take for the end and the protocol does not; leave it out on the last page", l.method)
		}
		if followed[string(next)] { // before the entries, which such a page repeats too
			return nil, failed("%s repeats the cursor %s, so its pages would never end", l.method, o.preview(next))
		}
		for _, entry := range entries {
			if err := o.add(l, named, entry); err != nil {
				return nil, err
			}
		}
		if err := limit.MCPList.Check("the answer to "+l.method, max(named.Len(), len(followed))); err != nil {
			return nil, failed("%v", err)
		}
		if cursor = string(next); cursor == "" {
			return named, nil
		}
		followed[cursor] = true
	}
}

// lacks reports whether a refusal only means that the server has no such list.
func (o *offer) lacks(l listing, refusal *value.Object) bool {
	const methodNotFound = -32601
	declared := o.client.InitializeResult().Capabilities
	if declared == nil {
		declared = &sdk.ServerCapabilities{}
	}
	promised := map[string]bool{"tools": declared.Tools != nil, "prompts": declared.Prompts != nil, "resources": declared.Resources != nil}
	return !promised[l.field] && value.Equal(refusal.Get("code"), value.Int(methodNotFound))
}

func (o *offer) add(l listing, named *value.Object, v value.Value) error {
	entry, _ := v.(*value.Object)
	name, _ := entry.Get(l.Key).(value.String)
	schema, _ := entry.Get("inputSchema").(*value.Object)
	switch {
	case name == "":
		return failed("%s has a %s with an empty %s: %s", l.method, l.Noun, l.Key, o.preview(v))
	case named.Get(string(name)) != nil:
		return failed("%s has the %s %s twice; a duplicate %s is ambiguous", l.method, l.Noun, o.preview(name), l.Key)
	case l.field == "tools" && schema.Get("type") != value.String("object"):
		return failed(`the inputSchema of the tool %s must have the type "object"`, o.preview(name))
	}
	named.Set(string(name), entry)
	return nil
}

// normal returns a list as a snapshot holds it.
func (o *offer) normal(l listing, entries value.List) value.List {
	normal, order := make(value.List, len(entries)), alphabetical()
	for i, v := range entries {
		if entry, ok := v.(*value.Object); ok && l.field == "tools" {
			v = o.trim(entry)
		}
		normal[i] = sortKeys(v, order)
	}
	name := func(v value.Value) string {
		return value.StringAt(v, l.Key)
	}
	slices.SortStableFunc(normal, func(a, b value.Value) int { return order(name(a), name(b)) })
	return normal
}

func (o *offer) trim(tool *value.Object) *value.Object {
	kept := value.NewObject(tool.Len())
	for field, v := range tool.All() {
		if field == "inputSchema" || field == "outputSchema" {
			v = dropKeywords(v, o.ignored)
		}
		if o.fields == nil || field == "name" || slices.Contains(o.fields, field) {
			kept.Set(field, v)
		}
	}
	return kept
}

func parseList(text string) (value.List, bool) {
	v, _ := value.ParseJSON(text) // a snapshot that is not JSON gets a diff of its text
	entries, ok := v.(value.List)
	return entries, ok
}

// Normal implements eval.Reviewer.
func (o *offer) Normal(field, stored string) string {
	l, listed := listingOf(field)
	if entries, ok := parseList(stored); ok && listed {
		return value.IndentedJSON(o.normal(l, entries)) + "\n"
	}
	return stored
}

// Differences implements eval.Reviewer.
func (o *offer) Differences(field, stored, fresh string) (summary, detail string) {
	l, listed := listingOf(field)
	before, wasList := parseList(stored)
	after, isList := parseList(fresh)
	if !listed || !wasList || !isList {
		return "", ""
	}
	changes := l.Compare(before, after)
	return fmt.Sprintf("protocol drift in %s: %s", field, drift.Summary(changes)), drift.Table(changes)
}
