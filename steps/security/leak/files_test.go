package leak

import (
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"cliplan/lang/limit"
)

// plant writes files; content that starts with "-> " makes a symlink.
func plant(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o777)
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			if err := os.Symlink(target, path); err != nil {
				t.Skip("cannot make symlinks:", err)
			}
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func outcome(t *testing.T, tree Tree) (lines []string) {
	r, err := standard(t).Files(t.Context(), tree)
	if err != nil {
		return []string{"error: " + err.Error()}
	}
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Rule))
	}
	for _, problem := range r.Problems {
		lines = append(lines, problem.Error())
	}
	return append(lines, strings.Join(r.Paths, " "))
}

func TestFiles(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Њ\r\n" + canary + "\r\n+15550100199\r\n")
	named := "named/" + canary + ".txt"
	hidden := "[sensitive-path-" + digest(named)[:12] + "]"
	var packed strings.Builder
	packer := gzip.NewWriter(&packed)
	fmt.Fprint(packer, strings.Repeat("ok\n", 99), canary)
	packer.Close()
	root := plant(t, map[string]string{
		"RE\u0301SUME\u0301.TXT": canary, "old.gz": packed.String(), "cut.gz": packed.String()[:packed.Len()-6],
		"logs/a.log": "ok\n" + canary, "logs/deep/b.json": "{}", "[id].txt": "ok", named: "ok",
		"wide.txt": wide, "mixed.txt": "\xff\xfea\x00" + canary, "blob.bin": "\x00" + canary,
		"links/file": "-> ../wide.txt", "links/dir": "-> ../logs", "links/c.json": "{}",
	})
	if err := os.Mkdir(filepath.Join(root, "empty"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		name string
		tree Tree
		want []string
	}{
		{"folder, twice", Tree{Paths: []string{"logs/deep", "./logs/"}}, []string{"logs/a.log:2 canary-1", "logs logs/a.log logs/deep logs/deep/b.json"}},
		{"glob", Tree{Paths: []string{"l*s/**/*.json"}, Exclude: []string{"links/dir"}}, []string{"links/c.json logs/deep/b.json"}},
		{"name like a glob", Tree{Paths: []string{"[id].txt"}}, []string{"[id].txt"}},
		{"secret in a name", Tree{Paths: []string{"named"}}, []string{hidden + ":0 canary-1", hidden + " named"}},
		{"UTF-16", Tree{Paths: []string{"wide.txt"}}, []string{"wide.txt:2 canary-1", "wide.txt:3 phone", "wide.txt"}},
		{"appended to UTF-16", Tree{Paths: []string{"mixed.txt"}}, []string{"mixed.txt:1 canary-1", "mixed.txt"}},
		{"binary", Tree{Paths: []string{"*.bin"}}, []string{`blob.bin is a binary file (it holds a NUL byte); exclude it, or set binary to "scan"`, "blob.bin"}},
		{"binary, opted in", Tree{Paths: []string{"*.bin"}, Binary: true}, []string{"blob.bin:1 canary-1", "blob.bin"}},
		{"name as macOS spells it", Tree{Paths: []string{"r\u00e9sum*.txt"}}, []string{"RE\u0301SUME\u0301.TXT:1 canary-1", "RE\u0301SUME\u0301.TXT"}},
		{"gzip", Tree{Paths: []string{"*.gz"}, Binary: true}, []string{"cut.gz:100 canary-1", "old.gz:100 canary-1", "cut.gz old.gz"}},
		{"missing", Tree{Paths: []string{"nope", "*.nope", "nope/*", "../x"}}, []string{"nope does not exist", "*.nope matches nothing", "nope/* matches nothing", "../x is not under the root", ""}},
		{"symlinks", Tree{Paths: []string{"links/file", "links/dir/a.log"}}, []string{"links/file " + isLink, "links/dir " + isLink, "links/file"}},
		{"symlink in a glob's way", Tree{Paths: []string{"**/*.json"}}, []string{"links/dir " + isLink, "links/c.json logs/deep/b.json"}},
		{"no files", Tree{Paths: []string{"empty"}}, []string{"error: there is nothing to scan: the paths hold no file"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.tree.Root = root
			if diff := cmp.Diff(tc.want, outcome(t, tc.tree)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOwnPatterns(t *testing.T) {
	root := plant(t, map[string]string{"f": "\ufeffid=1\r\nx id=2\r\nCUST-7\r\ncust_7\r\n", "g": "cu\u017ft-7"})
	r, err := scanner(t, Policy{Patterns: []Pattern{{"id", `^id=\d$`}, {"customer", `(?i)cust-\d`}}}).Files(t.Context(), Tree{Root: root, Paths: []string{"."}})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]Finding{{"f", Hit{Rule: "id", Line: 1}}, {"f", Hit{Rule: "customer", Line: 3}}, {"g", Hit{Rule: "customer", Line: 1}}}, r.Findings); diff != "" {
		t.Error(diff)
	}
}

func TestUnreadableFile(t *testing.T) {
	root := plant(t, map[string]string{"locked": "x"})
	os.Chmod(filepath.Join(root, "locked"), 0)
	if _, err := os.ReadFile(filepath.Join(root, "locked")); err == nil {
		t.Skip("this user can read any file")
	}
	if got := outcome(t, Tree{Root: root, Paths: []string{"."}})[0]; got != "locked cannot be read: permission denied" {
		t.Error(got)
	}
}

func TestLimits(t *testing.T) {
	root := plant(t, map[string]string{"a": canary, "b": canary + "\n" + canary})
	for _, l := range []*limit.Limit{limit.LeakPaths, limit.LeakBytes, limit.LeakFindings} {
		usual := l.Max
		l.Max = 2
		got := outcome(t, Tree{Root: root, Paths: []string{"."}})[0]
		if l.Max = usual; !strings.Contains(got, "is past the "+l.Name+" limit") {
			t.Errorf("%s: got %q", l.Name, got)
		}
	}
}

func TestMatchAcrossPieces(t *testing.T) {
	const escaped = `\u0063anary%2D7f3a9c1e Bearer abcdefghijkl`
	for back := -2; back <= len(escaped); back += 3 {
		lines := (pieceSize - back) / 2
		text := strings.Repeat("x\n", lines) + strings.Repeat(" ", (pieceSize-back)%2) + escaped + strings.Repeat("\n", pieceSize) + canary
		got := outcome(t, Tree{Root: plant(t, map[string]string{"f": text}), Paths: []string{"f"}})
		want := []string{fmt.Sprintf("f:%d bearer", lines+1), fmt.Sprintf("f:%d canary-1", lines+1), fmt.Sprintf("f:%d canary-1", lines+1+pieceSize), "f"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%d bytes before the cut: %s", back, diff)
		}
	}
}

func BenchmarkText(b *testing.B) {
	var log strings.Builder
	for i := 0; log.Len() < pieceSize; i++ {
		fmt.Fprintf(&log, `{"time":"2026-01-02T10:%02d:07+01:00","level":"info","id":"%.16s","msg":"worker finished the request","tokens":%d`, i%60, digest(fmt.Sprint(i)), i)
		log.WriteString([]string{`,"path":"/a%20b?q=%22x%22"`, `,"body":"{\"ok\":true}"`, "\x1b[32m ok\x1b[0m", "", "", ""}[i%6] + "}\n")
	}
	s, text := scanner(b, Policy{Rules: RuleNames(), Canaries: []string{canary}}), []byte(log.String())
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s.hits("", text, 0, len(text))
	}
}
