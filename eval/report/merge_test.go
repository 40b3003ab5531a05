package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// testdata/schema1.json is as the first release wrote it. Never rewrite it.
func TestStoredReportIsStillRead(t *testing.T) {
	r, err := Merge([]Part{{"schema1.json", readFile(t, "testdata/schema1.json")}})
	if err != nil {
		t.Fatal(err)
	}
	golden(t, "run.text", written(t, "text", r))
}

func TestAReportHoldsAllThatAnyFormatShows(t *testing.T) {
	for _, run := range []*Run{sampleRun(), saturatedRun(`a "b" <c>`)} {
		again, err := Merge([]Part{{"r.json", written(t, "json", run)}})
		if err != nil {
			t.Fatal(err)
		}
		for _, format := range Formats {
			if diff := cmp.Diff(written(t, format, run), written(t, format, again)); diff != "" {
				t.Errorf("%s differs after reading the JSON report (-before +after):\n%s", format, diff)
			}
		}
	}
}

// shardOf has one case of its own, one that every shard needs, and its own half of the coverage.
func shardOf(t *testing.T, s Shard, needed Status, hits ...int64) Part {
	r := &Run{Partial: true, Shard: &s, Results: []*Result{
		{ID: "exec.build", Status: needed, Leaf: true},
		{ID: fmt.Sprint("state_machine.m.c", s.Index), Status: Passed, Leaf: true, Order: 1 + s.Index},
	}}
	c := &Coverage{Subject: "m", File: "m.json", Goals: []Goal{{Step: "state_machine.m", Order: 1, Class: "states", Percent: 100}}}
	for i, n := range hits {
		c.Points = append(c.Points, Point{"states", fmt.Sprint("S", i), i + 1, n})
	}
	r.AddCoverage(c)
	return Part{fmt.Sprintf("%d.json", s.Index), written(t, "json", r)}
}

func TestMerge(t *testing.T) {
	first, second := Shard{1, 2, "digest", false, map[string]string{"m.json": "same", "var.a": "only here"}}, Shard{2, 2, "digest", false, map[string]string{"m.json": "same"}}
	one, two := shardOf(t, first, Passed, 1, 0), shardOf(t, second, Passed, 0, 3)
	edited := func(old, new string) Part { return Part{two.Name, strings.Replace(two.Text, old, new, 1)} }
	for _, c := range []struct {
		name  string
		parts []Part
		want  string // the summary, or the error
	}{
		{"coverage adds up", []Part{two, one}, "3 passed"},
		{"coverage falls short", []Part{one, shardOf(t, second, Passed, 1, 0)}, "1 failed, 3 passed"},
		{"a narrowed run is not judged", []Part{one, shardOf(t, Shard{2, 2, "digest", true, nil}, Passed, 1, 0)}, "3 passed"},
		{"the worst outcome of a shared step counts", []Part{one, shardOf(t, second, Errored, 0, 1)}, "1 errored, 2 passed"},
		{"nothing", nil, "there are no reports to merge"},
		{"missing", []Part{two}, "1 shard missing: 1/2; merge needs the report of every shard"},
		{"twice", []Part{one, one, two}, "shard 1/2 is given twice, in 1.json and 1.json"},
		{"other plans", []Part{one, edited("digest", "other")}, "1.json and 2.json are shards of different runs: their plans, what they skip, --only, --group, --live or --random-seed differ"},
		{"other file", []Part{one, edited("same", "other")}, "1.json and 2.json are shards of different runs: m.json differs"},
		{"other count", []Part{one, edited(`"count":2`, `"count":3`)}, "2.json is shard 2/3, but 1.json is from a run of 2 shards"},
		{"not split", []Part{one, {"all.json", written(t, "json", runOf(Passed))}}, "all.json is not the report of a shard; run each part with --shard I/N"},
		{"refused", []Part{one, {"2.json", written(t, "json", &Run{Notes: []string{"a.hcl:3: no such file"}})}}, "2.json is from a run that could not start: a.hcl:3: no such file"},
		{"cut short", []Part{one, {two.Name, two.Text[:90]}}, "2.json:1: this is not a whole JSON report: unexpected end of JSON input"},
		{"other JSON", []Part{{"package.json", `{"name": "x"}`}}, "package.json is not a report of cliplan run; write one with --report json=FILE"},
		{"newer", []Part{one, edited(`"schema":1`, `"schema":2`)}, "2.json has schema 2, and this cliplan reads 1; use the version that wrote it"},
		{"wrong type", []Part{one, edited(`"status":"passed"`, `"status":"fine"`)}, `2.json is damaged: there is no status "fine"`},
		{"miscounted", []Part{one, edited(`"failed":0`, `"failed":1`)}, "2.json is damaged: its summary does not count its results"},
		{"no such shard", []Part{one, edited(`"index":2`, `"index":0`)}, "2.json is damaged: there is no shard 0/2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, err := Merge(c.parts)
			got := fmt.Sprint(err)
			if err == nil {
				got = r.Summary().String()
			}
			if got != c.want {
				t.Errorf("got %s\nwant %s", got, c.want)
			}
		})
	}
}

func FuzzMerge(f *testing.F) {
	f.Add(written(f, "json", sampleRun()))
	f.Add(`{"schema":1,"results":[],"coverage":[{"points":[{}],"graph":{"nodes":[{"edges":[{"to":"x"}],"branches":[{}]},{}]}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := Merge([]Part{{"r.json", text}}); err == nil {
			for _, format := range Formats {
				written(t, format, r)
			}
		}
	})
}
