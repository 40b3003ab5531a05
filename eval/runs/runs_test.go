package runs

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/property"
	"cliplan/lang/value"
)

func record(earlier *Record, found ...*Observation) *Record {
	r := &Record{Suite: "s", Complete: true, Observations: found}
	r.Settle(earlier)
	return r
}

func summary(c *Comparison) string {
	return fmt.Sprintf("new %v fixed %v back %v same %v", idsOf(c.New), idsOf(c.Fixed), idsOf(c.CameBack), idsOf(c.Unchanged))
}

func TestDifference(t *testing.T) {
	at := func(line int, fingerprint string) *Observation {
		return &Observation{ID: fmt.Sprint(line), Rule: "r", File: "f", Line: line, Fingerprint: fingerprint}
	}
	in := func(file string) *Observation { return &Observation{ID: "flaw", File: file} }
	for _, tc := range []struct {
		name string
		a, b *Record
		want string
	}{
		{"moved", record(nil, at(1, "x")), record(nil, at(900, "x")), "new [] fixed [] back [] same [900]"},
		{"another took its line", record(nil, at(1, "x")), record(nil, at(1, "y"), at(2, "x")), "new [1] fixed [] back [] same [2]"},
		{"another nearby", record(nil, at(1, "x")), record(nil, at(2, "y")), "new [2] fixed [1] back [] same []"},
		{"copied", record(nil, at(1, "x")), record(nil, at(1, "x"), at(5, "x2")), "new [5] fixed [] back [] same [1]"},
		{"moved, no fingerprint", record(nil, at(1, "")), record(nil, at(4, "x"), at(6, "y")), "new [6] fixed [] back [] same [4]"},
		{"far, no fingerprint", record(nil, at(1, "")), record(nil, at(90, "")), "new [90] fixed [1] back [] same []"},
		{"back elsewhere", record(record(nil, at(1, "x"))), record(nil, at(7, "x")), "new [] fixed [] back [7] same []"},
		{"second lockfile", record(nil, in("a")), record(nil, in("a"), in("b")), "new [flaw] fixed [] back [] same []"},
		{"second with its id", record(nil, at(1, "x")), record(nil, at(1, "x"), at(1, "y")), "new [1] fixed [] back [] same []"},
		{"second that went uncounted", record(nil, at(1, "")), record(nil, at(1, "x"), at(1, "y")), "new [] fixed [] back [] same [1]"},
		{"printed twice", record(nil, in("a")), record(nil, in("a"), in("a")), "new [] fixed [] back [] same [flaw]"},
		{"one lockfile fewer", record(nil, in("a"), in("b")), record(nil, in("b")), "new [] fixed [] back [] same [flaw]"},
	} {
		if got := summary(Difference(tc.a, tc.b)); got != tc.want {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}

func TestReplacedInPlace(t *testing.T) {
	with := func(fingerprint string) *Record {
		return record(nil, &Observation{ID: "1", File: "f", Fingerprint: fingerprint})
	}
	if got, want := summary(Difference(with("x"), with("y"))), "new [] fixed [] back [] same [1]"; got != want {
		t.Errorf("between runs: got %s, want %s", got, want)
	}
	if got, want := summary(Unreviewed(with("x"), with("y"))), "new [1] fixed [] back [] same []"; got != want {
		t.Errorf("from a baseline: got %s, want %s", got, want)
	}
}

func TestBareIDsCompareAsSets(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var sets [3][]string
		var last, before *Record
		for i := range sets {
			sets[i] = rapid.SliceOf(rapid.StringMatching(`[a-f]`)).Draw(t, "ids")
			var found []*Observation
			for _, id := range sets[i] {
				found = append(found, &Observation{ID: id})
			}
			stored, err := parse(value.JSON(Masked(record(last, found...), strings.Clone)))
			if err != nil {
				t.Fatal(err)
			}
			before, last = last, stored
		}
		var want Comparison
		for _, id := range strings.Split("abcdef", "") {
			switch o, known, inA, inB := (&Observation{ID: id}), slices.Contains(sets[0], id), slices.Contains(sets[1], id), slices.Contains(sets[2], id); {
			case inA && inB:
				want.Unchanged = append(want.Unchanged, o)
			case inA:
				want.Fixed = append(want.Fixed, o)
			case inB && known:
				want.CameBack = append(want.CameBack, o)
			case inB:
				want.New = append(want.New, o)
			}
		}
		if got := summary(Difference(before, last)); got != summary(&want) {
			t.Fatalf("got %s, want %s", got, summary(&want))
		}
	})
}

func TestCompareRefuses(t *testing.T) {
	good := Record{Suite: "s", Complete: true, Coverage: []string{"a", "b"}}
	for want, b := range map[string]Record{
		`the suite "agent", not "s"`:                         {Suite: "agent", Complete: true},
		"later run cannot be compared: it is incomplete: x":  {Suite: "s", Problems: []string{"x"}},
		"only one of them records it":                        {Suite: "s", Complete: true},
		"only the earlier covers a; only the later covers c": {Suite: "s", Complete: true, Coverage: []string{"c", "b"}},
	} {
		if _, err := Compare("s", &good, &b); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	const rest = `"suite":"s","known":[],"complete":true`
	for text, want := range map[string]string{
		`[]`:                        `no "schema" number`,
		`{"schema":2}`:              "its schema is 2",
		`{"schema":1,` + rest + `}`: `it has no "observations"`,
		`{"schema":1,"observations":[{}],` + rest + `}`:   "has no id",
		`{"schema":1,"observations":[null],` + rest + `}`: "has no id",
		`{"schema":1,"observations":[],` + rest + `} {}`:  "line 1",
		`{"schema":1,"observations":[],` + rest:           "line 1",
		`{"schema":1,"x":` + strings.Repeat("[", 200_000): "past the nesting limit",
		`{"schema":1,"observations":"x",` + rest + `}`:    `"observations" cannot be a JSON string`,
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestFolderAfterStoredRun(t *testing.T) {
	files := &lang.Files{Dir: t.TempDir()}
	stored, _ := filepath.Abs("testdata/stored")
	previous, err := Read(files, stored)
	if err != nil {
		t.Fatal(err)
	}
	dir := files.Abs("runs/2")
	r, err := Start(dir, PlanSuite, "run", previous)
	if err != nil {
		t.Fatal(err)
	}
	if got := value.JSON(r.PreviousFigures("contract.notes").Get("queries")); got != `{"milk":0.5}` {
		t.Errorf("previous figures: got %s", got)
	}
	r.File("raw/<secret>.txt", "hush")
	r.File("raw/|secret|.txt", "again")
	r.addResults(&report.Run{Results: []*report.Result{{
		ID: "contract.notes", Status: report.Passed,
		Details: &report.Details{Figures: value.ObjectOf(value.M("median", value.String("9ms")))},
		Children: []*report.Result{
			{ID: "contract.notes.add", Leaf: true},
			{ID: "contract.notes.help", Leaf: true, Status: report.Failed, Failures: []report.Failure{{Message: "said `hush`\n# <b>"}}},
		},
	}}})
	if _, err := r.Finish(strings.NewReplacer("hush", "<secret>").Replace); err != nil {
		t.Fatal(err)
	}

	var names []string
	filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		if info, _ := entry.Info(); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 || strings.Contains(string(content), "hush") {
			t.Errorf("%s has mode %v and holds %q", path, info.Mode(), content)
		}
		if want := "- **came back** `contract.notes.help` `` said `<secret>` # <b> ``\n"; entry.Name() == "REPORT.md" && !strings.HasSuffix(string(content), want) {
			t.Errorf("got the report %s", content)
		}
		names = append(names, entry.Name())
		return nil
	})
	if diff := cmp.Diff([]string{"2", ".run.lock", "REPORT.md", "SCOPE.md", "raw", "_secret_.txt", "_secret_.txt~2", "run.json"}, names); diff != "" {
		t.Error(diff)
	}
	now, err := Read(files, dir)
	if err != nil {
		t.Fatal(err)
	}
	c, err := Compare(PlanSuite, previous, now)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(summary(c), idsOf(c.Unchecked), c.Figures)
	if want := "new [] fixed [] back [contract.notes.help] same [][contract.notes.add] [{contract.notes median 12ms 9ms}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := Start(dir, PlanSuite, "run", nil); err == nil || !strings.Contains(err.Error(), "written once") {
		t.Errorf("a second Start: got %v", err)
	}
	if _, err := Extend(dir, PlanSuite, "run", now); err == nil || !strings.Contains(err.Error(), "recorded once") {
		t.Errorf("the same stage again: got %v", err)
	}
}

func TestUnwrittenFolderIsIncomplete(t *testing.T) {
	files := &lang.Files{Dir: t.TempDir()}
	r, err := Start(files.Abs("run"), "s", "stage", nil)
	if err != nil {
		t.Fatal(err)
	}
	os.Mkdir(files.Abs("run/REPORT.md"), 0o700) // the last write but one then fails
	if _, err := r.Finish(strings.Clone); err == nil {
		t.Fatal("Finish wrote a report over a folder")
	}
	if left, err := Read(files, "run"); err != nil || !strings.Contains(fmt.Sprint(left.Usable("s")), "it has not finished") {
		t.Errorf("got %+v, %v", left, err)
	}
}

func TestShortSecretLeavesTheFormatAlone(t *testing.T) {
	r := Record{Schema: 1, Suite: "agent", Observations: []*Observation{{ID: "one", Severity: "medium"}}, Known: []string{}, ExitCodes: map[string]int{"one": 1}}
	got := value.JSON(Masked(r, strings.NewReplacer("e", "*").Replace))
	if want := `{"schema":1,"suite":"agent","observations":[{"id":"on*","severity":"medium"}],"known":[],"complete":false,"exitCodes":{"on*":1}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	stored, _ := os.ReadFile("testdata/stored/run.json")
	f.Add(string(stored))
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := parse(text); err == nil {
			if c := Difference(r, r); len(c.New)+len(c.Fixed)+len(c.CameBack) > 0 {
				t.Fatalf("a run differs from itself: %s", summary(c))
			}
		}
	})
}

func TestGraverThanWhenAccepted(t *testing.T) {
	rated := func(s Severity) *Record { return record(nil, &Observation{ID: "flaw", Severity: s}) }
	for _, tc := range []struct {
		before, after Severity
		want          int
	}{{"low", "critical", 1}, {"high", "low", 0}, {"high", "high", 0}, {"", "high", 0}} {
		if got := Unreviewed(rated(tc.before), rated(tc.after)); len(got.New) != tc.want {
			t.Errorf("from %q to %q: got %s", tc.before, tc.after, summary(got))
		}
	}
}
