package jsonata

import (
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A function is a lambda with what it closed over, or else native code.
type function struct {
	signature *signature // nil takes anything
	arity     int        // how many arguments $map and its like offer

	lambda *Node
	input  value.Value
	env    *scope

	run    func(call) value.Value
	strict bool   // an undefined first argument gives undefined, and run is not called
	regex  *regex // if the function is a regular expression
	hidden bool   // left out of results
}

func (*function) Kind() value.Kind { return value.OpaqueKind }

func native(signature string, run func(call) value.Value) *function {
	s := parseSignature(signature, 0)
	return &function{signature: s, arity: len(s.params), run: run}
}

func strict(signature string, run func(call) value.Value) *function {
	f := native(signature, run)
	f.strict = true
	return f
}

func (f *function) withArity(arity int) *function {
	f.arity = arity
	return f
}

// A call is what native code receives. Its arguments fit the signature, and are
// valid only until it returns.
type call struct {
	*evaluator
	args    []value.Value
	context value.Value
	env     *scope
}

// A tailCall is a call that a lambda leaves to its caller, so that recursion in
// that position needs no stack.
type tailCall struct {
	node  *Node
	input value.Value
	env   *scope
}

func (*tailCall) Kind() value.Kind { return value.OpaqueKind }

// callee names the function being called, for a message.
func (ev *evaluator) callee() string {
	n := ev.site
	if n.Kind == ApplyNode {
		n = n.Operands[1]
	}
	if n.Kind == CallNode {
		n = n.Operands[0]
	}
	if n.Kind == VariableNode {
		return "$" + n.Text
	}
	return "the function"
}

// call evaluates the call n, with piped before its own arguments.
func (ev *evaluator) call(n *Node, input value.Value, env *scope, piped ...value.Value) value.Value {
	base, site := len(ev.stack), ev.site
	f := ev.prepare(n, input, env, piped)
	outer := ev.within(n)
	result := ev.apply(f, base, input, env)
	ev.site, ev.outermost = site, outer
	return result
}

// prepare finds the function of the call n and pushes its arguments.
func (ev *evaluator) prepare(n *Node, input value.Value, env *scope, piped []value.Value) *function {
	callee := ev.eval(n.Operands[0], input, env)
	if callee == nil && !n.tail {
		ev.refuseBareName(n, env, "T1005")
	}
	ev.stack = append(ev.stack, piped...)
	for _, arg := range n.Operands[1:] {
		ev.push(ev.eval(arg, input, env))
	}
	ev.site = n
	f, ok := callee.(*function)
	if !ok {
		// Step Functions quotes these words in the cause of a failure.
		panic(ev.errorf("T1006", "Attempted to invoke a non-function"))
	}
	return f
}

// refuseBareName fails if n calls name(...) where $name exists.
func (ev *evaluator) refuseBareName(n *Node, env *scope, code string) {
	if callee := n.Operands[0]; callee.Kind == PathNode {
		if name := callee.Operands[0].Text; ev.lookUp(name, builtins()[name], env) != nil {
			panic(errorAt(n.Position, code, "%s is not a function; did you mean $%[1]s?", name))
		}
	}
}

// apply calls f with the arguments above base, which it takes off the stack.
func (ev *evaluator) apply(f *function, base int, context value.Value, env *scope) value.Value {
	ev.enter()
	for turns := int64(1); ; turns++ {
		args := ev.stack[base:]
		if f.signature != nil {
			args = ev.check(f.signature, args, context)
		}
		var result value.Value
		if f.lambda != nil {
			inner := newScope(f.env)
			for i, name := range f.lambda.Params {
				inner.bind(name, argument(args, i))
			}
			result = ev.eval(f.lambda.Operands[0], f.input, inner)
		} else if !f.strict || args[0] != nil {
			result = f.run(call{ev, args, context, env})
		}
		ev.drop(base)
		next, ok := result.(*tailCall)
		if !ok {
			ev.leave()
			return result
		}
		if turns > limit.Turns.Max {
			ev.refuse(limit.Turns, "the recursion, which may never end,")
		}
		f = ev.prepare(next.node, next.input, next.env, nil)
	}
}

// invoke calls a function that was passed as a value. Its context is null.
func (c call) invoke(f *function, args ...value.Value) value.Value {
	base, site := len(c.stack), c.site
	c.stack = append(c.stack, args...)
	result := c.apply(f, base, value.Null{}, c.env)
	c.site = site
	return result
}

// pipe evaluates left ~> right.
func (ev *evaluator) pipe(n *Node, input value.Value, env *scope) value.Value {
	left := ev.eval(n.Operands[0], input, env)
	if n.Operands[1].Kind == CallNode {
		return ev.call(n.Operands[1], input, env, left)
	}
	right := ev.eval(n.Operands[1], input, env)
	second, ok := right.(*function)
	if !ok {
		panic(errorAt(n.Position, "T2006", "the right side of ~> must be a function, got %s", describe(right)))
	}
	if first, ok := left.(*function); ok {
		return &function{arity: 1, run: func(c call) value.Value {
			return c.invoke(second, collapse(c.invoke(first, argument(c.args, 0)), false))
		}}
	}
	site := ev.site
	ev.site = n
	result := call{evaluator: ev, env: env}.invoke(second, left)
	ev.site = site
	return result
}

// partial evaluates a call with ? among its arguments, to a function of those.
func (ev *evaluator) partial(n *Node, input value.Value, env *scope) value.Value {
	given := make([]value.Value, len(n.Operands)-1)
	for i, arg := range n.Operands[1:] {
		if arg.Kind != PlaceholderNode {
			given[i] = ev.eval(arg, input, env)
		}
	}
	callee := ev.eval(n.Operands[0], input, env)
	if callee == nil {
		ev.refuseBareName(n, env, "T1007")
	}
	f, ok := callee.(*function)
	if !ok {
		panic(errorAt(n.Position, "T1008", "only a function can be partly applied, got %s", describe(callee)))
	}
	if f.lambda != nil {
		unchecked := *f
		unchecked.signature, f = nil, &unchecked
	}
	var holes []int
	for i, arg := range n.Operands[1:] {
		if arg.Kind == PlaceholderNode {
			holes = append(holes, i)
		}
	}
	return &function{arity: len(holes), run: func(c call) value.Value {
		args := append(c.newList(len(given)), given...)
		for i, hole := range holes {
			args[hole] = argument(c.args, i)
		}
		return c.invoke(f, args...)
	}}
}

// evalText is $eval.
func evalText(c call) value.Value {
	context := c.context
	if c.args[1] != nil {
		context = asContext(c.args[1])
	}
	site, text := c.site, c.string(0)
	rethrow := func(code, what string, err error) {
		if inner, ok := err.(*Error); ok && inner.Code != CodeLimit {
			panic(errorAt(site.Position, code, "the expression given to $eval %s: %s", what, value.Clip(inner.Error(), 500)))
		} else if ok {
			panic(inner)
		}
	}
	c.spend(len(text) * stepCost)
	expr, err := Compile(text)
	rethrow("D3120", "is malformed", err)
	result, err := func() (result value.Value, err error) {
		defer catch(&err)
		return c.eval(expr.root, context, c.env), nil
	}()
	rethrow("D3121", "failed", err)
	return result
}
