package report

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"cliplan/lang"
	"cliplan/lang/seq"
)

// These tests hold reports against other people's programs and schemas.

func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not installed", name)
	}
	return path
}

var npmRoot = sync.OnceValue(func() string {
	out, _ := exec.Command("npm", "root", "--global").Output()
	return strings.TrimSpace(string(out))
})

func npmPackage(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(npmRoot(), name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs `npm install --global %s`", name)
	}
	return path
}

func variedRuns() []*Run {
	return []*Run{sampleRun(), saturatedRun(hostile), runOf(), runOf(Passed), runOf(Failed)}
}

func TestJUnitFitsJenkinsSchema(t *testing.T) {
	schema := filepath.Join(npmPackage(t, "mocha-junit-reporter"), "test/resources/jenkins-junit.xsd")
	check := func(text string) (string, error) {
		cmd := exec.Command(program(t, "xmllint"), "--noout", "--nonet", "--schema", schema, "-")
		cmd.Stdin = strings.NewReader(text)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	for i, r := range variedRuns() {
		if out, err := check(written(t, "junit", r)); err != nil {
			t.Errorf("run %d: %s", i, out)
		}
	}
	if _, err := check("<testsuites><nonsense/></testsuites>"); err == nil {
		t.Error("the schema takes anything")
	}
}

func TestSARIFFitsItsSchema(t *testing.T) {
	text := readFile(t, filepath.Join(npmPackage(t, "@microsoft/jest-sarif"), "lib/schemas/sarif-2.1.0-rtm.5.json"))
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		t.Fatal(err)
	}
	schema.Schema = "http://json-schema.org/draft-07/schema#" // it uses nothing of draft 4 that changed
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	check := func(text string) error {
		var log any
		if err := json.Unmarshal([]byte(text), &log); err != nil {
			return err
		}
		return resolved.Validate(log)
	}
	diags, files := sampleDiagnostics()
	logs := seq.Map(variedRuns(), func(r *Run) string { return written(t, "sarif", r) })
	for i, log := range append(logs, diagnosed(t, "sarif", diags, files, nil), diagnosed(t, "sarif", nil, nil, nil)) {
		if err := check(log); err != nil {
			t.Errorf("log %d: %v", i, err)
		}
	}
	if check(strings.Replace(logs[0], `"level":"error"`, `"level":"bad"`, 1)) == nil {
		t.Error("the schema takes anything")
	}
}

// With -artifacts, the pages and their screenshots are kept.
func TestPageInABrowser(t *testing.T) {
	cmd := exec.Command(program(t, "node"), "testdata/browser.cjs", npmPackage(t, "playwright-core"), program(t, "chromium"), t.ArtifactDir())
	for name, r := range map[string]*Run{"sample": sampleRun(), "hostile": saturatedRun(hostile), "large": largeRun(1045), "empty": runOf()} {
		if err := lang.WriteFile(filepath.Join(t.ArtifactDir(), name+".html"), []byte(written(t, "html", r))); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
