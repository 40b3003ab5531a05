package jsonpath

import (
	"fmt"
	"strconv"
	"strings"

	"cliplan/lang/value"
)

// A SyntaxError says why text is not a path.
type SyntaxError struct{ Cause string }

func (e *SyntaxError) Error() string { return e.Cause }

// A NotFoundError means that a path to one value found none. A path that can
// match several gives an empty list instead.
type NotFoundError struct {
	Path    *Path
	Segment int         // the one that found nothing
	In      value.Value // what that segment was applied to
}

// Error returns what AWS puts after "Invalid path '...' : ".
func (e *NotFoundError) Error() string {
	all := e.Path.Segments
	before, step := bracketed(all[:e.Segment]), bracketed(all[e.Segment : e.Segment+1])[1:]
	switch kind, in := all[e.Segment].Kind, e.In.Kind(); {
	case kind == Field && in != value.ObjectKind:
		return fmt.Sprintf("Property %s not found in path %s", step, before)
	case kind == Field && e.Segment < len(all)-1:
		return "Missing property in path " + before + step
	case kind == Index && in == value.NullKind:
		return fmt.Sprintf("The path %s is null", before)
	case kind == Index && in != value.ListKind:
		return fmt.Sprintf("Filter: %s can only be applied to arrays. Current context is: %s", step, value.Preview(e.In, 200))
	}
	return "No results for path: " + bracketed(all)
}

// An UnsetError means that a path reads a variable that has no value.
type UnsetError struct{ Name string }

func (e *UnsetError) Error() string { return fmt.Sprintf("the variable $%s has no value", e.Name) }

// An EvalError means that a function in a path could not be applied, or that
// the path visits more values than any payload could hold.
type EvalError struct{ Cause string }

func (e *EvalError) Error() string { return e.Cause }

// Step returns AWS's cause where it follows a reference path step by step, as for ItemsPath.
func (e *NotFoundError) Step() string { return e.Path.Segments[e.Segment].unableToApply(e.In) }

func (s *Segment) unableToApply(in value.Value) string {
	step := strings.Join(s.Names, ",")
	if s.Kind == Index {
		step = strconv.Itoa(s.Indexes[0])
	}
	return fmt.Sprintf(`Unable to apply step "%s" to input %s`, step, value.JSON(in))
}

// A SetError means that a value cannot be put at a path, because something of
// another type is in the way. Its text is AWS's cause.
type SetError struct{ Cause string }

func (e *SetError) Error() string { return e.Cause }
