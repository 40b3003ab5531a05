package mcp

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dlclark/regexp2/v2"

	"cliplan/eval"
	"cliplan/eval/match"
	"cliplan/eval/report"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// inKnownDraft has a schema read as the nearer of the two drafts that the validator knows.
func inKnownDraft(schema value.Value) value.Value {
	root, _ := schema.(*value.Object)
	switch draft, _ := root.Get("$schema").(value.String); {
	case draft == "":
		return schema
	case strings.Contains(string(draft), "/draft-0") || strings.Contains(string(draft), "/2019-09/"): // these have items for tuples
		return root.With("$schema", value.String("http://json-schema.org/draft-07/schema#"))
	}
	return root.With("$schema", value.String("https://json-schema.org/draft/2020-12/schema"))
}

func checkOutput(c *eval.Block, schema, structured value.Value) []report.Failure {
	if structured == nil {
		return []report.Failure{c.Failure("tool", "the tool declares an output schema, but gave no structuredContent")}
	}
	var untried error
	var respell []string // pairs for a Replacer, so that a failure quotes the server's own pattern
	compiled, err := match.CompileForeignSchema(editKeywords(inKnownDraft(schema), func(keyword string, v value.Value) value.Value {
		pattern, _ := v.(value.String)
		if keyword != "pattern" || only(regexp.Compile(string(pattern))) == nil {
			return v
		}
		same, err := asRE2(string(pattern), structured)
		if err != nil {
			untried = fmt.Errorf("its pattern %s does not compile, or takes too long", value.Clip(strconv.Quote(string(pattern)), 100))
			return nil
		}
		respell = append(respell, strconv.Quote(same), strconv.Quote(string(pattern)))
		return value.String(same)
	}))
	if err = cmp.Or(untried, err); err != nil {
		return []report.Failure{c.Failure("tool", "the tool's output schema cannot be used: %v", err)}
	}
	if err = compiled.Validate(structured); err == nil {
		return nil
	}
	failure := c.Failure("tool", "structured does not fit the tool's output schema")
	if !c.Private() {
		failure.Marks[0].Text = value.Printable(value.Clip(c.Engine().Mask.Mask(strings.NewReplacer(respell...).Replace(err.Error())), 300))
	}
	return []report.Failure{failure}
}

// asRE2 serves the validator, which reads only RE2, where a pattern has JavaScript's
// look-around, as Zod's for an email does. It returns one that lists the texts and
// keys of data that the pattern matches.
func asRE2(pattern string, data value.Value) (string, error) {
	re, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		return "", err
	}
	re.MatchTimeout = limit.JSONataRegex.Duration()
	var texts []string
	var gather func(value.Value)
	gather = func(v value.Value) {
		switch v := v.(type) {
		case value.String:
			texts = append(texts, string(v))
		case value.List:
			for _, element := range v {
				gather(element)
			}
		case *value.Object:
			for key, member := range v.All() {
				texts = append(texts, key)
				gather(member)
			}
		}
	}
	gather(data)
	slices.Sort(texts)                                   // RE2 joins the common starts of neighbours
	choices := []string{"$" + regexp.QuoteMeta(pattern)} // matches nothing, and tells two patterns apart
	for _, text := range slices.Compact(texts) {
		if matches, err := re.MatchString(text); err != nil {
			return "", err
		} else if matches {
			choices = append(choices, regexp.QuoteMeta(text))
		}
	}
	same := "^(?:" + strings.Join(choices, "|") + ")$"
	return same, only(regexp.Compile(same))
}
