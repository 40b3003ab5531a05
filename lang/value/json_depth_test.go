package value

import (
	"fmt"
	"testing"
)

// A shallow parse must refuse what a full one refuses, in the same words, and
// expanding its parts must give the same values.
func FuzzShallowParse(f *testing.F) {
	for _, seed := range []string{`{"a": {"b": [1, {"c": "\n"}], "d": {}}, "e": [[]]}`, `[{"a" 1}]`, `[[1,]]`, `[{"a": tru}]`, `[["\x"]]`, `[{1: 2}]`, `[[}]`, `[[`, `{"":{"":0,`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		shallow := JSONOptions{RepeatedKeys: true, Depth: 1}
		want, wantErr := JSONOptions{RepeatedKeys: true}.ParseTree(text)
		got, err := shallow.ParseTree(text)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Fatalf("got %v, want %v", err, wantErr)
		} else if err != nil {
			return
		}
		for i, child := range got.Children {
			if len(child.Children) > 0 {
				t.Errorf("part %d was decoded", i)
			}
			if err := shallow.Expand(text, child); err != nil || !Equal(child.Value, want.Children[i].Value) || child.Span != want.Children[i].Span {
				t.Errorf("part %d: got %s at %v, %v", i, JSON(child.Value), child.Span, err)
			}
		}
	})
}

func FuzzElements(f *testing.F) {
	f.Add(` {"a": [1, "\u00e9"], "a": 2} , 3e2,null]`)
	f.Add(`1,]`)
	f.Fuzz(func(t *testing.T, rest string) {
		text, options := "["+rest, JSONOptions{RepeatedKeys: true}
		want, wantErr := options.Parse(text)
		spans, err := JSONElements(text)
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("got the error %v, want %v", err, wantErr)
		}
		got := List{}
		for _, span := range spans {
			v, _ := options.Parse(text[span.Start:span.End])
			got = append(got, v)
		}
		if err == nil && !Equal(got, want) {
			t.Fatalf("got %s, want %s", JSON(got), JSON(want))
		}
	})
}
