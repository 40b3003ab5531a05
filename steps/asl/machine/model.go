// Package machine validates, compiles and runs Amazon States Language
// definitions. A positioned JSON or YAML tree goes in; what AWS would refuse
// comes out as diagnostics, and anything else as a Machine that ends each
// execution as AWS would, in virtual time and repeatably.
//
// A Machine is read-only and may run any number of executions at once. The
// package knows nothing of plans or mocks, and keeps no history: a caller answers
// the Tasks and watches through an observer.
package machine

import (
	"time"

	"github.com/hashicorp/hcl/v2"

	"cliplan/lang"
	"cliplan/lang/value"
	"cliplan/steps/asl/jsonpath"
)

// Type is the type of a workflow.
type Type uint8

// The types of workflow.
const (
	Standard Type = iota
	Express
)

func (t Type) String() string { return [...]string{"STANDARD", "EXPRESS"}[t] }

// A Machine is a compiled definition. Only Edit may change it.
type Machine struct {
	Type   Type
	Source *lang.Source // where every range and span lies
	Tree   *value.Node  // the definition, with its placeholders filled
	Root   *Flow
	// States lists the states of every depth in source order. Their names differ.
	States []*State
	// Timeout is TimeoutSeconds, or else the longest that AWS lets this type run.
	Timeout time.Duration
	// Placeholders names each ${Placeholder} of the definition, filled or not.
	Placeholders []string

	byName  map[string]*State
	written *value.Node // Tree, with its placeholders
	options Options
	jsonata bool
	filled  map[*value.Node]filling
}

// State returns the state with a name, at any depth, or nil.
func (m *Machine) State(name string) *State { return m.byName[name] }

// A Flow is one set of States: the machine's own, a branch of a Parallel state,
// or the processor of a Map state.
type Flow struct {
	Owner  *State // the Parallel or Map state; nil at the top
	Index  int    // in Owner.Flows
	Start  *State
	States []*State
	Node   *value.Node
}

// Kind is the Type field of a state.
type Kind uint8

// The kinds of state.
const (
	Task Kind = iota
	Wait
	Pass
	Succeed
	Fail
	Choice
	Parallel
	Map
)

var kindNames = []string{"Task", "Wait", "Pass", "Succeed", "Fail", "Choice", "Parallel", "Map"}

func (k Kind) String() string { return kindNames[k] }

// A State is one compiled state. Fields that have no form of their own here,
// such as Parameters, can be read from Node.
type State struct {
	Name    string
	Kind    Kind
	Index   int // in Machine.States
	Flow    *Flow
	Range   hcl.Range // of the name
	Node    *value.Node
	JSONata bool
	Next    *State // nil in a state that ends its flow, and in a Choice

	Resource Resource   // Task
	Rules    []*Rule    // Choice: the rules in order, then the Default if there is one
	Flows    []*Flow    // Parallel: the branches; Map: the processor
	Map      *MapConfig // Map
	Retriers []*Retrier
	Catchers []*Catcher

	inputPath, outputPath selection
	arguments             *template // Parameters or Arguments
	result                value.Value
	resultSelector        *template
	outflow
	credentials        *template
	timeout, heartbeat *setting
	seconds, timestamp *setting
	error, cause       *setting

	source   *lang.Source
	reads    []variableUse
	unfilled *value.Node // holds a placeholder that no plausible value can stand in for
}

// outflow is how a state, a rule or a catcher hands data on.
type outflow struct {
	resultPath selection
	output     *template
	assign     *template
}

// Successors returns the states that can follow s in its own flow, with repeats.
func (s *State) Successors() []*State {
	var next []*State
	add := func(to *State) {
		if to != nil {
			next = append(next, to)
		}
	}
	add(s.Next)
	for _, rule := range s.Rules {
		add(rule.Next)
	}
	for _, catcher := range s.Catchers {
		add(catcher.Next)
	}
	return next
}

// A Rule is one way out of a Choice state.
type Rule struct {
	Condition *Condition // nil for the Default
	Next      *State
	Range     hcl.Range
	Node      *value.Node

	outflow
}

// A Condition is the test of a Choice rule, or a part of one.
type Condition struct {
	// Operator is the field as the definition spells it: And, Or, Not, a comparison
	// such as NumericLessThanPath or IsPresent, or, in JSONata, Condition.
	Operator    string
	Operands    []*Condition   // And, Or, Not
	Variable    *jsonpath.Path // comparisons
	Operand     value.Value    // what Variable is compared with; for Condition, its expression or boolean
	OperandPath *jsonpath.Path // in place of Operand, when Operator ends in Path
	Node        *value.Node

	comparison
	query      *setting
	openEscape bool // in the pattern of StringMatches
}

// A Retrier is one entry of Retry, with defaults filled in.
type Retrier struct {
	Errors      []string
	Interval    time.Duration
	MaxAttempts int
	BackoffRate float64
	MaxDelay    time.Duration // 0 for none
	FullJitter  bool
	Dead        bool // no error can select it
	Range       hcl.Range
	Node        *value.Node
}

// A Catcher is one entry of Catch.
type Catcher struct {
	Errors []string
	Dead   bool // no error can select it
	Next   *State
	Range  hcl.Range
	Node   *value.Node

	outflow
}

// MapConfig is what a Map state has beside its processor.
type MapConfig struct {
	Distributed bool
	ChildType   Type    // of a Distributed Map's child executions
	Label       string  // or ""
	Reader      *Reader // or nil

	itemsPath                        selection
	items                            *setting
	selector                         *template
	concurrency                      *setting
	toleratedCount, toleratedPercent *setting
	batcher                          *batcher
	writer                           *writer
	discards                         bool // nothing reads the state's result
}

// A Reader is an ItemReader.
type Reader struct {
	Listing      bool     // s3:listObjectsV2 and not s3:getObject
	Flatten      bool     // the listed objects are loaded
	InputType    string   // CSV, JSON, JSONL, PARQUET, MANIFEST or ""
	ManifestType string   // ATHENA_DATA, S3_INVENTORY or ""
	Headers      []string // CSVHeaders; nil when they are in the first row
	Delimiter    byte
	Pointer      string // ItemsPointer
	Node         *value.Node

	arguments *template
	maxItems  *setting
}
