package scanner

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"cliplan/eval/runs"
	"cliplan/lang/value"
)

func checkZizmorLog(log string) error {
	return refuseLog(log, "failed to parse input", "failed to validate input")
}

type zizmorLocation struct {
	Symbolic struct {
		Key, Route       json.RawMessage
		Annotation, Kind string
		Part             json.RawMessage `json:"feature_kind"`
	}
	Concrete struct {
		Feature  string
		Location struct {
			Start *struct{ Row int } `json:"start_point"`
		}
	}
}

// readZizmor gives an id to each location of a finding, and marks all but the
// primary one as part of it.
func readZizmor(r *reading) error {
	report, err := document[[]struct {
		Ident, Desc    string
		Ignored        bool
		Determinations struct{ Severity string }
		Locations      []zizmorLocation
	}](r.text)
	if err != nil {
		return err
	}
	var parts []*runs.Observation
	for _, f := range report {
		if f.Ignored {
			r.ignored++
			continue
		}
		if len(f.Locations) == 0 {
			return missing("locations in a finding")
		}
		primary := max(0, slices.IndexFunc(f.Locations, func(l zizmorLocation) bool { return l.Symbolic.Kind == "Primary" }))
		f.Locations[0], f.Locations[primary] = f.Locations[primary], f.Locations[0]
		first := len(r.Observations)
		for i, l := range f.Locations {
			o := runs.Observation{Severity: severity(f.Determinations.Severity), Message: f.Desc, Rule: f.Ident, File: l.file()}
			if l.Symbolic.Annotation != "" {
				o.Message += ": " + l.Symbolic.Annotation
			}
			if start := l.Concrete.Location.Start; start != nil {
				o.Line = start.Row + 1
			}
			// A route holds the index of a step, so it changes when one is inserted above.
			if content := f.Locations[0].content(); content != "" {
				o.Fingerprint = r.fingerprint(f.Ident, o.File, l.Symbolic.Annotation+" "+content)
			}
			if i > 0 {
				o.PartOf = r.Observations[first].ID
			}
			if err := r.add(o, f.Ident, compact(l.Symbolic.Key), compact(l.Symbolic.Route)); err != nil {
				return err
			}
		}
		parts = append(parts, r.Observations[first+1:]...)
		r.Observations = r.Observations[:first+1]
	}
	// The first observation with an id stands for it, so no finding may hide behind another's part.
	r.Observations = append(r.Observations, parts...)
	return nil
}

// content returns the flawed text. A feature may be a whole script or job, most of which is not.
func (l zizmorLocation) content() string {
	var part struct {
		Subfeature struct{ Fragment json.RawMessage }
	}
	json.Unmarshal(l.Symbolic.Part, &part) // the other kinds are bare names
	first, _, _ := strings.Cut(strings.TrimLeft(l.Concrete.Feature, "|>+- \r\n"), "\n")
	return cmp.Or(compact(part.Subfeature.Fragment), first)
}

func (l zizmorLocation) file() string {
	var key struct {
		Local struct {
			Given    string `json:"given_path"`
			Verbatim string `json:"verbatim_path"`
		}
	}
	json.Unmarshal(l.Symbolic.Key, &key) // a key of another form still makes an id
	return cmp.Or(key.Local.Given, key.Local.Verbatim)
}

// compact respells JSON as JavaScript would, or returns "" if it was not there.
func compact(text json.RawMessage) string {
	v, err := value.ParseJSON(string(text))
	if err != nil {
		return ""
	}
	return value.JSON(v)
}

func readActionlint(r *reading) error {
	report, err := document[[]struct {
		Message, Filepath, Kind string
		Line                    int
	}](r.text)
	if err != nil {
		return err
	}
	for _, f := range report {
		if err := r.addByContent(runs.Observation{Severity: "medium", Message: f.Message, Rule: f.Kind, File: f.Filepath, Line: f.Line}); err != nil {
			return err
		}
	}
	return nil
}
