package steps

import (
	"path/filepath"
	"testing"
)

func TestMissingScript(t *testing.T) {
	gone := filepath.Join(t.TempDir(), "gone.js")
	for _, row := range []struct {
		command []string
		want    string
	}{
		{[]string{"node", gone}, gone},
		{[]string{"python3.12", "-u", gone}, gone},
		{[]string{"bundler", gone}, ""},
		{[]string{"node", "main.js", gone}, ""},
		{[]string{"sh", "-c", gone}, ""},
		{[]string{"java", "-cp", gone + string(filepath.ListSeparator) + gone, "Main"}, ""},
		{[]string{"node", "--version"}, ""},
	} {
		if got := missingScript(row.command); got != row.want {
			t.Errorf("%q: got %q, want %q", row.command, got, row.want)
		}
	}
}
