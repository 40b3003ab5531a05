package machine

import (
	"time"

	"cliplan/lang/value"
)

// EventKind says what an Event reports.
type EventKind uint8

// The events of one visit to a state, in the order they can occur, each with
// the fields that it sets. A visit ends with Exited, Failed or Aborted.
const (
	Entered   EventKind = iota // Data is the input
	Attempted                  // each try, the first too
	Staged                     // Data as it is after Stage; only with Execution.Stages
	Called                     // a Task is called with Data
	Waited                     // a Wait state, or a Task's answer, takes Delay
	Forked                     // Index branches or iterations are to run
	Exported                   // a ResultWriter put Export in S3
	Chose                      // Index in State.Rules
	Erred                      // Failure, before Retry and Catch see it
	Retried                    // Index in State.Retriers, Failure, Delay
	Caught                     // Index in State.Catchers, Failure
	Assigned                   // Data is an object of the variables set
	Exited                     // Data is the output
	Failed                     // Failure ends the branch
	Aborted                    // another branch failed, or the execution ended
)

var eventNames = [...]string{"entered", "attempted", "staged", "called", "waited", "forked", "exported", "chose", "erred", "retried", "caught", "assigned", "exited", "failed", "aborted"}

func (k EventKind) String() string { return eventNames[k] }

// An Event is one thing that happened in an execution. It is valid only during
// the observer's call, but a copy may be kept, as may the values that it points to.
type Event struct {
	Kind   EventKind
	State  *State
	Branch *Branch
	Strand int           // the Branch's Index, which may change once the branch has ended
	At     time.Duration // since the execution started

	Data value.Value
	// Stage is the field just applied, such as InputPath, Parameters or
	// ResultPath, or "Result" for the result itself. Fields left out give none.
	Stage   string
	Index   int
	Delay   time.Duration
	Failure *Failure
	Export  *Export
}

// Where names the event's state as Branch.Where does.
func (e *Event) Where() string { return e.Branch.where(e.State, e.Strand) }

func (b *Branch) emit(e Event) {
	if r := b.run; r.Observe != nil {
		r.event = e
		r.event.State, r.event.Branch, r.event.Strand, r.event.At = b.state, b, b.Index, r.now
		r.Observe(&r.event)
	}
}

// stage reports the data after a field, which is nil if the definition leaves it out.
func (b *Branch) stage(field *value.Node, data value.Value) {
	if b.run.Stages && field != nil {
		b.emit(Event{Kind: Staged, Stage: field.Key, Data: data})
	}
}

// stageAll is stage for data that is made only if somebody asks for it.
func (b *Branch) stageAll(field *value.Node, data sequence) {
	if b.run.Stages {
		b.stage(field, data.slice(0, data.count))
	}
}
