package lint

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/steps/workflow/script/syntax"
)

const (
	runtimeGlobals = "agent parallel pipeline phase log args budget workflow console setTimeout clearTimeout"
	builtins       = `globalThis undefined NaN Infinity arguments eval isFinite isNaN parseFloat parseInt
		decodeURI decodeURIComponent encodeURI encodeURIComponent escape unescape
		Object Function Boolean Symbol Number BigInt Math Date String RegExp Array JSON Promise Proxy Reflect
		Map Set WeakMap WeakSet FinalizationRegistry Iterator Intl Temporal DisposableStack AsyncDisposableStack
		Error AggregateError EvalError RangeError ReferenceError SuppressedError SyntaxError TypeError URIError
		ArrayBuffer SharedArrayBuffer Atomics DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array
		Int32Array Uint32Array BigInt64Array BigUint64Array Float16Array Float32Array Float64Array`
)

// instead says what to do without a global that Node or a browser has.
func instead(name string) string {
	switch name {
	case "process", "__dirname", "__filename", "Bun", "Deno":
		return "pass what you need in args"
	case "require", "fetch", "fs", "path":
		return "have an agent do the work"
	case "module", "exports":
		return "write the body at the top level and return the result"
	case "structuredClone":
		return "use JSON.parse(JSON.stringify(value))"
	case "URL", "URLSearchParams":
		return "take the text apart with a regular expression"
	case "setInterval", "setImmediate", "queueMicrotask":
		return "use setTimeout"
	case "Buffer", "TextEncoder", "TextDecoder", "atob", "btoa", "crypto", "performance", "WeakRef", "WebAssembly", "AbortController":
		return "use plain JavaScript, or have an agent do the work"
	}
	return ""
}

func (l *linter) undeclared() {
	known := strings.Fields(runtimeGlobals + " " + builtins)
	imports := slices.ContainsFunc(l.Foreign, func(f syntax.Foreign) bool { return f.Form == syntax.StaticImport })
	var spellings []string
	for name, uses := range l.uses {
		// A script that asks whether a name exists, or that makes globals, knows better than we do.
		if slices.Contains(known, name) || slices.ContainsFunc(uses, l.probed) || l.madeGlobal(name) || imports && l.imported(name) {
			continue
		}
		if spellings == nil && len(l.uses) <= 1_000 { // past that, these are no slips, and hints would take the square of the time
			spellings = append(l.declaredNames(), known...)
		}
		fix := "declare it"
		if closest := lang.Closest(name, spellings); instead(name) != "" {
			fix = instead(name)
		} else if closest != "" && closest != name {
			fix = `did you mean "` + closest + `"?`
		}
		for _, use := range uses {
			if !l.elsewhere(use) {
				l.errorf(use, "workflow/undeclared", "%s is not defined in the Workflow runtime%s; %s", name, l.hiddenByTry(use), fix)
			}
		}
	}
	for _, n := range l.Nodes {
		if b := l.variable(n); b != nil && n == b.Name && b.Name.Name == "meta" && b.Scope == l.Root.Body && l.meta != nil && l.Span(b.Name).Start < l.End(l.Body[0]) {
			for _, use := range b.Uses {
				if !slices.ContainsFunc(b.Uses, l.probed) {
					l.errorf(use, "workflow/undeclared", "meta is cut off before the body runs, so it is not defined here%s; repeat the value in a constant", l.hiddenByTry(use))
				}
			}
		}
	}
}

func (l *linter) hiddenByTry(n ast.Node) string {
	if l.caught(n) {
		return ", and the try around it hides that, so the catch always runs"
	}
	return ""
}

func (l *linter) declaredNames() (names []string) {
	for _, n := range l.Nodes[:min(len(l.Nodes), 20_000)] {
		if b := l.variable(n); b != nil && n == b.Name {
			names = append(names, b.Name.Name.String())
		}
	}
	return names
}

func (l *linter) imported(name string) bool {
	return slices.ContainsFunc(l.Foreign, func(f syntax.Foreign) bool {
		return f.Form == syntax.StaticImport && strings.Contains(l.Source.Text[f.Span.Start:f.Span.End], name)
	})
}

func (l *linter) probed(use *ast.Identifier) bool {
	test, ok := l.Parent(use).(*ast.UnaryExpression)
	return ok && test.Operator == token.TYPEOF
}

// madeGlobal reports whether the script may put a name on globalThis, or looks for it there.
func (l *linter) madeGlobal(name string) bool {
	return slices.ContainsFunc(l.uses["globalThis"], func(use *ast.Identifier) bool {
		access, _ := l.read(use)
		_, key := member(access)
		return key == "" || key == name
	})
}

// elsewhere reports whether n runs only after a test of which runtime this is.
func (l *linter) elsewhere(n ast.Node) bool {
	var probes func(ast.Node, int) bool
	probes = func(test ast.Node, depth int) bool {
		return syntax.Any(test, func(n ast.Node) bool {
			if b := l.variable(n); b != nil {
				return depth < 2 && b.Value != nil && n != b.Name && probes(b.Value, depth+1)
			}
			name := l.global(n)
			return name == "globalThis" || name != "" && name != "args" && l.probed(n.(*ast.Identifier))
		})
	}
	for parent, child := range l.Ancestors(n) {
		var test ast.Node
		switch parent := parent.(type) {
		case *ast.IfStatement:
			test = parent.Test
		case *ast.ConditionalExpression:
			test = parent.Test
		case *ast.BinaryExpression:
			if parent.Operator == token.LOGICAL_AND || parent.Operator == token.LOGICAL_OR || parent.Operator == token.COALESCE {
				test = parent.Left
			}
		}
		if test != nil && test != child && probes(test, 0) {
			return true
		}
	}
	return false
}

// banned finds the clock, randomness and code made from strings.
func (l *linter) banned() {
	for _, n := range l.Nodes {
		var callee ast.Expression
		var arguments []ast.Expression
		switch n := n.(type) {
		case *ast.CallExpression:
			callee = n.Callee
		case *ast.NewExpression:
			callee, arguments = n.Callee, n.ArgumentList
		default:
			continue
		}
		callee = l.origin(callee)
		var rule lang.Rule
		var fix string
		switch name := l.builtin(callee); {
		case name == "Date.now", name == "Date" && len(arguments) == 0:
			rule, fix = "workflow/clock", "pass the time in args"
		case name == "Math.random":
			rule, fix = "workflow/random", "vary the prompt by index, or pass a seed in args"
		case name == "eval", name == "Function":
			rule, fix = "workflow/eval", "write the code out, or use JSON.parse for data"
		}
		if rule != "" && !l.elsewhere(n) && !l.replaced(callee) {
			l.errorf(n, rule, "%s throws in a Workflow script%s; %s", l.Quote(n), l.hiddenByTry(n), fix)
		}
	}
}

// builtin returns "Date" or "Date.now" for an expression that is that global or
// member, also by way of globalThis, a variable or a pattern. It is "" for the rest.
func (l *linter) builtin(e ast.Expression) string {
	var path []string
	for range 4 {
		e = l.origin(e)
		object, name := member(e)
		if b := l.variable(e); b != nil && !slices.ContainsFunc(b.Uses, l.assigned) {
			property, _ := l.Parent(b.Name).(ast.Property)
			if declaration, ok := l.Parent(l.Parent(property)).(*ast.Binding); ok && is[*ast.LexicalDeclaration](l.Parent(declaration)) {
				object = declaration.Initializer
				name, _, _ = syntax.Member(property)
			}
		}
		if object == nil {
			break
		}
		e, path = object, append([]string{name}, path...)
	}
	return strings.TrimPrefix(strings.Join(append([]string{l.global(e)}, path...), "."), "globalThis.")
}

func (l *linter) assigned(use *ast.Identifier) bool {
	return ast.Node(syntax.Assigned(l.Parent(use))) == use
}

// replaced reports whether the script assigns something of its own to a member of a global.
func (l *linter) replaced(e ast.Expression) bool {
	object, _ := member(e)
	return slices.ContainsFunc(l.uses[l.global(object)], func(use *ast.Identifier) bool {
		access, _ := l.read(use)
		return access != nil && l.static(access) == l.static(e) && ast.Node(syntax.Assigned(l.Parent(access))) == access
	})
}

func (l *linter) prototypes() {
	for _, n := range l.Nodes {
		object, _ := member(syntax.Assigned(n))
		if owner, ok := strings.CutSuffix(l.static(object), ".prototype"); ok && phrase.Among(builtins, owner) {
			l.warnf(syntax.Assigned(n), "workflow/prototype", "the runtime is reported to freeze %s.prototype; write a plain function", owner)
		}
	}
}
