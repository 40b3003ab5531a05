package sfntest

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cliplan/lang"
	"cliplan/lang/value"
)

// stamp is the comment on a suite's step. It changes with whatever the suite
// says through its own file, its mock file or the project file, but not with their layout.
func (s *suite) stamp() string {
	digest := sha256.New()
	for _, n := range []node{s.node, s.mocks, s.config.get("executionContext"), s.entry} {
		if n.there() {
			digest.Write(append(value.AppendJSON(make([]byte, 0, len(n.source.Text)), n.Value), '\n'))
		}
	}
	return fmt.Sprintf("%s, %x.", stampOpening(s.node.source.Path), digest.Sum(nil)[:6])
}

func stampOpening(path string) string { return "Takes the place of " + filepath.Base(path) }

const stampMeaning = "\nA bare `cliplan run` leaves that suite out, until it or its mock file changes."

// Project returns the paths that sfn-test would run in a folder: the project file,
// or else the suites in their usual folder. It leaves out a suite that was imported,
// as it is now, into a plan; plans gives the text of them all.
func Project(files *lang.Files, plans func() string) []string {
	p := (&translation{files: files}).project(files.Dir)
	suites := p.suites()
	all := suites
	if config := filepath.Join(p.dir, ConfigName); p.exists(config) {
		all = []string{config}
	}
	if len(suites) == 0 || p.diags.HasErrors() {
		return all
	}
	text := plans()
	left := slices.DeleteFunc(slices.Clone(suites), func(path string) bool {
		if !strings.Contains(text, stampOpening(path)) {
			return false
		}
		s := p.suite(&lang.Block{}, p.read(path, lang.Place{}))
		return s != nil && strings.Contains(text, s.stamp())
	})
	if len(left) == len(suites) {
		return all
	}
	return left
}
