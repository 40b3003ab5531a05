package match

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cliplan/lang/value"
)

// shelf holds one snapshot.
type shelf struct {
	text     *string
	updating bool
}

func (s *shelf) Load(Snapshot) (string, string, error) {
	if s.text == nil {
		return "", "s.txt", fs.ErrNotExist
	}
	return *s.text, "s.txt", nil
}

func (s *shelf) Update(_ Snapshot, text string) bool {
	if s.updating {
		s.text = &text
	}
	return s.updating
}

func TestSnapshotsPassOnceWritten(t *testing.T) {
	for _, row := range []struct{ want, got, stored, other string }{
		{`snapshot()`, `"no newline"`, "no newline", `"no newline\n"`},
		{`snapshot()`, `""`, "", `"\n"`},
		{`snapshot()`, `"a\r\r\nb\r"`, "a\nb\r", `"a\nb"`},
		{`snapshot()`, `"in /case/1/x, hunter2"`, "in $ROOT/x, <secret>", `"in /case/2/x, hunter2"`},
		{`snapshot()`, `["/case/home/x"]`, "[\n  \"$ROOT/../home/x\"\n]\n", `["/home/x"]`},
		{`snapshot("s", {mask = {"[0-9]+ms" = "$TIME"}})`, `"took 12ms"`, "took $TIME", `"took 12s"`},
		{`subset({a = snapshot()})`, `{a = {b = 1.0}}`, "{\n  \"b\": 1.0\n}\n", `{a = {b = 1, c = 2}}`},
		{`snapshot({mask = {"[0-9]+" = "N"}})`, `[12]`, "[\n  N\n]\n", `["12"]`},
		{`as_shape(snapshot())`, `{z = 1, a = ["x"]}`, "{\n  \"a\": [\n    \"string\"\n  ],\n  \"z\": \"number\"\n}\n", `{z = "1", a = ["x"]}`},
	} {
		s := &shelf{}
		env := &Env{Snapshots: s, Root: "/case/1", Mask: strings.NewReplacer("hunter2", "<secret>").Replace}
		want, got := must(t, row.want), must(t, row.got)
		if v := Compare(want, got, env); v.Count != 1 || !strings.Contains(v.text(), "s.txt does not exist") {
			t.Errorf("%s with no file:\n%s", row.got, v.text())
		}
		s.updating = true
		if v := Compare(want, got, env); v.Count != 0 || *s.text != row.stored {
			t.Errorf("%s stored %q, want %q", row.got, *s.text, row.stored)
		}
		s.updating = false
		if v := Compare(want, got, env); v.Count != 0 {
			t.Errorf("%s once written:\n%s", row.got, v.text())
		}
		if v := Compare(want, must(t, row.other), env); v.Count != 1 || v.Diff == "" || !strings.Contains(v.text(), "differs from the snapshot s.txt") {
			t.Errorf("%s against the snapshot of %s:\n%s", row.other, row.got, v.text())
		}
		if Holds(want, got) {
			t.Errorf("%s holds without its file", row.want)
		}
	}
}

func TestJSONSnapshotsIgnoreLayout(t *testing.T) {
	env := &Env{Snapshots: &shelf{text: new("{\"b\": 2,\r\n\"a\": [1]}")}}
	if v := Compare(must(t, `snapshot()`), must(t, `{a = [1], b = 2}`), env); v.Count != 0 {
		t.Error(v.text())
	}
}

func TestSnapshotsIn(t *testing.T) {
	got := SnapshotsIn(must(t, `subset({a = as_json([1, snapshot()]), b = snapshot("x.txt"), c = snapshot(unknown)})`))
	want := []Snapshot{{At: value.Path{value.Key("a"), value.Index(1)}}, {File: filepath.Join("plans", "x.txt"), At: value.Path{value.Key("b")}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
