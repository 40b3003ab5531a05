package scanner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cliplan/eval/runs"
)

func checkOSVLog(log string) error {
	return refuseLog(log, "could not load db for", "Error during extraction")
}

func readOSV(r *reading) error {
	report, err := document[struct {
		Results []struct {
			Source   struct{ Path string }
			Packages []struct {
				Package         struct{ Name, Version string }
				Vulnerabilities []struct {
					ID, Summary string
					Database    struct{ Severity any } `json:"database_specific"`
				}
				Groups []struct {
					IDs   []string
					Score string `json:"max_severity"`
				}
			}
		}
	}](r.text)
	if err != nil {
		return err
	}
	if report.Results == nil {
		return missing("results")
	}
	for _, result := range report.Results {
		if result.Packages == nil {
			return missing("packages in a result")
		}
		for _, p := range result.Packages {
			for _, v := range p.Vulnerabilities {
				rating, _ := v.Database.Severity.(string) // each database has its own idea of this field
				for _, group := range p.Groups {
					if slices.Contains(group.IDs, v.ID) {
						rating = cmp.Or(group.Score, rating)
					}
				}
				message := fmt.Sprintf("%s %s: %s", p.Package.Name, p.Package.Version, cmp.Or(v.Summary, v.ID))
				o := runs.Observation{Severity: severity(rating), Message: message, Rule: v.ID, File: result.Source.Path}
				if err := r.add(o, p.Package.Name, v.ID); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

type socketAlert struct {
	Type, Policy string
	Manifest     []string
}

// socketAlerts is one alert or a list of them.
type socketAlerts []socketAlert

func (a *socketAlerts) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = slices.Concat([]byte("["), text, []byte("]"))
	}
	return json.Unmarshal(text, (*[]socketAlert)(a))
}

func readSocket(r *reading) error {
	report, err := document[struct {
		OK   bool
		Data struct {
			Healthy bool
			Alerts  map[string]map[string]map[string]socketAlerts
		}
	}](r.text)
	switch {
	case err != nil:
		return err
	case !report.OK:
		return errors.New(`it does not say "ok": true`)
	case report.Data.Alerts == nil:
		return missing("data.alerts")
	case len(report.Data.Alerts) == 0 && !report.Data.Healthy:
		return errors.New(`it has no alerts, yet does not say "healthy": true`)
	case r.exit != 0 && report.Data.Healthy: // 1 is for an alert that the organisation's policy forbids
		return fmt.Errorf(`it says "healthy": true, yet exited with %d`, r.exit)
	}
	r.cover("all-ecosystems-v1")
	for _, ecosystem := range slices.Sorted(maps.Keys(report.Data.Alerts)) {
		for name, versions := range report.Data.Alerts[ecosystem] {
			for version, alerts := range versions {
				if err := alerts.addTo(r, ecosystem, name, version); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (alerts socketAlerts) addTo(r *reading, ecosystem, name, version string) error {
	for _, alert := range alerts {
		parts := []string{ecosystem, name, version, alert.Type}
		if ecosystem == "npm" {
			parts = parts[1:]
		}
		o := runs.Observation{Severity: severity(alert.Policy), Message: fmt.Sprintf("%s %s %s: %s", ecosystem, name, version, alert.Type), Rule: alert.Type}
		if len(alert.Manifest) > 0 {
			o.File, o.AlsoIn = alert.Manifest[0], alert.Manifest[1:]
		}
		if err := r.add(o, parts...); err != nil {
			return err
		}
	}
	return nil
}

type govulncheckFrame struct {
	Module, Version, Package, Function string
	Position                           struct {
		Filename string
		Line     int
	}
}

// readGovulncheck makes one observation of an advisory's several findings. The
// advisories have no severity, so it says how near the code comes to the flaw.
func readGovulncheck(r *reading) error {
	messages, err := documents[struct {
		Config  *struct{}
		SBOM    *struct{ Roots []string }
		OSV     struct{ ID, Summary string }
		Finding *struct {
			OSV   string
			Trace []govulncheckFrame
		}
	}](r.text)
	if err != nil {
		return err
	}
	if messages[0].Config == nil {
		return missing("config")
	}
	summaries, nearest, scanned := map[string]string{}, map[[2]string][]govulncheckFrame{}, false
	for _, m := range messages {
		summaries[m.OSV.ID] = m.OSV.Summary
		scanned = scanned || m.SBOM != nil && len(m.SBOM.Roots) > 0 || m.Finding != nil
		if f := m.Finding; f != nil && len(f.Trace) == 0 {
			return missing("trace in a finding")
		} else if f != nil {
			if key := [2]string{f.Trace[0].Module, f.OSV}; nearest[key] == nil || reach(f.Trace) > reach(nearest[key]) {
				nearest[key] = f.Trace
			}
		}
	}
	if !scanned {
		return fmt.Errorf("%w: it names no package", errScannedNothing)
	}
	r.Gaps = innerModules(r.target.Files)
	for key, trace := range nearest {
		level := [...]struct {
			severity runs.Severity
			word     string
		}{{"low", "required"}, {"medium", "imported"}, {"high", "called"}}[reach(trace)]
		caller := trace[len(trace)-1].Position
		o := runs.Observation{
			Severity: level.severity, Rule: key[1], File: cmp.Or(caller.Filename, "go.mod"), Line: caller.Line,
			Message: fmt.Sprintf("%s %s, %s: %s", key[0], trace[0].Version, level.word, summaries[key[1]]),
		}
		// The level is part of the id, so that calling a flaw that was accepted as unused is news.
		if err := r.add(o, key[0], key[1], level.word); err != nil {
			return err
		}
	}
	return nil
}

// innerModules lists the modules that ./... stops at.
func innerModules(files fs.FS) (gaps []string) {
	found, _ := doublestar.Glob(files, "*/**/go.mod", doublestar.WithNoFollow()) // the pattern is sound
	for _, name := range found {
		if dir := "/" + path.Dir(name) + "/"; !strings.Contains(dir, "/testdata/") && !strings.Contains(dir, "/vendor/") {
			gaps = append(gaps, path.Dir(name)+" (a module of its own)")
		}
	}
	return gaps
}

func reach(trace []govulncheckFrame) int {
	switch {
	case trace[0].Function != "":
		return 2
	case trace[0].Package != "":
		return 1
	}
	return 0
}
