package match

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/eval/fn"
	"cliplan/lang"
	"cliplan/lang/value"
)

func decoderRules() []rule {
	expected := expectation("expected")
	return []rule{{
		name: "as_json", params: expected, applies: texts,
		doc:     "The text is exactly one JSON value, which matches.",
		example: `as_json(subset({ ok = true }))`,
		test:    decoding("JSON", value.ParseJSON),
	}, {
		name: "as_jsonl", params: expected, applies: texts,
		doc:     "Each line that is not blank is one JSON value, and the list of them matches.",
		example: `as_jsonl(every(subset({ level = "info" })))`,
		build:   yielding(cty.List(cty.DynamicPseudoType)),
		test:    decoding("JSON Lines", func(text string) (value.Value, error) { return value.ParseJSONL(text) }),
	}, {
		name: "as_lines", params: expected, applies: texts,
		doc:     "The list of the text's lines, without their LF or CRLF, matches.",
		example: `as_lines(unordered(["a.txt", "b.txt"]))`,
		build:   buildLines, test: testLines,
	}, {
		name: "as_sha256", params: expected, applies: texts,
		doc:     "The SHA-256 digest of the bytes, in hex, matches.",
		example: `as_sha256(sha256("hello\n"))`,
		build:   buildDigest,
		test: func(j judge, m *matcher, got value.Value) outcome {
			digest := sha256.New()
			io.WriteString(digest, string(got.(value.String)))
			return j.arg(0).match(m.args[0], value.String(hex.EncodeToString(digest.Sum(nil))))
		},
	}, {
		name: "as_shape", params: expected, applies: anyKind,
		doc: `The value's shape matches. A shape has the same keys, "string", "number", "boolean" or "null" for each scalar, and for a list the distinct shapes of its elements, sorted. ` +
			"Text that is a JSON object or list is decoded first. No value is ever printed or stored.",
		example: `as_shape({ id = "number", tags = ["string"] })`,
		build:   buildShape, test: testShape,
	}}
}

// yielding checks the argument of a decoder that always gives a value of type t.
func yielding(t cty.Type) func(*matcher, *fn.Call) error {
	return func(m *matcher, c *fn.Call) error {
		if acceptsAll(m.args[0]) && m.rule.name != "as_jsonl" {
			return cannotFail(c, 0, "whatever is decoded matches")
		}
		if err := CanMatch(m.args[0], t); err != nil {
			return &fn.ArgError{Index: 0, Err: err}
		}
		return nil
	}
}

func decoding(format string, decode func(string) (value.Value, error)) func(judge, *matcher, value.Value) outcome {
	return func(j judge, m *matcher, got value.Value) outcome {
		text := got.(value.String)
		decoded, err := decode(string(text))
		if err == nil {
			return j.arg(0).match(m.args[0], decoded)
		}
		line := 1
		if e, ok := errors.AsType[*value.SyntaxError](err); ok {
			line = e.Line
		}
		return j.failText(unfit, m, text, line-1, func(p printer) string {
			if p.private || text == "" {
				return "expected " + format + ", got " + p.describe(got)
			}
			// The error quotes text from where decoding stopped, which may be inside a secret.
			if _, err = decode(p.mask(string(text))); err == nil {
				return "expected " + format + ", but a secret in the text is not valid there"
			}
			return fmt.Sprintf("expected %s, got %s: %v", format, p.describe(got), err)
		})
	}
}

func buildLines(m *matcher, c *fn.Call) error {
	if lacking := called(m.args[0], "lacking"); lacking != nil {
		for _, part := range lacking.args {
			if text, _ := part.(value.String); strings.Contains(string(text), "\n") {
				return cannotFail(c, 0, "no line has a newline in it; use lacking() on the text itself")
			}
		}
	}
	return yielding(cty.List(cty.String))(m, c)
}

func testLines(j judge, m *matcher, got value.Value) outcome {
	text := string(got.(value.String))
	lines := make(value.List, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		if bare, ended := strings.CutSuffix(line, "\n"); ended {
			line = strings.TrimSuffix(bare, "\r")
		}
		lines = append(lines, value.String(line))
	}
	return j.arg(0).match(m.args[0], lines)
}

func buildDigest(m *matcher, c *fn.Call) error {
	if s, ok := m.args[0].(value.String); ok {
		if digest, err := hex.DecodeString(string(s)); err != nil || len(digest) != sha256.Size {
			return cannotPass(c, 0, "a SHA-256 digest is 64 hex digits")
		}
		m.args[0] = value.String(strings.ToLower(string(s)))
	}
	return yielding(cty.String)(m, c)
}

func buildShape(m *matcher, c *fn.Call) error {
	sorted, err := writtenShape(m.args[0])
	if err != nil {
		return &fn.ArgError{Index: 0, Err: err}
	}
	m.args[0] = sorted
	return yielding(cty.DynamicPseudoType)(m, c)
}

// writtenShape checks the type names of a shape in a plan, and sorts its lists as shapeOf does.
func writtenShape(v value.Value) (_ value.Value, err error) {
	names := []string{"string", "number", "boolean", "null"}
	switch v := v.(type) {
	case value.String:
		if !slices.Contains(names, string(v)) {
			return nil, fmt.Errorf("a shape has type names in place of values, got %s%s", value.Preview(v, previewWidth), lang.Suggest(string(v), names))
		}
	case value.Number, value.Bool, value.Null:
		return nil, fmt.Errorf("a shape has type names in place of values; write %q for %s", v.Kind(), value.JSON(v))
	case value.List:
		list := slices.Clone(v)
		for i := range list {
			if list[i], err = writtenShape(list[i]); err != nil {
				return nil, err
			}
		}
		if value.Holds(list, value.MatcherKind) || value.Holds(list, value.UnknownKind) {
			return list, nil
		}
		return distinctShapes(list, func(e value.Value) value.Value { return e }), nil
	case *value.Object:
		members := slices.Clone(v.Members())
		for i := range members {
			if members[i].Value, err = writtenShape(members[i].Value); err != nil {
				return nil, err
			}
		}
		return sortedObject(members), nil
	}
	return v, nil
}

func testShape(j judge, m *matcher, got value.Value) outcome {
	if text, ok := got.(value.String); ok {
		if decoded, err := value.ParseJSON(string(text)); err == nil && (lists | objects).has(decoded.Kind()) {
			got = decoded
		} else if called(m.args[0], "snapshot") != nil { // or --update would store "string", which any output matches
			return j.fail(unfit, m, got, func(printer) string { return "expected a JSON object or list to take the shape of, got other text" })
		}
	}
	return j.arg(0).match(m.args[0], shapeOf(got))
}

// shapeOf gives the same result whatever the order of keys and elements.
func shapeOf(v value.Value) value.Value {
	switch v := v.(type) {
	case value.List:
		return distinctShapes(v, shapeOf)
	case *value.Object:
		members := slices.Clone(v.Members())
		for i := range members {
			members[i].Value = shapeOf(members[i].Value)
		}
		return sortedObject(members)
	case value.Duration:
		return value.String("string")
	}
	return value.String(v.Kind().String())
}

func sortedObject(members []value.Member) *value.Object {
	slices.SortFunc(members, func(a, b value.Member) int { return strings.Compare(a.Key, b.Key) })
	return value.ObjectOf(members...)
}

func distinctShapes(list value.List, shape func(value.Value) value.Value) value.List {
	byText := map[string]value.Value{}
	for _, e := range list {
		s := shape(e)
		byText[value.JSON(s)] = s
	}
	shapes := value.List{}
	for _, text := range slices.Sorted(maps.Keys(byText)) {
		shapes = append(shapes, byText[text])
	}
	return shapes
}
