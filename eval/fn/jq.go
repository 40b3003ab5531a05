package fn

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/itchyny/gojq"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

func jqFunctions() []Function {
	return section("Queries", []Function{
		{
			Name: "jq", Example: `jq({ items = [{ n = 1 }, { n = 2 }] }, "[.items[].n] | add")`,
			Doc: "Runs a jq query, which must give exactly one result. Whole numbers of any size are exact; arithmetic on fractions is floating point. " +
				"The query sees no environment, files or further inputs. A misspelt key in it gives null, which lint cannot see.",
			Params: params(datum("value").material(), text("query")), Result: anyType, Run: jqOne, Check: checkJQ,
		},
		{
			Name: "jq_all", Example: `jq_all([1, 2, 3], ".[] | select(. > 1)")`, Doc: "Runs a jq query and returns a list of all its results.",
			Params: params(datum("value").material(), text("query")), Result: anyList(), Check: checkJQ,
			Run: func(c *Call) (value.Value, error) { return c.jq(-1) },
		},
	})
}

func (c *Call) query() (*gojq.Code, error) {
	code, err := c.Host.shared().queries.get(c.String(1), compileJQ)
	return code, blame(1, err)
}

func checkJQ(c *Call) (err error) {
	if c.Args[1].Kind() == value.StringKind {
		_, err = c.query()
	}
	return err
}

func jqOne(c *Call) (value.Value, error) {
	switch results, err := c.jq(2); {
	case err != nil:
		return nil, err
	case len(results) == 0:
		return nil, c.Errorf(1, "the query gave no result; use jq_all() if that is allowed")
	case len(results) > 1:
		return nil, c.Errorf(1, "the query gave more than one result, first %s and then %s; use jq_all() for a list of them",
			value.Preview(results[0], 40), value.Preview(results[1], 40))
	default:
		return results[0], nil
	}
}

// jq returns the query's results, stopping at most of them unless that is -1.
func (c *Call) jq(most int) (value.List, error) {
	code, err := c.query()
	if err != nil {
		return nil, err
	}
	input, err := c.jqInput()
	if err != nil {
		return nil, err
	}
	// Checking a plan and running it ask the same of a data file.
	asked := question{code, most}
	if answer, ok := input.answers.Load(asked); ok {
		return answer.(value.List), nil
	}
	results := value.List{}
	err = c.supervise(input.nodes, func(ctx context.Context, moved *atomic.Bool) error {
		size := 0
		for outputs := code.RunWithContext(&stepCounter{ctx, limit.StepsFor(input.nodes), moved}, input.value); len(results) != most; {
			x, ok := outputs.Next()
			if halt, isHalt := x.(*gojq.HaltError); !ok || isHalt && halt.ExitCode() == 0 {
				break
			}
			if err, failed := x.(error); failed {
				return jqFailure(err)
			}
			if err := measure(x, 0, &size); err != nil {
				return err
			}
			v, err := input.restore(x)
			if err != nil {
				return err
			}
			results, size = append(results, v), size+slotSize
		}
		return nil
	})
	if err != nil {
		return nil, blame(1, err)
	}
	if input.answered.Add(1) <= mostAnswers && !strings.Contains(c.String(1), "now") {
		input.answers.Store(asked, results)
	}
	return results, nil
}

// A stepCounter is a context that ends after a number of steps, since gojq asks for
// Done once at each. An endless query so ends soon, and alike on every machine.
type stepCounter struct {
	context.Context
	left  int64
	moved *atomic.Bool // set every few steps
}

func (c *stepCounter) Done() <-chan struct{} {
	if c.left--; c.left < 0 {
		ended := make(chan struct{})
		close(ended)
		return ended
	} else if c.left%32 == 0 {
		c.moved.Store(true)
	}
	return c.Context.Done()
}

func (c *stepCounter) Err() error {
	if c.left < 0 {
		return limit.QuerySteps.Exceeded("the query, which may never end,")
	}
	return c.Context.Err()
}

// jqFailure keeps a message short, since error() may be given any value.
func jqFailure(err error) error {
	if raised, ok := err.(gojq.ValueError); ok {
		if s, ok := raised.Value().(string); ok {
			return fmt.Errorf("the query raised %s", value.Preview(value.String(s), 200))
		}
		return fmt.Errorf("the query raised %s", markCuts(gojq.Preview(raised.Value())))
	}
	if _, ok := errors.AsType[*limit.Error](err); ok {
		return err
	}
	return errors.New(value.Clip(markCuts(err.Error()), 300))
}

// markCuts respells where gojq has cut a value short, so that the masker knows the start of a secret there.
func markCuts(message string) string { return strings.ReplaceAll(message, " ...", value.Ellipsis) }

// longestGap is the most that the time between two looks at a query counts for. In a longer one, cliplan was suspended.
const longestGap = 250 * time.Millisecond

// supervise runs work within the limits on queries. It has its own goroutine,
// because gojq looks at the context only between steps and one step can be long.
func (c *Call) supervise(values int, work func(_ context.Context, moved *atomic.Bool) error) error {
	parent, host, input := c.Context, c.Host, c.Args[0]
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	done := make(chan error, 1)
	var moved atomic.Bool
	go func() {
		defer func() {
			switch r := recover().(type) {
			case nil:
			case refusal:
				done <- r.error
			default:
				host.Panicked.Store(true)
				done <- fmt.Errorf("the query failed: %v", r)
			}
		}()
		done <- work(ctx, &moved)
	}()
	lastLook, ticker := time.Now(), time.NewTicker(2*time.Millisecond)
	defer ticker.Stop()
	var took, stalled time.Duration
	// One step, such as the difference of two lists, may compare each value of the input with every other.
	forInput := sync.OnceValue(func() float64 {
		const secondsPerByte, secondsPerPair = 1.0 / (1 << 20), 1e-6
		return secondsPerByte*float64(value.Size(input, int(limit.Data.Max))) + secondsPerPair*float64(values)*float64(values)
	})
	var heap limit.HeapWatch
	defer heap.Stop()
	for {
		select {
		case err := <-done:
			if err == nil || parent.Err() == nil {
				return err
			}
		case <-parent.Done():
		case <-ticker.C:
		}
		passed := min(time.Since(lastLook), longestGap)
		if lastLook, took, stalled = time.Now(), took+passed, stalled+passed; moved.Swap(false) {
			stalled = 0
		}
		switch overdue := stalled - limit.QueryStall.Duration(); {
		case parent.Err() != nil:
			return fmt.Errorf("the query was stopped: %w", context.Cause(parent))
		case took > limit.QueryTime.Duration():
			return limit.QueryTime.Exceeded("the query's time")
		case overdue > 0 && overdue.Seconds() > forInput():
			return limit.QueryStall.Exceeded("one step of the query")
		case heap.Overgrown(limit.QueryMemory):
			return limit.QueryMemory.Exceeded("the query's memory")
		}
	}
}
