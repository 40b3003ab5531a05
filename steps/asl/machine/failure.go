package machine

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/value"
	"cliplan/steps/asl/jsonpath"
)

// The error names that AWS raises or matches.
const (
	ErrAll        = "States.ALL"
	ErrTimeout    = "States.Timeout"
	ErrHeartbeat  = "States.HeartbeatTimeout"
	ErrTaskFailed = "States.TaskFailed"
	ErrRuntime    = "States.Runtime"
	ErrDataLimit  = "States.DataLimitExceeded"
	ErrQuery      = "States.QueryEvaluationError"
	ErrConflict   = "States.ReferencePathConflict"
	ErrSocket     = "States.Http.Socket"
	ErrReader     = "States.ItemReaderFailed"
	ErrWriter     = "States.ResultWriterFailed"
	ErrThreshold  = "States.ExceedToleratedFailureThreshold"
)

// A Failure is an error inside an execution, which Retry and Catch may handle.
// In an Answer only Error, Cause and Inner are read.
type Failure struct {
	// Error and Cause are each a value.String, or nil where AWS reports none.
	Error, Cause value.Value

	State *State      // where it arose
	Where string      // that state with the iterations and branches around it: "Pack[1].Label"
	Input value.Value // that state's input
	Field *value.Node // the field whose evaluation failed, or nil
	Inner *Failure    // what lies behind it: the last failure of a child execution

	opening   int    // the length of the sentence that AWS starts such a cause with
	detail    string // what AWS's cause leaves unsaid
	heartbeat bool   // a States.Timeout that States.HeartbeatTimeout matches as well
	terminal  bool   // only its own name matches it, and only in the state where it arose
	expired   bool   // the execution itself timed out
}

// Name returns the error's name, or "".
func (f *Failure) Name() string {
	return value.AsString(f.Error)
}

// Range returns the field that failed, or else the name of the state.
func (f *Failure) Range() hcl.Range {
	if f.Field != nil {
		return place(f.State.source, f.Field)
	}
	return f.State.Range
}

// FieldName returns the way from the state to Field, or "".
func (f *Failure) FieldName() string { return fieldName(f.State, f.Field) }

// fieldName spells the way from a state to one of its fields as AWS's causes do:
// "Choices[1]/Output/total".
func fieldName(s *State, field *value.Node) string {
	way, _ := wayTo(s.Node, field)
	return strings.TrimPrefix(way, "/")
}

func wayTo(from, to *value.Node) (way string, found bool) {
	for i, child := range from.Children {
		switch rest, found := wayTo(child, to); {
		case !found:
		case from.Value.Kind() == value.ListKind:
			return fmt.Sprintf("[%d]%s", i, rest), true
		default:
			return "/" + child.Key + rest, true
		}
	}
	return "", from == to
}

// Reason returns the cause without the opening that only names the state, and with
// what it leaves unsaid; or "".
func (f *Failure) Reason() string {
	cause, _ := f.Cause.(value.String)
	if f.detail != "" {
		return string(cause[f.opening:]) + " (" + f.detail + ")"
	}
	return string(cause[f.opening:])
}

// output is what a catcher sees. Recordings show null for a missing part, but an
// empty cause for a timeout.
func (f *Failure) output() value.Value {
	none := value.Value(value.Null{})
	name := cmp.Or(f.Error, none)
	if f.Name() == ErrTimeout {
		none = value.String("")
	}
	return value.ObjectOf(value.M("Error", name), value.M("Cause", cmp.Or(f.Cause, none)))
}

// raise returns a failure of the current state.
func (b *Branch) raise(name, cause value.Value) *Failure {
	return &Failure{Error: name, Cause: cause, State: b.state, Where: b.Where(b.state), Input: b.input}
}

func (in *scope) failure(field *value.Node, name, cause string) *Failure {
	f := in.branch.raise(value.String(name), value.String(cause))
	f.Field = field
	return f
}

// stateError words a cause as AWS does when it cannot evaluate a state.
func (in *scope) stateError(field *value.Node, name, format string, args ...any) *Failure {
	b := in.branch
	opening := fmt.Sprintf("An error occurred while executing the state '%s' (entered at the event id #%d). ", b.state.Name, b.enteredEvent)
	f := in.failure(field, name, opening+fmt.Sprintf(format, args...))
	f.opening = len(opening)
	return f
}

func (in *scope) runtimeError(field *value.Node, format string, args ...any) *Failure {
	return in.stateError(field, ErrRuntime, format, args...)
}

// badValue is the error for an unusable value in the state's own query language.
func (in *scope) badValue(field *value.Node, format string, args ...any) *Failure {
	if !in.branch.state.JSONata {
		return in.runtimeError(field, format, args...)
	}
	in.branch.execution.events++ // EvaluationFailed
	return in.stateError(field, ErrQuery, format, args...)
}

// nullInput returns the failure of a path that has only null to look in, or nil.
func (in *scope) nullInput(field *value.Node, path *jsonpath.Path) *Failure {
	if path.Root != jsonpath.Input || in.data.Kind() != value.NullKind {
		return nil
	}
	return in.runtimeError(field, "Unable to apply Path transformation to null or empty input.")
}

func (in *scope) invalidPath(field *value.Node, path *jsonpath.Path, err error) *Failure {
	if f := in.nullInput(field, path); f != nil {
		return f
	}
	return in.runtimeError(field, "Invalid path '%s' : %v", path, err)
}

// longestCause is where AWS cuts a cause off.
const longestCause = 32768

// searched returns the JSON that a path was applied to.
func (in *scope) searched(path *jsonpath.Path) string {
	root := in.data
	switch path.Root {
	case jsonpath.Context:
		root = in.Context()
	case jsonpath.Variable:
		root = cmp.Or[value.Value](in.Variable(path.Variable), value.Null{})
	}
	if value.Size(root, maxPayload) > maxPayload {
		return value.Preview(root, longestCause)
	}
	return value.Clip(value.JSON(root), longestCause)
}

// sizeError is the failure for a payload over 256 KiB. The guide calls it
// terminal, but recordings show States.ALL catching it from a task.
func (b *Branch) sizeError(subject string, terminal bool) *Failure {
	f := b.over(nil).failure(nil, ErrDataLimit, "The state/task '"+subject+"' returned a result with a size exceeding the maximum number of bytes service limit.")
	f.terminal = terminal
	return f
}
