package machine

import (
	"cmp"
	"time"

	"cliplan/lang/value"
)

// A mapRun is one attempt of a Distributed Map: its child executions and how they ended.
type mapRun struct {
	owner    *Branch
	config   *MapConfig
	machine  string // the name of the children's machine: "Orders/Label"
	seed     uint64
	inputs   sequence
	children []child // nil when nothing will read them
	items    int
	failed   int // items, not children
	tolerance
}

// A child is the record of one child execution. It is pending until it has an
// output or a failure.
type child struct {
	output           value.Value
	failure          *Failure
	started, stopped time.Duration
}

// tolerance is how many items may fail. A bound that is not given is negative.
type tolerance struct{ count, percent float64 }

func (b *Branch) tolerance() (t tolerance, failure *Failure) {
	m, in := b.state.Map, b.over(b.effective)
	if t.count, failure = m.toleratedCount.within(in, -1, 0, unbounded, "ToleratedFailureCount cannot be negative."); failure == nil {
		t.percent, failure = m.toleratedPercent.within(in, -1, 0, 100, "ToleratedFailurePercentage must be between 0 and 100.")
	}
	return t, failure
}

func (t tolerance) exceeded(failed, items int) bool {
	if t.count < 0 && t.percent < 0 {
		return failed > 0
	}
	return t.count >= 0 && float64(failed) > t.count || t.percent >= 0 && float64(failed)*100 > t.percent*float64(items)
}

func newMapRun(b *Branch, inputs sequence, items int, t tolerance) *mapRun {
	r, config := b.run, b.state.Map
	r.named++
	m := &mapRun{owner: b, config: config, seed: r.Seed + r.named<<32, inputs: inputs, items: items, tolerance: t}
	m.machine = r.Context.MachineName + "/" + cmp.Or(config.Label, derivedUUID(0, b.state.Index))
	if exports := config.writer.exports(); exports && !r.NoFiles || !exports && !config.discards {
		m.children = make([]child, inputs.count)
	}
	return m
}

func (m *mapRun) id() string { return derivedUUID(m.seed, -1) }

func (m *mapRun) identity(i int) (machine, name, arn string) {
	name = derivedUUID(m.seed, i)
	return m.machine, name, m.owner.run.Context.executionARN(m.config.ChildType, m.machine, name, func() string { return derivedUUID(^m.seed, i) })
}

// collect records the end of a child, and returns the failure of the whole run if that was one too many.
func (m *mapRun) collect(b *Branch, output value.Value, failure *Failure) *Failure {
	if m.children != nil {
		m.children[b.Index] = child{output, failure, b.execution.started, b.run.now}
	}
	if failure == nil {
		return nil
	}
	if m.config.batcher == nil {
		m.failed++
	} else {
		m.failed += len(b.execution.input.(*value.Object).Get("Items").(value.List))
	}
	if !m.exceeded(m.failed, m.items) {
		return nil
	}
	exceeded := m.owner.raise(value.String(ErrThreshold), value.String("The specified tolerated failure threshold was exceeded"))
	exceeded.Inner = failure
	return exceeded
}

// conclude returns the result of the run. Results are exported even if it failed.
func (m *mapRun) conclude(failure *Failure) (value.Value, *Failure) {
	b, w := m.owner, m.config.writer
	if w.exports() {
		result, unwritten := w.export(m)
		return result, cmp.Or(failure, unwritten)
	}
	if failure != nil || m.config.discards {
		return value.List{}, failure
	}
	if w == nil {
		w = &writer{transformation: "COMPACT"}
	}
	results, size := value.List{}, 0
	for i := range m.children {
		before := len(results)
		results = w.appendResult(results, m, i)
		for _, v := range results[before:] {
			if size += value.Size(v, maxPayload) + 1; size >= maxPayload {
				return nil, b.sizeError(b.state.Name, true)
			}
		}
	}
	if w.lines {
		return value.String(jsonLines(results)), nil
	}
	return results, nil
}

func (c *child) status() Status {
	if c.output == nil && c.failure == nil {
		return statusPending
	}
	return statusOf(c.failure)
}

// describe returns a child with its metadata, as the Transformation NONE gives it.
func (m *mapRun) describe(i int) value.Value {
	r, c := m.owner.run, &m.children[i]
	machine, name, arn := m.identity(i)
	included := value.ObjectOf(value.M("Included", value.Bool(true)))
	o := value.NewObject(16)
	if c.failure != nil {
		setIfThere(o, "Cause", c.failure.Cause)
		setIfThere(o, "Error", c.failure.Error)
	}
	o.Set("ExecutionArn", value.String(arn))
	o.Set("Input", value.String(value.JSON(m.inputs.at(i))))
	o.Set("InputDetails", included)
	o.Set("Name", value.String(name))
	if c.output != nil {
		o.Set("Output", value.String(value.JSON(c.output)))
	}
	o.Set("OutputDetails", included)
	o.Set("RedriveCount", value.Int(0))
	if c.output != nil {
		o.Set("RedriveStatus", value.String("NOT_REDRIVABLE"))
		o.Set("RedriveStatusReason", value.String("Execution is SUCCEEDED and cannot be redriven"))
	} else {
		o.Set("RedriveStatus", value.String("REDRIVABLE_BY_MAP_RUN"))
	}
	ran := c.status() != statusPending
	if ran {
		o.Set("StartDate", r.timestamp(c.started))
	}
	o.Set("StateMachineArn", value.String(r.Context.arn("stateMachine:"+machine)))
	o.Set("Status", value.String(c.status()))
	if ran {
		o.Set("StopDate", r.timestamp(c.stopped))
	}
	return o
}
