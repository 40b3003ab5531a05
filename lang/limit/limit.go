// Package limit declares every bound that cliplan puts on its input, so that a
// refusal always names the bound and says how to raise it. Limits are set once,
// from the command line, before any work starts.
package limit

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Unit says what a limit counts.
type Unit uint8

// The units of limits.
const (
	Count Unit = iota
	Bytes
	Time
)

// A Limit is one named bound.
type Limit struct {
	Name string
	Doc  string
	Unit Unit
	Max  int64
}

// The limits.
var (
	PlanFile     = declare("plan_file", "size of one plan file", Bytes, 16<<20)
	Nesting      = declare("nesting", "nesting in a plan or data file, operator chains included", Count, 256)
	Heredoc      = declare("heredoc", "lines in one heredoc", Count, 5_000)
	Chain        = declare("chain", "locals and for_each values that wait for one another in a row", Count, 10_000)
	Cases        = declare("cases", "cases in one plan, and elements of one range()", Count, 100_000)
	Turns        = declare("turns", "turns of all the loops in one expression, or of one tail recursion in JSONata", Count, 10_000_000)
	GlobChoices  = declare("glob_choices", "ways to choose among the braces of one file pattern", Count, 1_000)
	YAMLNodes    = declare("yaml_nodes", "nodes in a YAML file once its aliases are expanded", Count, 5_000_000)
	Exponent     = declare("exponent", "size of a number's exponent", Count, 1_000)
	Data         = declare("data", "size of a data file, a computed value or one output stream", Bytes, 64<<20)
	Snapshot     = declare("snapshot", "size of one snapshot, which as indented JSON outgrows its value", Bytes, 256<<20)
	Report       = declare("report", "size of one JSON report to merge, run record or baseline", Bytes, 1<<30)
	LintTime     = declare("lint_time", "time to load and check the plans", Time, int64(30*time.Second))
	LintMemory   = declare("lint_memory", "memory to load and check the plans", Bytes, 1<<30)
	ScriptTime   = declare("script_time", "time that JavaScript may compute in one run of a script", Time, int64(30*time.Second))
	ScriptHeap   = declare("script_memory", "memory that JavaScript may use in one run of a script", Bytes, 256<<20)
	JSONataDepth = declare("jsonata_depth", "nesting of a JSONata expression, its calls and its values", Count, 20_000)
	JSONataRegex = declare("jsonata_regex", "time that the regular expressions of one JSONata evaluation may spend backtracking", Time, int64(2*time.Second))
	JSONataHeap  = declare("jsonata_memory", "memory that one JSONata evaluation may use", Bytes, 1<<30)
	QueryTime    = declare("query_time", "time that one call of jq() or jsonata() may take", Time, int64(30*time.Second))
	QuerySteps   = declare("query_steps", "steps of one jq or JSONata query, beside 100 for each pair of values in its input", Count, 200_000_000)
	QueryStall   = declare("query_stall", "time for a few steps of a jq query, beside a second for each MiB and each million pairs of values in its input", Time, int64(3*time.Second))
	QueryMemory  = declare("query_memory", "memory that one jq query may use", Bytes, 512<<20)
	Transitions  = declare("transitions", "transitions in one execution where AWS has no history limit", Count, 1_000_000)
	MachineHeap  = declare("machine_memory", "memory that one execution of a state machine may use", Bytes, 512<<20)
	MapChildren  = declare("map_children", "child executions that the Distributed Maps of one execution start", Count, 10_000_000)
	TemplateWork = declare("template_values", "values that a CloudFormation template computes for one machine", Count, 500_000)
	ReaderValues = declare("reader_values", "items, and fields of items, that one ItemReader decodes", Count, 20_000_000)
	MCPList      = declare("mcp_list", "entries, and pages, in one list from an MCP server", Count, 10_000)
	LeakPaths    = declare("leak_paths", "files and folders in one leak scan", Count, 1_000_000)
	LeakBytes    = declare("leak_bytes", "size of all the files in one leak scan", Bytes, 256<<30)
	LeakFindings = declare("leak_findings", "findings in one leak scan", Count, 100_000)
)

// All lists the limits in the order of the manual.
var All []*Limit

func declare(name, doc string, unit Unit, most int64) *Limit {
	All = append(All, &Limit{name, doc, unit, most})
	return All[len(All)-1]
}

// Error is the refusal of input that is past a limit.
type Error struct {
	Limit *Limit
	What  string // the thing that is too large, such as "stdout"
}

func (e *Error) Error() string {
	l := e.Limit
	return fmt.Sprintf("%s is past the %s limit of %s; raise it with --limit %s=%s", e.What, l.Name, l, l.Name, l.format(2*l.Max))
}

// Exceeded returns the refusal for what.
func (l *Limit) Exceeded(what string) error { return &Error{l, what} }

// Check refuses what when its size n is past the limit.
func (l *Limit) Check(what string, n int) error {
	if int64(n) > l.Max {
		return l.Exceeded(what)
	}
	return nil
}

// Duration returns a Time limit as a duration.
func (l *Limit) Duration() time.Duration { return time.Duration(l.Max) }

// String spells the limit as --limit takes it.
func (l *Limit) String() string { return l.format(l.Max) }

var byteUnits = []struct {
	suffix string
	size   int64
}{{"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}}

func (l *Limit) format(n int64) string {
	switch l.Unit {
	case Time:
		return time.Duration(n).String()
	case Bytes:
		for _, u := range byteUnits {
			if n%u.size == 0 {
				return strconv.FormatInt(n/u.size, 10) + u.suffix
			}
		}
	}
	return strconv.FormatInt(n, 10)
}

// Settings lists what Set has applied.
var Settings []string

// Set applies one NAME=VALUE setting.
func Set(setting string) error {
	name, text, _ := strings.Cut(setting, "=")
	var names []string
	for _, l := range All {
		if l.Name != name {
			names = append(names, l.Name)
			continue
		}
		n, ok := l.parse(text)
		if !ok {
			return fmt.Errorf("limit %s needs a positive value such as %s, got %q", name, l, text)
		}
		l.Max, Settings = n, append(Settings, setting)
		return nil
	}
	return fmt.Errorf("there is no limit %q; the limits are %s", name, strings.Join(names, ", "))
}

func (l *Limit) parse(text string) (int64, bool) {
	scale := int64(1)
	switch l.Unit {
	case Time:
		d, err := time.ParseDuration(text)
		return int64(d), err == nil && d > 0
	case Bytes:
		for _, u := range byteUnits {
			if digits, ok := strings.CutSuffix(text, u.suffix); ok {
				text, scale = digits, u.size
			}
		}
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n * scale, err == nil && n > 0 && n < math.MaxInt64/4/scale
}
