package sfntest

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// untyped is the name that sfn-test gives an error without a type.
const untyped = "Error"

// Mocks returns the mock and reader blocks for one run of m, from an sfn-test
// mock file or from a test case of a Step Functions Local mock file.
func Mocks(files *lang.Files, path, testCase string, m *machine.Machine) ([]*lang.Block, hcl.Diagnostics) {
	t := &translation{files: files}
	root, holder := t.read(path, lang.Place{}), &lang.Block{}
	if root.get("MockedResponses").there() {
		(&local{t, root, m}).oneCase(holder, testCase)
	} else {
		(&suite{project: t.projectAround(filepath.Dir(files.Abs(path))), machine: m}).mockFile(holder, root)
	}
	return holder.Blocks, t.diags
}

// mockFile adds a file's mocks, and returns the states that they answer for.
func (s *suite) mockFile(parent *lang.Block, file node) map[string]bool {
	mocked := map[string]bool{}
	if !file.has("a mock file", "mocks") {
		return mocked
	}
	for _, m := range file.get("mocks").list() {
		if name := m.get("state"); mocked[name.text()] {
			name.warnf("this mock is never used: an earlier one answers for %q", name.text())
		} else {
			mocked[name.text()] = s.mock(parent, m)
		}
	}
	return mocked
}

// overrides adds a case's mocks. Each answers every call, so the suite's mock
// for that state is never reached, and the last for a state wins.
func (s *suite) overrides(c *lang.Block, n node) {
	all := n.list()
	for i, m := range all {
		sameState := func(later node) bool { return later.get("state").text() == m.get("state").text() }
		if slices.ContainsFunc(all[i+1:], sameState) {
			m.get("state").warnf("this override is never used: a later one answers for %q", m.get("state").text())
		} else if before := len(s.diags); m.keys("an override", "state type", everyMockKey()) && len(s.diags) == before {
			s.mock(c, m)
		}
	}
}

// mockKeys has the keys of each type of mock, beside those that all have.
var mockKeys = map[string]string{
	"fixed":       "response responseFile responseFormat",
	"conditional": "conditions",
	"stateful":    "responses responsesFile responseFormat",
	"error":       "error probability",
	"itemReader":  "data dataFile dataFormat",
}

const sharedMockKeys = "description delay "

func everyMockKey() string {
	return sharedMockKeys + strings.Join(slices.Sorted(maps.Values(mockKeys)), " ")
}

// answering adds a mock or a reader, with those of the settings that have a value.
func answering(parent *lang.Block, at lang.Place, typ, state string, settings ...lang.Item) *lang.Block {
	b := parent.Add(at, typ, state)
	for _, setting := range settings {
		name, _ := lang.LiteralText(setting.Key)
		set(b, name, setting.Value)
	}
	return b
}

// optional says that a mock or a reader need not be called, as none in sfn-test does.
func optional(b *lang.Block) *lang.Block {
	b.Set("optional", b.Literal(value.Bool(true)))
	return b
}

// mock reports whether m answers for its state.
func (s *suite) mock(parent *lang.Block, m node) bool {
	if !m.has("a mock", "state type") {
		return false
	}
	name, kind := m.get("state"), m.get("type").choice("", slices.Sorted(maps.Keys(mockKeys))...)
	target := state(s.machine, name.text(), name.at(), s.translation)
	if target == nil || kind == "" || !m.loose("a mock of type "+kind, "state type", sharedMockKeys+mockKeys[kind]) {
		return false
	}
	at, first := name.at(), len(parent.Blocks)
	add := func(settings ...lang.Item) {
		if b := optional(answering(parent, at, "mock", target.Name, settings...)); b.Setting("delay") == nil {
			set(b, "delay", m.get("delay").milliseconds())
		}
	}
	switch {
	case target.Map != nil && target.Map.Reader != nil && (kind == "itemReader" || kind == "fixed"):
		optional(answering(parent, at, "reader", target.Name, s.readerData(m, kind, target.Map.Reader)))
	case target.Kind != machine.Task:
		name.warnf("this mock is never used: %q is a %s state, and only Tasks and ItemReaders are mocked", target.Name, target.Kind)
		return false
	case kind == "fixed":
		add(at.Item("return", s.inlineOrFile(m, "response", "responseFile", "responseFormat")))
	case kind == "itemReader":
		add(at.Item("return", s.inlineOrFile(m, "data", "dataFile", "dataFormat")))
	case kind == "stateful":
		add(at.Item("sequence", s.sequence(m)), at.Item("cycle", at.Literal(value.Bool(true))))
	case kind == "conditional":
		s.conditions(m, add)
	case m.has("an error mock", "error"):
		s.errorMock(m, add)
	}
	if len(parent.Blocks) > first {
		parent.Blocks[first].Comment = m.get("description").text()
	}
	return true
}

func (s *suite) errorMock(m node, add func(...lang.Item)) {
	at, probability := m.head(), m.get("probability")
	throw := at.Item("throw", s.declaredThrow(m.get("error")))
	if !probability.must(value.NumberKind, "a number from 0 to 1") || probability.Value.(value.Number).Float() == 1 {
		add(throw)
		return
	}
	if probability.Value.(value.Number).Float() != 0 {
		add(throw, at.Item("probability", probability.data()))
	}
	add(at.Item("return", at.Object()))
}

func (s *suite) conditions(m node, add func(...lang.Item)) {
	if !m.has("a conditional mock", "conditions") {
		return
	}
	all := m.get("conditions").list()
	for i, c := range all {
		at, when := c.head(), c.get("when")
		delay := at.Item("delay", c.get("delay").milliseconds())
		switch {
		case !c.loose("a condition", "", "when response responseFile responseFormat error default "+sharedMockKeys):
		case !when.there() && c.has("a condition without when", "default"):
			add(at.Item("return", c.get("default").data()), delay)
			if i+1 < len(all) {
				c.reader().Warnf(all[i+1].head(), "this condition is never tried: the default before it answers every call")
			}
			return
		case !when.loose("when", "input", ""):
		case c.get("error").there():
			add(at.Item("when", partial(when.get("input"))), at.Item("throw", s.declaredThrow(c.get("error"))), delay)
		default:
			add(at.Item("when", partial(when.get("input"))), at.Item("return", s.inlineOrFile(c, "response", "responseFile", "responseFormat")), delay)
		}
	}
	at := m.head()
	add(at.Item("throw", failure(at, untyped, "No matching condition for state: "+m.get("state").text())))
}

func failure(at lang.Place, name, cause string) lang.Expr {
	return at.Object(at.Item("error", at.Quote(name)), at.Item("cause", at.Quote(cause)))
}

// declaredThrow is throw for an error that is not a part of a response, and so has fixed keys.
func (s *suite) declaredThrow(e node) lang.Expr {
	if e.get("type").there() {
		e.loose("an error", "type", "cause message")
	} else {
		e.keys("an error without a type", "", "type cause message") // any other key may be meant for its name
	}
	return s.throw(e)
}

func (s *suite) throw(e node) lang.Expr {
	name, cause := cmp.Or(e.get("type").text(), untyped), cmp.Or(e.get("message").text(), e.get("cause").text(), "Mock error")
	if s.thrown == nil {
		s.thrown, s.causes = map[string]bool{}, map[string]bool{}
	}
	s.thrown[name], s.causes[cause] = true, true
	return failure(e.head(), name, cause)
}

// throws reports whether a stateful response has an error that JavaScript takes for true.
func throws(response node) bool {
	e := response.get("error")
	return e.there() && !slices.Contains([]string{"null", "false", "0", `""`}, value.JSON(e.Value))
}

func (s *suite) sequence(m node) lang.Expr {
	at, responses := m.head(), m.get("responses")
	if file := m.get("responsesFile"); !responses.there() && file.there() {
		d := s.dataFile(file, m.get("responseFormat"))
		v := d.decode()
		if v == nil {
			return nil
		}
		list, many := v.(value.List)
		if !many {
			list = value.List{v}
		}
		// The plan keeps reading the file unless some responses need translating.
		responses.Node = value.NodeOf(list, file.Span)
		if many && len(list) > 0 && !slices.ContainsFunc(responses.list(), throws) {
			return &lang.For{Place: at, ValueName: "response", Over: d.data(), Value: at.Object(at.Item("return", at.Ref("response")))}
		}
	}
	var answers []lang.Expr
	for _, r := range responses.list() {
		if throws(r) {
			answers = append(answers, r.head().Object(r.head().Item("throw", s.throw(r.get("error")))))
		} else {
			answers = append(answers, r.head().Object(r.head().Item("return", r.data())))
		}
	}
	if len(answers) == 0 {
		s.errorf(at, "a stateful mock needs at least one response, in responses or responsesFile")
	}
	return at.List(answers...)
}

func (s *suite) inlineOrFile(n node, inline, file, format string) lang.Expr {
	switch {
	case n.get(inline).there():
		return n.get(inline).data()
	case n.get(file).there():
		return s.dataFile(n.get(file), n.get(format)).data()
	}
	s.errorf(n.head(), "this needs %s or %s", inline, file)
	return nil
}

// readerData hands a file over as the S3 object where its ReaderConfig has a
// say in how it is read, and as ready items otherwise.
func (s *suite) readerData(m node, kind string, reader *machine.Reader) lang.Item {
	at, inline, file, format := m.head(), "data", "dataFile", "dataFormat"
	if kind == "fixed" {
		inline, file, format = "response", "responseFile", "responseFormat"
	}
	if !m.get(inline).there() && m.get(file).there() && !reader.Listing && reader.ManifestType == "" {
		d := s.dataFile(m.get(file), m.get(format))
		if d.format == "" {
			d.format = strings.ToLower(reader.InputType)
		} else if reader.InputType == "JSONL" && d.format == "json" && !m.get(format).there() && !d.opensList() {
			d.format = "jsonl"
		}
		if reader.InputType == "CSV" && d.tabular() || reader.Pointer != "" && d.format == "json" && !isList(d.decode()) {
			return at.Item("objects", at.Object(at.Item("*", at.Call("file", d.name.at().Path(d.path)))))
		}
		return at.Item("items", d.data())
	}
	return at.Item("items", s.inlineOrFile(m, inline, file, format))
}

func isList(v value.Value) bool { return v != nil && v.Kind() == value.ListKind }
