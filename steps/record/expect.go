package record

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps"
)

// How much a plan spells out, so that it can still be reviewed.
const (
	mostText  = 32 << 10
	mostLines = 20 // of text that is longer than that
	mostFiles = 20
)

// A generaliser finds an expectation that the outputs of all runs meet. Its methods
// take one value for each run.
type generaliser []reading

func (r *recorder) expect(c *lang.Block) {
	g := generaliser(seq.Map(r.samples, func(s sample) reading {
		root := s.text("root")
		folders := []name{{root, at.Ref("root")}, {s.text("home"), at.Ref("home")}, {filepath.Dir(root), at.Call("dirname", at.Ref("root"))}}
		return reading{names: append(folders, r.secrets.names()...), hide: r.secrets.hide, now: time.Now().UTC()}
	}))
	expect := c.Add(at, "expect")
	ending := "exit"
	if seq.Every(r.samples, func(s sample) bool { return s.text("signal") != "" }) {
		ending = "signal"
	}
	expect.Set(ending, oneOf(seq.Map(r.samples, func(s sample) value.Value { return s.fields.Get(ending) })))

	var leaking []string
	for _, stream := range []string{"stdout", "stderr"} {
		texts := seq.Map(r.samples, func(s sample) string { return s.text(stream) })
		if decoded := decodeAll(texts); decoded != nil && stream == "stdout" {
			expect.Set("json", g.json(decoded, ""))
		} else {
			expect.Set(stream, g.content(texts))
		}
		if slices.ContainsFunc(texts, r.secrets.printedIn) {
			leaking = append(leaking, stream)
		}
	}
	if leaking != nil {
		c.Set("allow_canaries", at.Literal(value.Strings(leaking))).Comment = "The command prints a secret that it was given. Unless that is meant, remove this line and fix it."
	}
	var files []lang.Item
	for _, path := range r.writtenFiles(g[0]) {
		files = append(files, at.Item(path, g.content(seq.Map(r.samples, func(s sample) string { return string(s.files.Get(path).(value.String)) }))))
	}
	if files != nil {
		expect.Set("files", at.Object(files...))
	}
}

func oneOf(values []value.Value) lang.Expr {
	slices.SortFunc(values, func(a, b value.Value) int { return strings.Compare(value.JSON(a), value.JSON(b)) })
	if values = slices.CompactFunc(values, value.Equal); len(values) == 1 {
		return at.Literal(values[0])
	}
	return at.Call("one_of", seq.Map(values, at.Literal)...)
}

// writtenFiles returns the files that every run made or changed, less those that
// tools keep for themselves. If there are many, the nearest to the top are kept.
func (r *recorder) writtenFiles(first reading) []string {
	ownAffair := regexp.MustCompile(`(^|/)(\.git|\.cache|\.npm|node_modules|__pycache__|telemetry)/`)
	inputs := r.named(os.FileMode.IsRegular)
	paths := slices.DeleteFunc(r.samples[0].files.Keys(), func(path string) bool {
		if ownAffair.MatchString(path) || varies(first.pieces(path)) || r.secrets.hide(path) != path {
			return true
		}
		unchanged := false
		if r.From != "" || slices.Contains(inputs, path) {
			original, err := r.Files.Bytes(filepath.Join(r.From, path), limit.Data)
			unchanged = err == nil && value.String(original) == r.samples[0].files.Get(path)
		}
		return unchanged || !seq.Every(r.samples, func(s sample) bool {
			_, isText := s.files.Get(path).(value.String) // and not a link to something else
			return isText
		})
	})
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) })
	return paths[:min(len(paths), mostFiles)]
}

// decodeAll returns the values of texts that are all JSON objects or lists, or nil.
func decodeAll(texts []string) []value.Value {
	var values []value.Value
	for _, text := range texts {
		v, err := value.ParseJSON(text)
		if err != nil || len(text) > mostText || v.Kind() != value.ObjectKind && v.Kind() != value.ListKind {
			return nil
		}
		values = append(values, v)
	}
	return values
}

// content generalises a stream or a file.
func (g generaliser) content(texts []string) lang.Expr {
	if decoded := decodeAll(texts); decoded != nil {
		return at.Call("as_json", g.json(decoded, ""))
	}
	return g.text(texts)
}

func anyText() lang.Expr { return at.Call("of_type", at.Quote("string")) }

func (g generaliser) text(texts []string) lang.Expr {
	binary := slices.ContainsFunc(texts, func(text string) bool { return !utf8.ValidString(text) || strings.Contains(text, "\x00") })
	long := slices.ContainsFunc(texts, func(text string) bool { return len(text) > mostText })
	switch first := texts[0]; {
	case strings.Contains(first, "PRIVATE KEY-----"):
		return anyText()
	case (binary || long) && seq.Every(texts, func(text string) bool { return text == first }) && g.lasting(first):
		return at.Call("as_sha256", at.Quote(fmt.Sprintf("%x", sha256.Sum256([]byte(first)))))
	case binary:
		return anyText()
	}
	lines := make([][][]piece, len(texts)) // by run, then by line
	for i, text := range texts {
		if long {
			text = text[:strings.LastIndexByte(text[:min(len(text), mostText)], '\n')+1]
		}
		lines[i] = seq.Map(slices.Collect(strings.Lines(text)), g[i].pieces)
	}
	if long || !seq.Every(lines, func(run [][]piece) bool { return len(run) == len(lines[0]) }) {
		return commonLines(lines)
	}
	merged := make([][]piece, len(lines[0]))
	for i := range merged {
		merged[i] = merge(seq.Map(lines, func(run [][]piece) []piece { return run[i] }))
	}
	switch changing := slices.ContainsFunc(merged, varies); {
	case len(merged) < 2 || !changing && len(merged) < 4:
		return expectation(slices.Concat(merged...))
	case !changing:
		return at.Call("join", at.Quote(""), at.List(seq.Map(merged, expectation)...))
	case shuffled(lines):
		return at.Call("as_lines", at.Call("unordered", at.List(seq.Map(lines[0], lineExpectation)...)))
	}
	return at.Call("as_lines", at.List(seq.Map(merged, lineExpectation)...))
}

// lasting reports whether text is free of secrets, private paths and the present date.
func (g generaliser) lasting(text string) bool {
	first := g[0]
	return first.hide(text) == text && !holdsToday(time.DateOnly)(text, first.now) &&
		seq.Every(first.names, func(n name) bool { return !strings.Contains(text, n.text) })
}

// lineExpectation is expectation for a line without its ending.
func lineExpectation(line []piece) lang.Expr {
	if line = slices.Clone(line); len(line) > 0 {
		last := &line[len(line)-1]
		if bare, ended := strings.CutSuffix(last.text, "\n"); ended {
			last.text = strings.TrimSuffix(bare, "\r")
		}
	}
	return expectation(line)
}

func spelling(line []piece) string { return lang.PrintExpr(lineExpectation(line)) }

// shuffled reports whether the runs gave the same lines in another order.
func shuffled(runs [][][]piece) bool {
	return reordered(seq.Map(runs, func(run [][]piece) []string { return seq.Map(run, spelling) }))
}

func reordered(lists [][]string) bool {
	sorted := func(list []string) []string { return slices.Sorted(slices.Values(list)) }
	return !seq.Every(lists, func(list []string) bool { return slices.Equal(list, lists[0]) }) &&
		seq.Every(lists, func(list []string) bool { return slices.Equal(sorted(list), sorted(lists[0])) })
}

// commonLines expects the first lines that every run printed somewhere.
func commonLines(runs [][][]piece) lang.Expr {
	spelt := seq.Map(runs, func(run [][]piece) []string { return seq.Map(run, spelling) })
	var seen []string
	var common []lang.Expr
	for i, line := range spelt[0] {
		if len(common) < mostLines && line != `""` && !slices.Contains(seen, line) && seq.Every(spelt, func(run []string) bool { return slices.Contains(run, line) }) {
			seen, common = append(seen, line), append(common, lineExpectation(runs[0][i]))
		}
	}
	if common == nil {
		return anyText()
	}
	return at.Call("as_lines", at.Call("containing", common...))
}

// timingKey matches the keys of measurements, which may agree twice by chance.
var timingKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(duration|elapsed|took|latency|uptime|pid$)`) })

// json generalises the values of a key, or of "" for any other.
func (g generaliser) json(values []value.Value, key string) lang.Expr {
	first := values[0]
	switch kind := first.Kind(); {
	case !seq.Every(values, func(v value.Value) bool { return v.Kind() == kind }):
		return at.Call("anything")
	case holdsSecret(key, first):
		return ofType(first)
	case kind == value.StringKind:
		return g.text(seq.Map(values, func(v value.Value) string { return string(v.(value.String)) }))
	case kind == value.ListKind:
		return g.list(seq.Map(values, func(v value.Value) value.List { return v.(value.List) }))
	case kind == value.ObjectKind:
		return g.object(seq.Map(values, func(v value.Value) *value.Object { return v.(*value.Object) }))
	case kind == value.NumberKind && (timingKey().MatchString(key) || !g.lasting(value.JSON(first))),
		!seq.Every(values, func(v value.Value) bool { return value.Equal(v, first) }):
		return ofType(first)
	}
	return at.Literal(first)
}

// holdsSecret reports whether a key says that its value is a secret, or a list of them.
func holdsSecret(key string, v value.Value) bool {
	switch v := v.(type) {
	case value.Bool, value.Null:
		return false
	case value.String:
		return v != "" && steps.SecretWord(key, string(v)) != ""
	case value.Number:
		return steps.SecretWord(key, v.String()) != ""
	case value.List:
		if slices.ContainsFunc(v, func(element value.Value) bool { return holdsSecret(key, element) }) {
			return true
		}
	}
	return steps.SecretWord(key, "") != ""
}

func ofType(v value.Value) lang.Expr { return at.Call("of_type", at.Quote(v.Kind().String())) }

func (g generaliser) list(lists []value.List) lang.Expr {
	if !seq.Every(lists, func(list value.List) bool { return len(list) == len(lists[0]) }) {
		return ofType(lists[0])
	}
	unordered := reordered(seq.Map(lists, func(list value.List) []string { return seq.Map(list, value.JSON) }))
	items := make([]lang.Expr, len(lists[0]))
	for i := range items {
		if unordered {
			items[i] = g[:1].json(lists[0][i:i+1], "")
		} else {
			items[i] = g.json(seq.Map(lists, func(list value.List) value.Value { return list[i] }), "")
		}
	}
	if unordered {
		return at.Call("unordered", at.List(items...))
	}
	return at.List(items...)
}

// object leaves out the keys that are ids, times or secrets themselves.
func (g generaliser) object(objects []*value.Object) lang.Expr {
	var items []lang.Item
	for _, key := range objects[0].Keys() {
		if g.lasting(key) && seq.Every(objects, func(o *value.Object) bool { return o.Get(key) != nil }) {
			items = append(items, at.Item(key, g.json(seq.Map(objects, func(o *value.Object) value.Value { return o.Get(key) }), key)))
		}
	}
	switch {
	case seq.Every(objects, func(o *value.Object) bool { return o.Len() == len(items) }):
		return at.Object(items...)
	case len(items) == 0:
		return ofType(objects[0])
	}
	return at.Call("subset", at.Object(items...))
}
