package machine

import (
	"context"
	"time"

	"cliplan/eval/jsonata"
	"cliplan/lang/value"
)

// A scope is what paths and expressions read. A run has only one, since it
// evaluates one field at a time.
type scope struct {
	branch      *Branch
	data        value.Value // $
	result      value.Value
	errorOutput value.Value
	item        *value.Object // Map.Item, until it has been put in the context
	context     *value.Object // built when first read
	sees        sees          // what the current expression reads of $states

	ctx          context.Context
	queryOptions jsonata.Options
}

type scopeKey struct{}

// over returns the scope of the branch's current state, with data as $.
func (b *Branch) over(data value.Value) *scope {
	in := &b.run.scope
	in.branch, in.data = b, data
	in.result, in.errorOutput, in.item, in.context = nil, nil, nil, nil
	return in
}

// prepareQueries sets up JSONata, which most executions never need.
func (in *scope) prepareQueries() {
	r := in.branch.run
	in.ctx = context.WithValue(r.ctx, scopeKey{}, in)
	in.queryOptions = jsonata.Options{
		Variables: in, Functions: addedFunctions(), Random: r.random, Timeout: queryTime,
		Now: func() time.Time { return r.clock(r.now) },
	}
}

func (in *scope) Input() value.Value { return in.data }
func (in *scope) Random() float64    { return in.branch.run.random() }

func (in *scope) UUID() string {
	r := in.branch.run
	if r.Context.UUID != "" {
		return r.Context.UUID
	}
	return uuidOf(r.pcg.Uint64(), r.pcg.Uint64())
}

func (in *scope) Variable(name string) value.Value {
	for b := in.branch; b != nil; b = b.outer() {
		if v := b.variables.Get(name); v != nil {
			return v
		}
	}
	return nil
}

// Get gives JSONata its variables.
func (in *scope) Get(name string) value.Value {
	if name != "states" {
		return in.Variable(name)
	}
	members := append(make([]value.Member, 0, 2), value.M("input", in.branch.input))
	if in.result != nil {
		members = append(members, value.M("result", in.result))
	}
	if in.errorOutput != nil {
		members = append(members, value.M("errorOutput", in.errorOutput))
	}
	if in.sees&seesContext != 0 {
		members = append(members, value.M("context", in.Context()))
	}
	return value.ObjectOf(members...)
}
