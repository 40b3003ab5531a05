package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// texts returns the content of each file under some paths of the repository whose name has one of the endings.
func texts(t *testing.T, endings []string, paths ...string) map[string]string {
	found := map[string]string{}
	for _, path := range paths {
		err := filepath.WalkDir("../../"+path, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !slices.Contains(endings, filepath.Ext(name)) {
				return err
			}
			content, err := os.ReadFile(name)
			found[name] = string(content)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return found
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]*)(#[^)]*)?\)`)
	pages := texts(t, []string{".md"}, "README.md", "CONTRIBUTING.md", "CHANGELOG.md", "docs")
	for name, text := range pages {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target := name
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(name), found[1])
			}
			if _, err := os.Stat(target); err != nil || found[2] != "" && !slices.Contains(anchors(pages[target]), found[2]) {
				t.Errorf("%s links to %s, which is not there", name, found[1]+found[2])
			}
		}
	}
}

// anchors returns the fragment that GitHub gives each heading of a page.
func anchors(page string) (all []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		all = append(all, "#"+strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return all
}

// TestSnippetsComeFromPlansThatRun lets a snippet leave out lines and comments of one file, but not add or move any.
func TestSnippetsComeFromPlansThatRun(t *testing.T) {
	comment := regexp.MustCompile(`(^|\s)# .*`)
	lines := func(text string) (all []string) {
		for line := range strings.Lines(text) {
			if words := strings.Fields(comment.ReplaceAllString(line, "")); len(words) > 0 {
				all = append(all, strings.Join(words, " "))
			}
		}
		return all
	}
	var plans [][]string
	for _, text := range texts(t, []string{".hcl", ".txtar"}, "examples", "plans", "cmd/cliplan/testdata") {
		plans = append(plans, lines(text))
	}
	snippet := regexp.MustCompile("(?s)```hcl\n(.*?)```")
	for name, text := range texts(t, []string{".md"}, "README.md", "docs/guide") {
		for _, found := range snippet.FindAllStringSubmatch(text, -1) {
			wanted, most := lines(found[1]), 0
			for _, plan := range plans {
				held := 0
				for _, line := range plan {
					if held < len(wanted) && line == wanted[held] {
						held++
					}
				}
				most = max(most, held)
			}
			if most < len(wanted) {
				t.Errorf("%s: no example or script has the snippet that starts with `%s`; the nearest lacks `%s`", name, wanted[0], wanted[most])
			}
		}
	}
}
