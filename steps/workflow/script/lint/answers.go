package lint

import (
	"slices"

	"github.com/dop251/goja/ast"

	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
	"cliplan/steps/workflow/script/syntax"
)

// dereference returns the access or the pattern that throws if n is null.
func (l *linter) dereference(n ast.Node) ast.Node {
	if access, optional := l.read(n); access != nil && !optional {
		return access
	}
	if declaration, ok := l.Parent(n).(*ast.Binding); ok && declaration.Initializer == n && is[ast.Pattern](declaration.Target) {
		return declaration.Target
	}
	return nil
}

// firstUnchecked returns the first dereference among uses that no check comes before.
func (l *linter) firstUnchecked(uses []ast.Node) ast.Node {
	for _, use := range uses {
		if l.checked(use) {
			break
		} else if access := l.dereference(use); access != nil {
			return access
		}
	}
	return nil
}

// received returns the places where a callback uses its argument, or the pattern that takes it apart.
func (l *linter) received(function ast.Node) (uses []ast.Node, pattern ast.Node) {
	return l.held(parameter(function))
}

// held returns the uses of the variable that a value is stored into, or the pattern that takes it apart.
func (l *linter) held(target ast.Expression) (uses []ast.Node, pattern ast.Node) {
	if b := l.variable(target); b != nil {
		return usesOf(b), nil
	}
	if is[ast.Pattern](target) {
		pattern = target
	}
	return nil, pattern
}

// answered returns the places where the value of a promise shows.
func (l *linter) answered(promise ast.Node) (uses []ast.Node, pattern ast.Node) {
	if is[*ast.AwaitExpression](l.Parent(promise)) {
		if uses, stored := l.usesAfter(l.Parent(promise)); stored {
			return uses, nil
		}
		return l.occurrences(l.Parent(promise)), nil
	}
	if access, _ := l.read(promise); access != nil && l.callOf(access) != nil {
		if _, name := member(access); name == "then" {
			return l.received(argument(l.callOf(access), 0))
		}
	}
	return nil, nil
}

func (l *linter) warnIfUnchecked(uses []ast.Node, pattern ast.Node, message string) {
	if pattern == nil {
		pattern = l.firstUnchecked(uses)
	}
	if pattern != nil && !l.caught(pattern) {
		l.warnf(pattern, "workflow/null-answer", "%s", message)
	}
}

func (l *linter) answers() {
	for _, call := range l.calls["agent"] {
		uses, pattern := l.answered(call)
		l.warnIfUnchecked(uses, pattern, "an agent that dies gives null, and this then throws; test the answer first, or use ?.")
		if next := l.nextStage(call); next != nil {
			uses, _ = l.received(next)
		}
		uses = append(uses, l.asItems(call)...)
		if s := l.option(call, "schema"); s != nil {
			for _, use := range uses {
				l.fields(use, s.Value)
			}
		} else if options := l.agentOptions(call); len(call.ArgumentList) == 1 || options != nil && options.Value.Kind() == value.ObjectKind {
			l.fieldsOfText(uses)
		}
	}
}

// asItems returns the uses of a fan-out's results, if every one of them is the answer of this call.
func (l *linter) asItems(call *ast.CallExpression) (uses []ast.Node) {
	function := l.Function(call)
	for _, fanOut := range l.fanOuts() {
		last := l.thunks(fanOut)
		if l.called(fanOut) == "pipeline" {
			last = []ast.Node{argument(fanOut, max(len(fanOut.ArgumentList)-1, 0))}
		}
		if len(last) != 1 || last[0] != function || !slices.Equal(l.results(function), []ast.Expression{call}) {
			continue
		}
		lists, _ := l.answered(fanOut)
		for i := 0; i < len(lists); i++ {
			if name, kept := l.methodOn(lists[i]); name == "filter" {
				lists = append(lists, l.occurrences(kept)...)
			}
			elements, _ := l.elements(lists[i])
			uses = append(uses, elements...)
		}
	}
	return uses
}

// nextStage returns the stage that is handed the answer of a call, if there is one.
func (l *linter) nextStage(call *ast.CallExpression) ast.Node {
	stage := l.Function(call)
	pipeline := l.passedTo(stage)
	if pipeline == nil || l.called(pipeline) != "pipeline" || !slices.Equal(l.results(stage), []ast.Expression{call}) {
		return nil
	}
	return argument(pipeline, slices.Index(pipeline.ArgumentList, stage.(ast.Expression))+1)
}

func (l *linter) fanOuts() []*ast.CallExpression {
	return slices.Concat(l.calls["parallel"], l.calls["pipeline"])
}

// recovers reports whether the work of a fan-out catches its own failures.
func (l *linter) recovers(call *ast.CallExpression) bool {
	return l.reaches(call, func(n ast.Node) bool {
		_, name, _ := method(n)
		return name == "catch" || is[*ast.CatchStatement](n)
	})
}

// elements returns the places where a loop or an array method uses the elements of a list.
func (l *linter) elements(list ast.Node) (uses []ast.Node, pattern ast.Node) {
	if loop, ok := l.Parent(list).(*ast.ForOfStatement); ok {
		if declaration, ok := loop.Into.(*ast.ForDeclaration); ok {
			return l.held(declaration.Target)
		}
	}
	access, _ := l.read(list)
	if index, ok := access.(*ast.BracketExpression); ok && is[*ast.NumberLiteral](index.Member) {
		return l.occurrences(index), nil
	}
	switch name, call := l.methodOn(list); {
	case phrase.Among("map flatMap forEach filter some every find findIndex", name):
		return l.received(argument(call, 0))
	case name == "reduce":
		if parameters := syntax.Parameters(argument(call, 0)); parameters != nil && len(parameters.List) > 1 {
			return l.held(parameters.List[1].Target)
		}
	}
	return nil, nil
}

// fields follows the properties read from a value down its schema.
func (l *linter) fields(use ast.Node, schema value.Value) {
	s, _ := schema.(*value.Object)
	if s.Get("type") == value.String("array") {
		uses, _ := l.elements(use)
		for _, element := range uses {
			l.fields(element, s.Get("items"))
		}
		return
	}
	properties, _ := s.Get("properties").(*value.Object)
	open := slices.ContainsFunc([]string{"patternProperties", "allOf", "anyOf", "oneOf", "then", "$ref"}, func(key string) bool { return s.Get(key) != nil })
	if more := s.Get("additionalProperties"); properties.Len() == 0 || open || more != nil && more != value.Bool(false) {
		return
	}
	check := func(name string, at ast.Node) {
		if properties.Get(name) == nil && !l.everAssigned(name) {
			l.warnf(at, "workflow/answer-field", "the schema of this answer has no %q, so this is undefined%s", name, lang.Suggest(name, properties.Keys()))
		}
	}
	if pattern, ok := l.dereference(use).(*ast.ObjectPattern); ok {
		for _, property := range pattern.Properties {
			if name, key, _ := syntax.Member(property); key != nil {
				check(name, key)
			}
		}
	}
	access, _ := l.read(use)
	if _, name := member(access); name != "" && l.callOf(access) == nil {
		check(name, access)
		if is[*ast.OptionalChain](l.Parent(access)) {
			access = l.Parent(access)
		}
		for _, inner := range l.occurrences(access) {
			l.fields(inner, properties.Get(name))
		}
	}
}

// everAssigned reports whether the script sets a property of that name on anything.
func (l *linter) everAssigned(property string) bool {
	return slices.ContainsFunc(l.Nodes, func(n ast.Node) bool {
		_, name := member(syntax.Assigned(n))
		return name == property
	})
}

func (l *linter) fieldsOfText(uses []ast.Node) {
	if slices.ContainsFunc(uses, func(use ast.Node) bool { name, ok := use.(*ast.Identifier); return ok && l.probed(name) }) {
		return
	}
	for _, use := range uses {
		access, _ := l.read(use)
		if _, name := member(access); name != "" && name != "length" && l.callOf(access) == nil && !is[*ast.Optional](l.Parent(access)) {
			l.warnf(access, "workflow/answer-field", "an agent without a schema answers in text, which has no %q; give the call a schema", name)
			return
		}
	}
}

// unguardedRejection finds the first schema call whose failure would throw away other agents' work.
func (l *linter) unguardedRejection() {
	worked := false
	for _, call := range l.calls["agent"] {
		if worked && is[*ast.AwaitExpression](l.Parent(call)) && l.Function(call) == l.Root && !l.caught(call) && l.option(call, "schema") != nil {
			l.warnf(call.Callee, "workflow/unguarded-rejection", "this call rejects if the agent keeps missing its schema, and the work before it is then lost; add .catch(() => null), or a try")
			return
		}
		worked = worked || l.Function(call) == l.Root || l.concurrent(call)
	}
}
