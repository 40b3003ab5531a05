package main

import (
	"fmt"
	"slices"
	"time"
)

// A Race is one piece of work that cliplan and its peers all do.
type Race struct {
	Name string // for -only
	Work string // for the table
	// Setup writes the files that the work needs. The first tool is the one that
	// the others are compared with.
	Setup func(*Desk) []Tool
}

// A Tool is one way of doing a race's work.
type Tool struct {
	Name string
	Args []string // run in the desk's folder
	Env  []string // added to bench's own
	Exit int      // the code that it must end with

	// Passed counts the cases that passed in the tool's stdout and stderr. There
	// must be exactly Cases of them.
	Passed func(stdout, stderr string) (int, error)
	Cases  int

	Target  Target
	Slow    bool   // it takes seconds, so it runs only the least number of rounds
	Missing string // why it is skipped, from Find
}

// A Target bounds the first tool against a peer. Any field may be left out.
type Target struct {
	Faster   float64 // at least this many times faster
	AtMost   float64 // at most this many times the peer's time
	Growth   bool    // AtMost bounds its memory as well
	MemoryMB float64 // its own peak memory is under this
}

// growth races cliplan against itself on a tenth of the input. The whole may cost
// ten times the time and the memory.
func growth(d *Desk, plan func(*Desk, int) Tool, size int) []Tool {
	tenth := plan(d, size/10)
	tenth.Name, tenth.Target = "a tenth of it", Target{AtMost: 10, Growth: true}
	return []Tool{plan(d, size), tenth}
}

// growing is the race that growth sets up.
func growing(name, work string, size int, plan func(*Desk, int) Tool) Race {
	return Race{name, work, func(d *Desk) []Tool { return growth(d, plan, size) }}
}

// under also bounds the memory of a race that growing has made.
func (r Race) under(megabytes float64) Race {
	return Race{r.Name, r.Work, func(d *Desk) []Tool {
		tools := r.Setup(d)
		tools[1].Target.MemoryMB = megabytes
		return tools
	}}
}

type schedule struct {
	rounds int
	budget time.Duration
}

// A row compares the first tool with one peer.
type row struct {
	work       string
	peer       Tool
	ours, them sample
}

func (r Race) run(d *Desk, s schedule) ([]row, error) {
	tools := r.Setup(d)
	if d.err != nil {
		return nil, d.err
	}
	samples := make([][]sample, len(tools))
	var spent time.Duration
	for round := -1; round < max(s.rounds, 1) || 0 < spent && spent < s.budget; round++ { // round -1 warms the caches
		for turn := range tools {
			i := (turn + round + 1) % len(tools) // nobody always follows the same neighbour
			tool := tools[i]
			if tool.Missing != "" || i > 0 && tool.Slow && (round < 0 || round >= max(s.rounds, 1)) {
				continue
			}
			got, err := tool.measure(d.Dir)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", tool.Name, err)
			}
			if round >= 0 {
				samples[i] = append(samples[i], got)
			}
			if i == 0 || !tool.Slow {
				spent += got.Wall
			}
		}
	}
	var rows []row
	for i, peer := range tools[1:] {
		rows = append(rows, row{r.Work, peer, summarize(samples[0]), summarize(samples[i+1])})
	}
	return rows, nil
}

// summarize gives the median times and the highest memory.
func summarize(samples []sample) (all sample) {
	if len(samples) == 0 {
		return all
	}
	var walls, cpus []time.Duration
	for _, s := range samples {
		walls, cpus = append(walls, s.Wall), append(cpus, s.CPU)
		all.Memory = max(all.Memory, s.Memory)
	}
	slices.Sort(walls)
	slices.Sort(cpus)
	all.Wall, all.CPU = walls[len(walls)/2], cpus[len(cpus)/2]
	return all
}
