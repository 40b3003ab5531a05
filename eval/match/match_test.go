package match

import (
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang/value"
)

func TestVerdicts(t *testing.T) {
	// A value that is unfit fails the expectation, and fails not() of it too.
	for _, row := range []struct {
		want            string
		yes, no, unfits string
	}{
		{`1`, `[1, 1.0, 1e0]`, `["1", 2, null, true, [1]]`, `[missing]`},
		{`9007199254740993`, `[9007199254740993]`, `[9007199254740992]`, `[]`},
		{`null`, `[null]`, `[0, "", false]`, `[missing]`},
		{`"3s"`, `["3s", ms(3000)]`, `["3000ms", ms(3001)]`, `[]`},
		{`"\u00e9"`, `["\u00e9"]`, `["e\u0301"]`, `[]`},
		{`{a = 1, b = 2}`, `[{b = 2, a = 1}]`, `[{a = 1, b = 2, c = 3}, {a = 2, b = 2}, 1, {a = 1}, {c = 1}, {}]`, `[missing]`},
		{`exactly({b = [{c = matching("x")}]})`, `[{b = [{c = "x"}]}]`, `[{a = 1}, {b = [{d = "x"}]}]`, `[{b = [{c = 1}]}]`},
		{`{a = subset({b = 1})}`, `[{a = {b = 1, c = 2}}]`, `[{z = 1}]`, `[{a = {c = 1}}]`},
		{`subset({a = exactly({b = 1})})`, `[{a = {b = 1}}]`, `[{a = {c = 1}}]`, `[{z = {b = 1}}]`},
		{`one_of({a = 1}, {b = 1})`, `[{b = 1}]`, `[{a = 2}, {c = 1}]`, `[]`},
		{`{a = 1, b = absent()}`, `[{a = 1}]`, `[{a = 1, b = null}, {a = 1, c = 2}]`, `[]`},
		{`[1, anything()]`, `[[1, null]]`, `[[1], [2, 2], [1, 2, 3]]`, `[]`},
		{`subset({a = 1, b = [{c = 2}]})`, `[{a = 1, b = [{c = 2, d = 3}], e = 4}]`, `[{a = 2, b = [{c = 2}]}, {a = 1, b = []}]`, `[{a = 2}, {a = 2, b = [{}]}, "{}", null, missing]`},
		{`subset({a = exactly({b = {c = 1}})})`, `[{a = {b = {c = 1}}, z = 1}]`, `[{a = {b = {c = 1, d = 1}}}]`, `[]`},
		{`subset({a = unordered([{b = 1}])})`, `[{a = [{b = 1, c = 2}]}]`, `[{a = [{b = 2}]}]`, `[{a = [{c = 1}]}]`},
		{`absent()`, `[missing]`, `[null, ""]`, `[]`},
		{`one_of(absent(), 1)`, `[missing, 1]`, `[2]`, `[]`},
		{`one_of(subset({a = 1}), subset({b = 1}))`, `[{a = 1}, {b = 1}]`, `[{a = 2, b = 2}]`, `[{a = 2}]`},
		{`all_of(containing("a"), lacking("b"))`, `["ac"]`, `["ab", "c"]`, `[1]`},
		{`of_type("integer")`, `[1, 1e3, 2.0]`, `[1.5, "1", 1.00000000000000000001]`, `[missing]`},
		{`of_type("array")`, `[[]]`, `[{}, null]`, `[]`},
		{`sized(2)`, `["né", [1, 2], {a = 1, b = 2}]`, `["", [1]]`, `[2, null]`},
		{`sized(between(1, null))`, `["a"]`, `[[]]`, `[]`},
		{`between(1, 2)`, `[1, 1.5, 2]`, `[0.99, 2.00000000000000000001]`, `["1", ms(1), null]`},
		{`between(null, "2s")`, `[ms(2000), "1s"]`, `[ms(2001)]`, `[1, "soon"]`},
		{`matching("^a.c$")`, `["abc"]`, `["abc\n", "xabc"]`, `[["abc"], null]`},
		{`all_of(containing("a", "b"))`, `["ba", ["b", "a"]]`, `["a", ["ab"], []]`, `[{a = "b"}, 1]`},
		{`all_of(containing(1))`, `[[1]]`, `[["1"]]`, `["1"]`},
		{`lacking("x", "y")`, `["", "abc", [], ["a", 1]]`, `["ay", ["a", "axb"], [{k = ["x"]}]]`, `[1, null, {a = "b"}, missing]`},
		{`lacking(matching("[0-9]"))`, `["a", ["a", null]]`, `["a1", ["1"]]`, `[[null]]`},
		{`lacking(matching("x"))`, `[[{k = "a"}]]`, `[["a", {k = ["x"]}]]`, `[]`},
		{`lacking("12")`, `[[123]]`, `[["123"]]`, `[[1, 12]]`},
		{`lacking(12)`, `[["123"]]`, `[[12]]`, `[["12"]]`},
		{`lacking(["a", "b"])`, `[[], [["a"]]]`, `[[["a", "b"]]]`, `[["a"], "a"]`},
		{`one_of([1, 2])`, `[[1, 2]]`, `[[1]]`, `[1]`},
		{`all_of(containing(1, 2, 3, 4, 5, 6, 7, 8, subset({a = 1})))`, `[[{a = 1, b = 2}, 8, 7, 6, 5, 4, 3, 2, 1.0]]`, `[[{a = 1}, 8, 7, 6, 5, 4, 3, 2, 0]]`, `[[9, 8, 7, 6, 5, 4, 3, 2, 1]]`},
		{`lacking(subset({level = "error"}))`, `[[], [{level = "info"}, {}]]`, `[[{level = "error", n = 1}]]`, `[[{lvl = "error"}], "error"]`},
		{`every(between(1, 2))`, `[[1, 2]]`, `[[1, 3]]`, `[[], [3, "1"], "1"]`},
		{`unordered([anything(), 1])`, `[[1, 2], [2, 1], [1, 1]]`, `[[2, 2], [1], [1, 2, 3]]`, `["1"]`},
		{`unordered(["a", "a", "b"])`, `[["a", "b", "a"]]`, `[["a", "b", "b"]]`, `[]`},
		{`unordered([])`, `[[]]`, `[[1]]`, `[]`},
		{`unordered([0, "1s", 3, 4, 5, 6, 7, 8, 9])`, `[[9, 8, 7, 6, 5, 4, 3.0, ms(1000), -0.0]]`, `[[9, 8, 7, 6, 5, 4, 3, "1000ms", 0]]`, `[]`},
		{`in_order([1, 2, 1])`, `[[0, 1, 3, 2, 1]]`, `[[1, 2], [2, 1, 1], []]`, `[]`},
		{`consecutive([1, 1, 2])`, `[[1, 1, 1, 2, 3]]`, `[[1, 1, 3, 2], [1, 1], []]`, `[]`},
		{`conforming({type = "object", required = ["a"]})`, `[{a = null}]`, `[{}, null]`, `[missing]`},
		{`conforming({"$ref" = "#"})`, `[]`, `[]`, `[1]`},
		{`conforming({required = ["a"], title = "t"})`, `[{a = 1}]`, `[{}]`, `["{}", null, []]`},
		{`conforming({multipleOf = 0.1})`, `[0.3, 0.7, 1, -2.3, 0]`, `[0.35, 0.30000000000000004]`, `["0.3"]`},
		{`conforming({enum = [9007199254740993, 1]})`, `[9007199254740993, 1.0]`, `[2]`, `[9007199254740992]`},
		{`conforming({maximum = 0.3})`, `[0.3]`, `[0.31]`, `[0.30000000000000001, -1e400]`},
		{`conforming({multipleOf = 2})`, `[4, 9007199254740992]`, `[3, 9007199254740993]`, `[]`},
		{`conforming({items = {not = {multipleOf = 0.01}}})`, `[[0.001, 0.075]]`, `[[0.001, 0.07], [19.99, 0.07, 0.29]]`, `[]`},
		{`conforming({items = {"$ref" = "#/$defs/a/allOf/0"}, "$defs" = {a = {format = "date", allOf = [{multipleOf = 0.1}]}}})`, `[[0.3, 0.7, 2.3, 5, "x"]]`, `[[0.3, 0.7, 0.71]]`, `[]`},
		{`conforming({properties = {format = {format = "uuid"}}})`, `[{format = "123E4567-e89b-12d3-a456-426614174000"}, {format = 1}]`, `[{format = "123"}]`, `[]`},
		{`conforming({"$schema" = "http://json-schema.org/draft-07/schema", items = {"$ref" = "#", minItems = 1}})`, `[[[1]]]`, `[[[]]]`, `[]`},
		{`conforming({"$schema" = "http://json-schema.org/draft-04/schema#", type = "integer", format = "int32"})`, `[1]`, `[1.5]`, `[]`},
		{`conforming({"$schema" = "https://json-schema.org/draft/2019-09/schema", type = "string", format = "iri"})`, `["é"]`, `[1]`, `[]`},
		{`conforming({uniqueItems = true, items = {type = ["integer", "string"], maxLength = 2}})`, `[[9007199254740992, 9007199254740993], [100000000000000000000001, 100000000000000000000002]]`, `[[9007199254740993, 9007199254740992, 9007199254740993.0]]`, `[]`},
		{`lacking(one_of("a", "b"))`, `["c", ["c"]]`, `["xa", ["xb"]]`, `[]`},
		{`all_of(containing(one_of("a", "b")))`, `["xa", ["b"]]`, `["c", ["xa"]]`, `[]`},
		{`lacking({a = 1})`, `[[{a = 2, b = 2}]]`, `[[{a = 1}]]`, `[[{a = 1, b = 2}]]`},
		{`lacking({level = "error"})`, `[[{level = "info"}]]`, `[[{level = "error"}]]`, `[[{lvl = "error"}]]`},
		{`lacking(exactly({a = 1}))`, `[[{a = 1, b = 2}]]`, `[[{a = 1}]]`, `[]`},
		{`lacking("token", "12")`, `[[{a = 1}], [{id = 12}], ["a", 12]]`, `[[{my_token = 1}]]`, `[]`},
		{`lacking(matching("^err"))`, `["an err\nok"]`, `["err\nok"]`, `["ok\nerr", ["ok\nerr"]]`},
		{`lacking(matching("\\Aerr"), matching("^$"))`, `["ok\nerr\n"]`, `["err", ""]`, `[]`},
		{`as_json({a = 1})`, `[" {\"a\": 1}\n"]`, `["{\"a\": 2}"]`, `["", "{\"a\": 1} x", "{\"a\":1}{\"a\":1}", {a = 1}]`},
		{`as_jsonl([1, 2])`, `["1\r\n\n2"]`, `["1\n", ""]`, `["1\nx"]`},
		{`as_lines(["a", ""])`, `["a\n\n", "a\r\n\r\n"]`, `["a\n", "a\n\r"]`, `[["a", ""]]`},
		{`as_lines(every(matching("a")))`, `["a"]`, `["\n"]`, `[""]`},
		{`as_sha256("E3B0C44298FC1C149AFBF4C8996FB92427AE41E4649B934CA495991B7852B855")`, `[""]`, `["\n"]`, `[null]`},
		{`as_shape({a = ["string", "null"]})`, `[{a = [null, "x", "y"]}, "{\"a\": [\"x\", null]}"]`, `[{a = ["x"]}, {a = []}, "x", {}]`, `[]`},
	} {
		want := must(t, row.want)
		negation := wrap(t, "not", want)
		for o, values := range []string{row.yes, row.no, row.unfits} {
			for _, got := range must(t, values).(value.List) {
				for expected, holds := range map[*value.Value]bool{&want: o == int(yes), &negation: o == int(no)} {
					verdict := Compare(*expected, got, nil)
					if Holds(*expected, got) != holds || (verdict.Count == 0) != holds || (len(verdict.Mismatches) == 0) != holds {
						t.Errorf("%s against %s: want a match: %t, got %t and\n%s", value.Preview(*expected, 99), value.Describe(got), holds, Holds(*expected, got), verdict.text())
					}
				}
			}
		}
	}
}

func TestMistakes(t *testing.T) {
	for source, message := range map[string]string{
		`subset({})`:                                       "cannot fail",
		`as_json(all_of(subset({})))`:                      "cannot fail",
		`containing(unknown, "")`:                          "cannot fail",
		`lacking("")`:                                      "cannot pass",
		`containing(absent())`:                             "keys and files",
		`matching("")`:                                     "cannot fail",
		`matching("^.*")`:                                  "cannot fail",
		`matching("(a|)$")`:                                "cannot fail",
		`matching("(?s)^.*$")`:                             "cannot fail",
		`matching("(")`:                                    "missing closing )",
		`between(null, null)`:                              "cannot fail",
		`between(2, 1)`:                                    "cannot pass",
		`between(0, "2s")`:                                 "give both a unit",
		`between(unknown, "5")`:                            `a duration such as "2s"`,
		`sized(-1)`:                                        "cannot pass",
		`sized("1")`:                                       "a length is a number",
		`sized(between(0, null))`:                          "cannot fail",
		`sized(anything())`:                                "cannot fail",
		`in_order([])`:                                     "cannot fail",
		`consecutive([])`:                                  "cannot fail",
		`unordered("a")`:                                   "wants a list",
		`one_of(1, all_of(anything()))`:                    "cannot fail",
		`one_of(1, not(absent()))`:                         "cannot fail",
		`not(anything())`:                                  "use absent()",
		`not(containing(unknown))`:                         "lacking",
		`of_type("strng")`:                                 `did you mean "string"`,
		`as_lines(anything())`:                             "cannot fail",
		`as_lines([1])`:                                    "can never match",
		`as_sha256("abc")`:                                 "64 hex digits",
		`as_shape({a = 1})`:                                `write "number"`,
		`as_shape({a = "nubmer"})`:                         `did you mean "number"`,
		`not(as_json(snapshot()))`:                         "--update could not tell",
		`one_of(1, {a = snapshot("x")})`:                   "--update could not tell",
		`every(snapshot())`:                                "--update could not tell",
		`snapshot("a", {masks = {}})`:                      `did you mean "mask"`,
		`snapshot(unknown, {mask = {".+" = "x"}})`:         "matches any text",
		`snapshot({mask = {"a*" = "x"}})`:                  "matches any text",
		`conforming({type = "object", required = null})`:   "null for",
		`conforming({minItems = 0, uniqueItems = false})`:  "cannot fail",
		`not(as_json(subset({a = containing("x", "y")})))`: "lacking",
		`as_lines(lacking("a\n"))`:                         "no line has a newline",
		`conforming({required = []})`:                      "cannot fail",
		`conforming({"$defs" = {a = {type = "null"}}})`:    "cannot fail",
		`conforming({})`:                                   "cannot fail",
		`conforming({properties = {a = {}}})`:              "cannot fail",
		`conforming({format = "emial"})`:                   `did you mean "email"`,
		`conforming({format = "int32"})`:                   "cannot fail",
		`conforming({multipleOf = 0})`:                     "not above 0",
		`conforming({type = "array", minLength = 1})`:      `"minLength", which checks nothing of the type "array"`,
		`conforming({then = {type = "null"}})`:             `without "if"`,
		`conforming({if = {type = "null"}})`:               `without "then"`,
		`conforming({minContains = 1})`:                    `without "contains"`,
		`conforming({contentSchema = {type = "null"}})`:    "as_json",
		`one_of(not(1), not(2))`:                           "write not(one_of(a, b))",
		`not(all_of("a", matching("b"), "c"))`:             "cannot fail",
		`subset(containing({}))`:                           "cannot fail",
		`subset(one_of({a = 1}, {}))`:                      "cannot fail",
		`matching("(?m)^.*$")`:                             "cannot fail",
		`snapshot({mask = {"." = ""}})`:                    "matches any text",
		`snapshot({mask = {"\\S+" = "x"}})`:                "matches any text",
		`conforming({items = {requried = unknown}})`:       `items has the unknown keyword "requried"; did you mean "required"`,
		`conforming({minlength = 1})`:                      `did you mean "minLength"`,
		`conforming({type = ["string", "bool"]})`:          `unknown type "bool"`,
		`conforming({items = [{type = "string"}]})`:        "draft-07",
		`conforming({required = "a"})`:                     `"required" cannot be a JSON string`,
		`conforming({properties = {a = "string"}})`:        "properties.a must be an object",
		`conforming({"$ref" = "other.json"})`:              "not valid",
		`conforming({"$schema" = "4", type = "null"})`:     "the choices are",
	} {
		if _, err := build(source); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v, want an error with %q", source, err, message)
		}
	}
}

func TestAccepted(t *testing.T) {
	sources := []string{`matching("^$")`, `matching("^.*$")`, `matching("^a*$")`, `subset([])`, `sized(between(unknown, null))`, `sized(between(some_text, 1))`}
	for _, f := range Functions() {
		if f.Name != "as_sha256" { // its example calls the library
			sources = append(sources, f.Example)
		}
		sources = append(sources, f.Name+"("+strings.Join(slices.Repeat([]string{"unknown"}, len(f.Params)), ", ")+")")
	}
	for _, source := range sources {
		want := must(t, source)
		if err := CanMatch(want, cty.DynamicPseudoType); err != nil || !value.Holds(want, value.MatcherKind) {
			t.Errorf("%s: got %s, %v", source, value.Describe(want), err)
		}
	}
}

func TestCanMatch(t *testing.T) {
	files, path := cty.Map(cty.String), cty.List(cty.String)
	for _, row := range []struct {
		t             cty.Type
		want, message string
	}{
		{cty.Number, `one_of(0, null, between(1, 2), unknown)`, ""},
		{cty.Number, `"0"`, `the value is a number, so the string "0" can never match`},
		{cty.Number, `not("0")`, "can never match"},
		{cty.Number, `some_text`, "a string can never match"},
		{cty.Number, `containing("0")`, "applies to a string or a list"},
		{cty.String, `all_of(as_json(1), some_text, sized(1), snapshot())`, ""},
		{cty.String, `subset({a = 1})`, "as_json()"},
		{cty.String, `unordered(["a"])`, "as_lines()"},
		{cty.String, `containing(1)`, "looks for strings"},
		{cty.String, `between(1, 2)`, "a range of numbers"},
		{cty.String, `of_type("object")`, "can never match"},
		{value.DurationType, `one_of("3s", between("1s", null), some_text)`, ""},
		{value.DurationType, `3`, "with its unit"},
		{value.DurationType, `"3"`, "with its unit"},
		{value.DurationType, `between(1, 2)`, "with its unit"},
		{files, `{a = "x", b = absent()}`, ""},
		{files, `{"a.json" = {b = 1}}`, `at ["a.json"]`},
		{path, `in_order(["a", 1])`, "at [1]"},
		{path, `"a"`, "the value is a list"},
		{cty.List(cty.Object(map[string]cty.Type{"label": cty.String})), `every(subset({lable = "a"}))`, `did you mean "label"`},
	} {
		err := CanMatch(must(t, row.want), row.t)
		if (err == nil) != (row.message == "") || err != nil && !strings.Contains(err.Error(), row.message) {
			t.Errorf("%s for %s: got %v, want %q", row.want, row.t.FriendlyName(), err, row.message)
		}
	}
}

func TestKeys(t *testing.T) {
	got := Keys(must(t, `all_of(subset({a = {z = 1}}), not({b = 1, a = 2}), one_of({c = 1}), as_shape({y = "null"}))`))
	if want := []string{"a", "b", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHoldsAllocatesNothing(t *testing.T) {
	want := must(t, `subset({a = {n = between(1000, null)}, b = one_of("x", matching("^y")), c = not(1), d = containing(2)})`)
	for _, source := range []string{`{a = {n = 1200}, b = "y", c = 2, d = [2]}`, `{a = {n = 1}}`, `{a = {}}`} {
		got := must(t, source)
		if n := testing.AllocsPerRun(100, func() { Holds(want, got) }); n > 0 {
			t.Errorf("%s: %v allocations", source, n)
		}
	}
}
