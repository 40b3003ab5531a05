package scanner

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cliplan/eval/runs"
	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/lang/value"
)

// An Ending is what a scanner left.
type Ending struct {
	Exit           int
	Stdout, Stderr string
}

// Findings are what one tool says of one repository.
type Findings struct {
	Observations []*runs.Observation
	Coverage     []string
	Gaps         []string // what the tool says that it could not read, for a reader
}

// Judge reads a scanner's ending. Its error follows the tool's name in a sentence.
func (t Tool) Judge(target Target, end Ending) (Findings, error) {
	if !slices.Contains(t.Exits, end.Exit) {
		return Findings{}, fmt.Errorf("exited with %d, which is not a result (those are %s)", end.Exit, strings.Trim(fmt.Sprint(t.Exits), "[]"))
	}
	if t.checkLog != nil {
		if err := t.checkLog(end.Stderr); err != nil {
			return Findings{}, err
		}
	}
	r, err := t.reading(target, end)
	if err != nil {
		return Findings{}, err
	}
	if t.alarms && end.Exit != 0 && len(r.Observations)+r.ignored == 0 {
		return Findings{}, fmt.Errorf("exited with %d but lists no finding", end.Exit)
	}
	return r.Findings, nil
}

// Relative takes the export's temporary path out of a scanner's output.
func (t Target) Relative(output string) string {
	slashed := filepath.ToSlash(t.Dir)
	quoted := strings.Trim(value.JSON(value.String(t.Dir+string(filepath.Separator))), `"`)
	return strings.NewReplacer("file://"+slashed+"/", "", slashed+"/", "", quoted, "", slashed, ".").Replace(output)
}

// A reading is one tool's output on its way to being Findings.
type reading struct {
	Findings
	target  Target
	tool    string
	exit    int
	text    string
	ignored int // findings that the repository has switched off
	seen    map[string]int
	sources map[string]*lang.Source
}

var errScannedNothing = errors.New("scanned nothing")

func (t Tool) reading(target Target, end Ending) (*reading, error) {
	r := &reading{target: target, tool: t.Name, exit: end.Exit, text: lang.Text(end.Stdout), seen: map[string]int{}, sources: map[string]*lang.Source{}}
	r.cover()
	if strings.TrimSpace(r.text) == "" {
		return nil, errors.New("printed nothing")
	}
	switch err := t.read(r); {
	case errors.Is(err, errScannedNothing):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("printed something unexpected: %w", err)
	}
	return r, nil
}

func (r *reading) key(parts ...string) string {
	return runs.Key(append([]string{r.target.Name, r.tool}, parts...)...)
}

func (r *reading) cover(parts ...string) { r.Coverage = append(r.Coverage, r.key(parts...)) }

// add keeps an observation under the id that parts make, none of which may be missing.
func (r *reading) add(o runs.Observation, parts ...string) error {
	if slices.Contains(parts, "") {
		return fmt.Errorf("finding %d lacks part of its identity: %s", len(r.Observations)+1, runs.Key(parts...))
	}
	o.ID, o.Repo, o.Tool, o.File = r.key(parts...), r.target.Name, r.tool, cleanPath(o.File)
	o.Message = phrase.OneLine(o.Message)
	r.Observations = append(r.Observations, &o)
	return nil
}

// addByContent keeps an observation whose id holds no line number, so that it
// is the same after a move. Without the source, the message stands in for it.
func (r *reading) addByContent(o runs.Observation) error {
	o.File = cleanPath(o.File)
	content := r.line(o.File, o.Line)
	if content == "" {
		content = o.Message
	}
	o.Fingerprint = r.fingerprint(o.Rule, o.File, content)
	if o.File == "" {
		return r.add(o, o.Rule, o.Fingerprint)
	}
	return r.add(o, o.Rule, o.File, o.Fingerprint)
}

func cleanPath(file string) string {
	if file == "" {
		return ""
	}
	return path.Clean(filepath.ToSlash(file))
}

// fingerprint digests what a finding is about, however it is indented. Findings
// about equal content are told apart by their order.
func (r *reading) fingerprint(rule, file, content string) string {
	key := r.key(rule, cleanPath(file), phrase.OneLine(content))
	r.seen[key]++
	digest := sha256.Sum256([]byte(key + strconv.Itoa(r.seen[key])))
	return fmt.Sprintf("%x", digest[:8])
}

// line returns a line of the target's source, or "".
func (r *reading) line(file string, n int) string {
	if r.target.Files == nil || n < 1 {
		return ""
	}
	source := r.sources[file]
	if source == nil {
		content, _ := fs.ReadFile(r.target.Files, cleanPath(file)) // a finding may lie in a file that is gone
		source = &lang.Source{Text: lang.Text(content)}
		r.sources[file] = source
	}
	text, _ := source.Line(n)
	return text
}

// documents decodes JSON values that follow one another.
func documents[T any](text string) ([]T, error) {
	var all []T
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var one T
		err := decoder.Decode(&one)
		if err == io.EOF {
			return all, nil
		}
		if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("a JSON %s at .%s", e.Value, e.Field)
		} else if err != nil {
			return nil, fmt.Errorf("it is not JSON: %w", err)
		}
		all = append(all, one)
	}
}

// document decodes exactly one JSON value, which is not null.
func document[T any](text string) (T, error) {
	all, err := documents[*T](text)
	if err == nil && (len(all) != 1 || all[0] == nil) {
		err = errors.New("it is not one JSON report")
	}
	if err != nil {
		return *new(T), err
	}
	return *all[0], nil
}

func missing(field string) error { return fmt.Errorf("it has no %s", field) }

// severity translates a scanner's word, or a CVSS score, to the common scale.
func severity(word string) runs.Severity {
	if score, err := strconv.ParseFloat(word, 64); err == nil {
		for i, least := range []float64{9, 7, 4, 0.1} {
			if score >= least {
				return runs.Severity(runs.Severities()[4-i])
			}
		}
		return "info"
	}
	switch word = strings.ToLower(word); word {
	case "critical", "high", "medium", "low", "info":
		return runs.Severity(word)
	case "error":
		return "high"
	case "warning", "warn", "moderate", "middle":
		return "medium"
	case "note", "monitor":
		return "low"
	case "informational", "none":
		return "info"
	}
	return ""
}
