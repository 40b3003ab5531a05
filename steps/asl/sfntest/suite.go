package sfntest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
	"cliplan/steps/asl/origin"
)

// SuiteTranslator returns the translator for sfn-test's suites.
func SuiteTranslator() lang.Translator {
	return lang.Translator{Name: "sfn-test suite", Names: []string{"*.test.yaml", "*.test.yml", "test-suite.yaml"}, Detect: IsSuite, Translate: translateSuite}
}

// IsSuite reports whether s is meant as a suite of sfn-test: it has a suite's keys at
// the start of a line or, if it is named like one, anywhere. One that has been
// emptied counts too, or its cases would be lost in silence.
func IsSuite(s *lang.Source) bool {
	if suiteName(s.Path) != "" || strings.EqualFold(filepath.Base(s.Path), "test-suite.yaml") {
		return strings.Contains(s.Text, "testCases") || strings.Contains(s.Text, "stateMachine") || strings.TrimSpace(s.Text) == ""
	}
	for line := range strings.Lines(s.Text) {
		if key, _, _ := strings.Cut(line, ":"); key == "testCases" || key == `"testCases"` || key == "baseMock" {
			return true
		}
	}
	return false
}

func translateSuite(s *lang.Source, files *lang.Files) (*lang.Block, hcl.Diagnostics) {
	file := &lang.Block{Place: s.At(value.Span{})}
	m, diags := Add(file, s, files)
	if m == nil {
		return nil, diags
	}
	return file, diags
}

// Add adds the step for a suite to a plan, and returns the machine that it tests.
// After an error, it adds nothing and returns nil.
func Add(file *lang.Block, s *lang.Source, files *lang.Files) (*machine.Machine, hcl.Diagnostics) {
	t, before := &translation{files: files}, len(file.Blocks)
	added := t.projectAround(filepath.Dir(s.Path)).suite(file, t.parse(s))
	if added == nil || t.diags.HasErrors() {
		file.Blocks = file.Blocks[:before]
		return nil, lang.Sorted(t.diags)
	}
	return added.machine, lang.Sorted(t.diags)
}

// A suite is one state_machine block in the making.
type suite struct {
	*project
	node    node
	mocks   node // its mock file, if any
	entry   node // its machine in the project file, if it is there
	machine *machine.Machine
	step    *lang.Block
	// thrown and causes hold the names and the causes of what the mocks so far can throw.
	thrown, causes map[string]bool

	outputMatching, pathMatching string
}

// labels counts how often each label of a step's cases has been asked for.
type labels map[string]int

// caseLabels starts with the result fields, which no case may be named like.
func caseLabels() labels {
	taken := labels{"": 1}
	for field := range strings.FieldsSeq("status output error cause path variables elapsed") {
		taken[field] = 1
	}
	return taken
}

// unique returns label, or a numbered one if that is taken.
func (l labels) unique(label string) string {
	if l[label]++; l[label] == 1 {
		return label
	}
	return l.unique(fmt.Sprintf("%s (%d)", label, l[label]))
}

// start adds the step for a machine, with its context and its mocks.
func (s *suite) start(file *lang.Block, label node, o origin.Origin, named node, mocks string) bool {
	compiled, diags := o.Compile(s.files, named.at().Range())
	if compiled == nil {
		s.diags = append(s.diags, refused(diags)...)
		return false
	}
	s.machine, s.step = compiled.Machine, o.Step(file, label.at(), cmp.Or(label.text(), compiled.Name))
	s.stepContext()
	mocked := map[string]bool{}
	if mocks != "" {
		s.mocks = s.read(mocks, s.node.get("baseMock").at())
		mocked = s.mockFile(s.step, s.mocks)
	}
	s.fallbacks(mocked)
	return true
}

// once runs a configured machine on an empty input.
func (p *project) once(file *lang.Block, entry node) {
	s, name := &suite{project: p, node: node{source: entry.source, t: p.translation}}, entry.get("name")
	if o, ok := p.origin(entry); ok && s.start(file, name, o, entry.get("source").get("path"), p.mockNamed(name.text())) {
		s.step.Add(name.at(), "case", "empty_input").Dissent = dissent{machine: s.machine}.explain
	}
}

func (p *project) suite(file *lang.Block, n node) *suite {
	if n.is(value.NullKind) {
		n.errorf("the suite is empty; it needs version, name and testCases")
		return nil
	}
	if !n.keys("a suite", "version name testCases", "description stateMachine baseMock executionContext settings assertions") {
		return nil
	}
	s := &suite{project: p, node: n}
	o, name, ok := s.origin()
	if !ok || !s.start(file, n.get("name"), o, n.get("stateMachine"), s.baseMock(name)) {
		return nil
	}
	settings, assertions := n.get("settings"), n.get("assertions")
	settings.keys("settings", "", "timeout parallel stopOnFailure verbose strict")
	assertions.keys("assertions", "", "outputMatching pathMatching stateMatching")
	s.outputMatching = assertions.get("outputMatching").choice("partial", "partial", "exact")
	s.pathMatching = assertions.get("pathMatching").choice("exact", "exact", "includes")
	describe(s.step, n)
	set(s.step, "timeout", settings.get("timeout").milliseconds())
	s.cases(settings.get("stopOnFailure").flag() && !settings.get("parallel").flag())
	s.step.Comment = s.stamp() + stampMeaning
	return s
}

func describe(b *lang.Block, n node) {
	if d := n.get("description"); d.text() != "" {
		b.Set("description", d.at().Quote(d.text()))
	}
}

func isPath(name string) bool {
	return strings.ContainsAny(name, `/\`) || slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
}

// origin also returns the machine's name in the project file, if it has one.
func (s *suite) origin() (o origin.Origin, name string, ok bool) {
	named := s.node.get("stateMachine")
	name = cmp.Or(named.text(), suiteName(s.node.source.Path))
	entry, names := s.project.machine(name)
	switch {
	case entry.there():
		s.entry = entry
		o, ok = s.project.origin(entry)
		return o, name, ok
	case isPath(named.text()):
		return origin.At(s.files, lang.Resolve(named.at().Dir(s.dir), name)), "", true
	case name == "":
		s.errorf(s.node.head(), "a suite needs stateMachine: a path such as ./orders.asl.json, or a name from %s", ConfigName)
	default:
		named.errorf("%s names no state machine %q%s; for a file, write its path, such as ./%[2]s.asl.json", ConfigName, name, lang.Suggest(name, names))
	}
	return o, "", false
}

// baseMock returns the suite's mock file, or "" for none.
func (s *suite) baseMock(machineName string) string {
	named := s.node.get("baseMock")
	switch name := named.text(); {
	case isPath(name):
		return lang.Resolve(named.at().Dir(s.dir), name)
	case name != "" && s.mockNamed(name) == "":
		named.errorf("there is no %s.mock.yaml in %s", name, s.files.Name(s.folder("mocks", "mocks")))
	case name != "" || machineName != "":
		return s.mockNamed(cmp.Or(name, machineName))
	}
	return ""
}

func (s *suite) cases(stopOnFailure bool) {
	cases := s.node.get("testCases").list()
	if len(cases) == 0 {
		s.node.get("testCases").errorf("the suite has no test cases")
	}
	only := slices.ContainsFunc(cases, func(c node) bool { return c.get("only").flag() })
	taken, previous := caseLabels(), ""
	for _, c := range cases {
		if !c.keys("a test case", "name input", "description timeout skip only executionContext mockOverrides "+
			"expectedOutput expectedPath expectedError stateExpectations mapExpectations parallelExpectations") {
			continue
		}
		at := c.get("name").at()
		b := s.step.Add(at, "case", taken.unique(c.get("name").text()))
		describe(b, c)
		switch {
		case only && !c.get("only").flag():
			b.Set("skip", at.Quote("another case has only: true"))
		case !only && c.get("skip").flag():
			b.Set("skip", at.Quote("skip: true"))
		case stopOnFailure:
			if previous != "" {
				b.Set("depends_on", at.List(at.Ref("state_machine", s.step.Label(), previous)))
			}
			previous = b.Label()
		}
		set(b, "timeout", c.get("timeout").milliseconds())
		b.Set("input", c.get("input").data())
		c.get("executionContext").keys("executionContext", "", contextKeys)
		addContext(b, c)
		s.overrides(b, c.get("mockOverrides"))
		s.expect(b, c)
		b.Dissent = dissent{s.machine, b.Block("expect"), c.get("expectedError").there(), len(s.thrown) > 0, s.startTime(c)}.explain
	}
}

// startTime returns the one that a case is given, or "".
func (s *suite) startTime(c node) string {
	at := func(level node) string { return level.get("executionContext").get("startTime").AsString() }
	return cmp.Or(at(c), at(s.node), at(s.config))
}

// stepContext spells out what sfn-test fixes about an execution, as far as the
// definition can notice it, under the project's keys and then the suite's.
func (s *suite) stepContext() {
	for _, fixed := range []struct {
		name  string
		value value.Value
		signs string
	}{
		{"machine_name", value.String("StateMachine"), "$$ context"},
		{"role_arn", value.String("arn:aws:iam::123456789012:role/StepFunctionsRole"), "$$ context"},
		{"frozen_clock", value.Bool(true), "$$ context $now $millis"},
		{"uuid", value.String("test-uuid-00000000-0000-4000-8000-000000000001"), "States.UUID $uuid"},
	} {
		if readsContext(s.machine, fixed.signs) {
			setContext(s.step, fixed.name, s.step.Literal(fixed.value))
		}
	}
	addContext(s.step, s.config)
	s.node.get("executionContext").keys("executionContext", "", contextKeys)
	addContext(s.step, s.node)
}

// readsContext reports whether a definition holds any of some words.
func readsContext(m *machine.Machine, signs string) bool {
	text := value.JSON(m.Tree.Value)
	return slices.ContainsFunc(strings.Fields(signs), func(sign string) bool { return strings.Contains(text, sign) })
}

const contextKeys = "name startTime roleArn accountId region"

// addContext adds the executionContext of a project, a suite or a case.
func addContext(parent *lang.Block, level node) {
	names := []string{"name", "start_time", "role_arn", "account", "region"}
	for i, key := range level.t.words(contextKeys) {
		if given := level.get("executionContext").get(key); given.there() {
			setContext(parent, names[i], given.at().Quote(given.text()))
		}
	}
}

func setContext(parent *lang.Block, name string, e lang.Expr) {
	b := parent.Block("context")
	if b == nil {
		b = parent.Add(parent.Place, "context")
	}
	b.Set(name, e)
}

// state returns the state that n names, or reports that there is none.
func state(m *machine.Machine, name string, at lang.Place, t *translation) *machine.State {
	found := m.State(name)
	if found == nil {
		t.errorf(at, "%s has no state %q%s", m.Source.Name, name, lang.Suggest(name, machine.StateNames(m.States)))
	}
	return found
}
