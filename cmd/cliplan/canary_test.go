package main

import (
	"encoding/base64"
	"encoding/hex"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"cliplan/eval/report"
	"cliplan/lang/value"
)

var canaryRounds = flag.Int("canaries", 1, "how many random canaries to try in each encoding")

// leakyPlan has every kind that handles other programs' text print a canary, and fail.
const leakyPlan = `
locals { canary = file("canary") }
cli "sh" { command = ["sh", "-c"] }

contract "prints" {
  cli      = cli.sh
  canaries = [local.canary]
  case "both" {
    args = ["cat \"$0\"; cat \"$0\" >&2", abspath("repo/leak.txt")]
    expect { stdout = "nothing" }
  }
}
no_leak "files" {
  root     = "repo"
  exclude  = [".git"]
  binary   = "scan"
  canaries = [local.canary]
}
scan "finds" {
  checkouts = ["repo"]
  baseline  = "out/baseline.json"
  analyzer "quotes" {
    command = ["cat", "./finding.json"]
    mapping = "."
  }
}
scan "crashes" {
  checkouts = ["repo"]
  analyzer "crashes" { command = ["sh", "-c", "cat leak.txt; cat leak.txt >&2; exit 7"] }
}
agent "repeats" {
  host = ["sh", "-c", "cat \"$0\"; cat \"$1\" >&2", abspath("transcript.jsonl"), abspath("repo/leak.txt")]
  canary {
    prompt   = "Write"
    expected = "said"
  }
  case "shown" {
    prompt = "Read"
    expect {
      answer = "nothing"
      writes = []
    }
  }
}
`

func eachRune(text, format string) (spelt string) {
	for _, c := range text {
		spelt += fmt.Sprintf(format, c)
	}
	return spelt
}

// spellings returns a text in each supported encoding.
func spellings(text string) map[string]string {
	all := map[string]string{
		"plain": text, "hex": hex.EncodeToString([]byte(text)), "HEX": fmt.Sprintf("%X", text),
		"percent": eachRune(text, "%%%02X"), "HTML": eachRune(text, "&#%d;"), "JSON": eachRune(text, `\u%04x`),
		"UTF-16LE": eachRune(text, "%c\x00"), "UTF-16BE": eachRune(text, "\x00%c"), "colour": eachRune(text, "%c\x1b[1m"),
	}
	for shift := range 3 {
		padded := []byte("xx"[:shift] + text + "yy")
		all[fmt.Sprint("base64+", shift)] = base64.StdEncoding.EncodeToString(padded)
		all[fmt.Sprint("base64url+", shift)] = base64.RawURLEncoding.EncodeToString(padded)
	}
	return all
}

// randomCanary has marks that formats escape near its start, and a long plain end.
func randomCanary(r *rand.Rand) string {
	const lower = "abcdefghijklmnopqrstuvwxyz"
	some := func(count int, from string) string {
		text := make([]byte, count)
		for i := range text {
			text[i] = from[r.IntN(len(from))]
		}
		return string(text)
	}
	return some(2, lower) + some(r.IntN(4), ` "<&\?>~'`) + some(12+r.IntN(29), lower+strings.ToUpper(lower)+"0123456789")
}

func TestNoCanaryReachesAnyOutput(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs git and sh")
	}
	for i, encoding := range slices.Sorted(maps.Keys(spellings(""))) {
		t.Run(encoding, func(t *testing.T) {
			t.Parallel()
			for round := range *canaryRounds {
				canary := randomCanary(rand.New(rand.NewPCG(uint64(round), uint64(i))))
				checkNoLeak(t, canary, spellings(canary)[encoding])
			}
		})
	}
}

func checkNoLeak(t *testing.T, canary, spelt string) {
	dir, quoted := t.TempDir(), value.JSON(value.String("it said "+spelt+"."))
	files := map[string]string{
		"plan.hcl": leakyPlan, "canary": canary, "repo/leak.txt": "first\n" + spelt + "\n", "repo/" + canary: "",
		"policy.json":      fmt.Sprintf(`{"paths": ["*"], "exclude": [".git"], "binary": "scan", "canaries": [%s]}`, value.JSON(value.String(canary))),
		"finding.json":     fmt.Sprintf(`{"rule": %s, "file": %[1]s, "message": %[1]s}`, quoted),
		"transcript.jsonl": fmt.Sprintf(`{"type": "result", "result": %s, "permission_denials": [{"tool_name": "chat_write", "tool_input": {"command": %[1]s}}]}`, quoted),
	}
	os.Mkdir(filepath.Join(dir, "repo"), 0o700)
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	git := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.invalid commit -qm first")
	git.Dir, git.Env = filepath.Join(dir, "repo"), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}

	args := []string{"run", "plan.hcl", "--live", "--update", "--verbose", "--log-level", "trace", "--out", "out/run"}
	for _, format := range report.Formats {
		args = append(args, "--report", format+"=out/report."+format)
	}
	printed, _ := cliplan(t, dir, args...)
	if !strings.Contains(printed, "1 errored, 3 failed, 1 passed") || !strings.Contains(printed, "leak.txt:2  canary-1") {
		t.Fatalf("the plan did not fail as it is meant to:\n%s", printed)
	}
	short, code := cliplan(t, dir, "security", "no-leak", "repo", "policy.json")
	if code != 1 {
		t.Fatalf("security no-leak: exit code %d\n%s", code, short)
	}
	outputs := map[string]string{"the terminal": printed, "security no-leak": short}
	filepath.WalkDir(filepath.Join(dir, "out"), func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path) // a folder has only its name
		outputs[path] = path + "\n" + string(content)
		return nil
	})
	for _, name := range []string{"run/raw/shown/shown-default.jsonl", "run/raw/repo/quotes.json", "run/raw/repo/crashes.failed.txt", "baseline.json", "report.junit"} {
		if !strings.Contains(outputs[filepath.Join(dir, "out", name)], "secret canary") {
			t.Errorf("%s never met the canary", name)
		}
	}
	// Eight characters from the plain end of the canary, in every spelling, also as reports escape it.
	for encoding, piece := range spellings(canary[len(canary)-12:]) {
		piece = piece[len(piece)/6 : len(piece)*5/6]
		for _, form := range []string{piece, value.Printable(piece), strings.Trim(value.JSON(value.String(piece)), `"`)} {
			for name, output := range outputs {
				if at := strings.Index(output, form); at >= 0 {
					t.Errorf("%s holds the canary %q (%s): %q", name, canary, encoding, output[max(0, at-80):min(len(output), at+80)])
				}
			}
		}
	}
}
