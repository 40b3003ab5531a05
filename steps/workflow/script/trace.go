package script

import (
	"time"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang/value"
)

// A Host stands in for the world outside a script. An error from it is an error
// of the test: it ends the run at once, and no catch in the script sees it.
type Host interface {
	// Agent is asked as each agent starts, which is later than the call if it queued.
	Agent(*Call) (Reply, error)
	// Child is asked for each workflow() call that the runtime would accept.
	Child(*Call) (Reply, error)
}

// A Reply says how a call ends. It has one of Value, Reject, Hang and Script.
type Reply struct {
	Value  value.Value
	Reject *Rejection
	Hang   bool
	Script *Script // a child to run
	Tokens int64   // spent when the call ends
	Delay  time.Duration
}

// A Rejection is the error that a call fails with.
type Rejection struct{ Name, Message string }

func (r Rejection) String() string {
	if r.Name == "" || r.Message == "" {
		return r.Name + r.Message
	}
	return r.Name + ": " + r.Message
}

// Options are the circumstances of one run.
type Options struct {
	Args        value.Value // nil is undefined
	Budget      *int64      // nil is no total
	Spent       int64
	Concurrency int // agents at once; 0 is the runtime's usual 16
	// Unplaced saves the time of noting where each agent is called. Those calls and their rejections then have no place.
	Unplaced bool
	// Pick chooses which of several calls that are due together ends next. They
	// are in the order they started, and without Pick the first does.
	Pick func(due []*Call) int
}

// A Call is one agent or one child workflow.
type Call struct {
	Place
	Index   int    // among the run's agents, or among its children
	Label   string // an agent's label or the start of its prompt; a child's name or path
	Prompt  string
	Phase   string
	Options *value.Object
	Args    value.Value // a child's; nil is undefined

	Reply      Reply
	Start, End Moment // End is zero if the script ended first

	schema *knownSchema
}

// IsAgent tells an agent from a child workflow.
func (c *Call) IsAgent() bool { return c.Options != nil }

// Ended reports whether the script got the call's answer or error.
func (c *Call) Ended() bool { return c.End.Turn > 0 }

// Schema returns an agent's schema, or nil.
func (c *Call) Schema() value.Value {
	// The runtime takes any falsy schema for none.
	if s := c.Options.Get("schema"); s != (value.Null{}) && s != value.Bool(false) && s != value.String("") {
		return s
	}
	return nil
}

// A Moment is a point in a run. Turns order what happens at one virtual time.
type Moment struct {
	Time time.Duration
	Turn int
}

// A Trace is everything that a run did, its children's part included.
type Trace struct {
	Result    value.Value // null when there is an Error
	Error     *Fault
	Swallowed []*Fault // the script's own errors that a fan-out, a timer or a missing await hid
	Unawaited *Call    // one that the script ended without waiting for, which is no error in the runtime
	Phases    []string
	Logs      []string
	Agents    []*Call // those that started, in that order
	Children  []*Call
	Calls     []*Call // both together
	Raced     bool    // some calls were due together, so Options.Pick has a say
	Spent     int64
	End       Moment
	Hits      map[*Script][]int64 // by Point.Counter
}

// A Fault is something that was thrown.
type Fault struct {
	Place
	Name, Message string
	Origin        Origin
}

func (f *Fault) String() string { return Rejection{f.Name, f.Message}.String() }

// An Origin says who is behind a fault.
type Origin string

// The origins. The prelude spells them too.
const (
	Thrown  Origin = "thrown"  // a throw statement of the script
	Bug     Origin = "bug"     // the engine or the runtime, about a mistake of the script
	Runtime Origin = "runtime" // a failed agent or child, the budget or the agent cap
)

// A Halt is the end of a run that has no outcome: it passed a limit, was
// cancelled, could never finish, or needs what the embedded engine lacks.
type Halt struct {
	At  hcl.Range
	Err error
}

func (h *Halt) Error() string { return h.Err.Error() }
func (h *Halt) Unwrap() error { return h.Err }
