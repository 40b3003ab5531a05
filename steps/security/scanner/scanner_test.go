package scanner

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"cliplan/eval/runs"
	"cliplan/lang/property"
	"cliplan/lang/value"
)

// The samples are made up, in the shapes that the tools print or document.
var samples = map[string]Ending{
	"osv": {Exit: 1, Stdout: `{"results":[
		{"source":{"path":"package-lock.json"},"packages":[{"package":{"name":"demo-lib","version":"1.0.0"},"vulnerabilities":[{"id":"DEMO-1","summary":"A flaw"},{"id":"DEMO-2","database_specific":{"severity":"MODERATE"}}],"groups":[{"ids":["DEMO-1"],"max_severity":"9.8"}]}]},
		{"source":{"path":"web/package-lock.json"},"packages":[{"package":{"name":"demo-lib","version":"1.1.0"},"vulnerabilities":[{"id":"DEMO-1"}]}]}]}`},
	"semgrep": {Stdout: `{"results":[{"check_id":"js.eval","path":"a.js","start":{"line":2,"col":1},"extra":{"message":"Avoid\n eval","severity":"ERROR","lines":"requires login"}}],
		"errors":[{"type":["PartialParsing",[{"path":"b.ts","start":{"line":1,"col":2},"end":{"line":3,"col":4}}]]}],"coverageGaps":[{"rule":"r","path":"c.js"}],"paths":{"scanned":["a.js"]}}`},
	"zizmor": {Exit: 14, Stdout: `[{"ident":"off","ignored":true,"locations":[]},{"ident":"template-injection","desc":"injection","determinations":{"severity":"High"},"locations":[
		{"symbolic":{"key":{"Local":{"prefix":null, "given_path":"ci.yml"}},"route":{"route":[{"Index":0}]},"kind":"Hidden"}},
		{"symbolic":{"key":{"Local":{"prefix":null, "given_path":"ci.yml"}},"route":{"route":[{"Key":"run"}]},"annotation":"here","kind":"Primary"},"concrete":{"feature":"echo","location":{"start_point":{"row":6}}}}]}]`},
	"codeql": {Stdout: `[[{"number":4,"rule":{"id":"js/xss","severity":"warning","security_severity_level":"high"},"most_recent_instance":{"message":{"text":"XSS"},"location":{"path":"a.js","start_line":2}}}],[]]
		{"number":5,"rule":{"id":"js/unused","severity":"note"}}`},
	"socket":           {Exit: 1, Stdout: `{"ok":true,"data":{"healthy":false,"alerts":{"npm":{"a":{"1.0.0":{"type":"installScripts","policy":"warn","manifest":["package.json"]}}},"pypi":{"b":{"2":[{"type":"malware","policy":"error"}]}}}}}`},
	"gitleaks":         {Exit: 1, Stderr: "INF scanned ~267 bytes", Stdout: `[{"RuleID":"pat","Description":"A token","File":"a.js","StartLine":2,"Commit":""}]`},
	"gitleaks_history": {Exit: 1, Stderr: "INF 10 commits scanned.", Stdout: `[{"RuleID":"pat","Description":"A token","File":"old.js","StartLine":2,"Commit":"abc"}]`},
	"govulncheck": {Stdout: `{"config":{}} {"SBOM":{"roots":["app"]}} {"osv":{"id":"GO-1","summary":"A flaw"}}
		{"finding":{"osv":"GO-1","trace":[{"module":"lib","version":"v1.0.0"}]}}
		{"finding":{"osv":"GO-1","trace":[{"module":"lib","version":"v1.0.0","package":"lib","function":"F"},{"module":"app","position":{"filename":"main.go","line":3}}]}}
		{"finding":{"osv":"GO-1","trace":[{"module":"lib","version":"v1.0.0","package":"lib"}]}}`},
	"actionlint": {Exit: 1, Stdout: `[{"message":"untrusted","filepath":"a.js","line":2,"kind":"expression"}]`},
	"sarif": {Exit: 1, Stdout: `{"runs":[{"tool":{"driver":{"rules":[{"id":"R1","properties":{"security-severity":"7.5"}}]},
		"extensions":[{"rules":[{"id":"R6","shortDescription":{"text":"From a pack"},"defaultConfiguration":{"level":"note"}}]}]},"results":[
		{"ruleIndex":0,"message":{"text":"Bad"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"./my%20file.js"},"region":{"startLine":1}}}]},
		{"ruleId":"R2","message":{"text":"Anywhere"}},{"ruleId":"R3","suppressions":[{"kind":"inSource"}]},{"ruleId":"R4","kind":"pass"},{"ruleId":"R5","baselineState":"absent"},{"ruleId":"R6"}]}]}`},
	"mapped": {Stdout: `[{"rule":"licence","id":"left-pad","severity":"warn","line":"7","file":"go.mod"}] {"rule":"unused","message":null}`},
}

func tool(name string) Tool {
	switch name {
	case "sarif":
		return SARIF(name)
	case "mapped":
		return Mapped(name, func(v value.Value) (value.List, error) { return value.List{v}, nil })
	}
	t, _ := Lookup(name)
	return t
}

func judge(name, source string, end Ending) (*runs.Record, error) {
	found, err := tool(name).Judge(Target{Name: "app", Files: fstest.MapFS{"a.js": {Data: []byte(source)}}}, end)
	r := &runs.Record{Observations: found.Observations, Coverage: found.Coverage}
	r.Settle(nil)
	return r, err
}

func TestObservations(t *testing.T) {
	const key = `"{\"Local\":{\"prefix\":null,\"given_path\":\"ci.yml\"}}"`
	for name, want := range map[string][]string{
		"osv":              {`"demo-lib","DEMO-1" critical app/package-lock.json [web/package-lock.json] demo-lib 1.0.0: A flaw`, `"demo-lib","DEMO-2" medium app/package-lock.json [] demo-lib 1.0.0: DEMO-2`},
		"semgrep":          {`"js.eval","a.js","2" high app/a.js:2 [] Avoid eval`, `covers "partial","b.ts",[1,2],[3,4]`, `covers "rule-gap","r","c.js"`},
		"zizmor":           {`"template-injection",` + key + `,"{\"route\":[{\"Index\":0}]}" high app/ci.yml [] injection (part)`, `"template-injection",` + key + `,"{\"route\":[{\"Key\":\"run\"}]}" high app/ci.yml:7 [] injection: here`},
		"codeql":           {`"4","js/xss" high app/a.js:2 [] XSS`, `"5","js/unused" low app [] `},
		"socket":           {`"a","1.0.0","installScripts" medium app/package.json [] npm a 1.0.0: installScripts`, `"pypi","b","2","malware" high app [] pypi b 2: malware`, `covers "all-ecosystems-v1"`},
		"gitleaks":         {`"pat","a.js","#" high app/a.js:2 [] A token`},
		"gitleaks_history": {`"pat","old.js","abc","2" high app/old.js:2 [] in commit abc: A token`},
		"govulncheck":      {`"lib","GO-1","called" high app/main.go:3 [] lib v1.0.0, called: A flaw`},
		"actionlint":       {`"expression","a.js","#" medium app/a.js:2 [] untrusted`},
		"sarif":            {`"R1","my file.js","#" high app/my file.js:1 [] Bad`, `"R2","#" medium app [] Anywhere`, `"R6","#" low app [] From a pack`},
		"mapped":           {`"licence","left-pad" medium app/go.mod:7 [] `, `"unused","#"  app [] `},
	} {
		r, err := judge(name, "\neval(x)\n", samples[name])
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		rest := func(key string) (string, bool) {
			return strings.CutPrefix(strings.TrimSuffix(key, "]"), `["app","`+name+`",`)
		}
		var got []string
		for _, o := range r.Observations {
			id, _ := rest(strings.Replace(o.ID, `"`+o.Fingerprint+`"`, `"#"`, 1))
			if got = append(got, fmt.Sprintf("%s %s %s %v %s", id, o.Severity, o.Place(), o.AlsoIn, o.Message)); o.PartOf != "" {
				got[len(got)-1] += " (part)"
			}
		}
		for _, key := range r.Coverage {
			if extra, ok := rest(key); ok {
				got = append(got, "covers "+extra)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestTroubleIsNeverClean(t *testing.T) {
	for _, tc := range []struct {
		tool string
		end  Ending
		want string
	}{
		{"osv", Ending{Exit: 127, Stdout: `{"results":[]}`}, "exited with 127, which is not a result"},
		{"osv", Ending{Exit: 1, Stdout: `{"results":[]}`}, "exited with 1 but lists no finding"},
		{"osv", Ending{Stdout: `{"results":[]}`, Stderr: "could not load db for Go ecosystem"}, "left part of its work undone"},
		{"osv", Ending{Stdout: `{"results":[{"packages":[{"vulnerabilities":[{"id":"A"}]}]}]}`}, "lacks part of its identity"},
		{"osv", Ending{Stdout: `{"results":{}}`}, "a JSON object at .Results"},
		{"semgrep", Ending{Stdout: `{"results":[],"errors":[{"type":"Timeout","message":"slow"}]}`}, "reports the error Timeout: slow"},
		{"semgrep", Ending{Stdout: `{"results":[],"errors":[{}]}`}, "reports the error"},
		{"semgrep", Ending{Stdout: `{"results":[],"paths":{"scanned":[]}}`}, "scanned nothing"},
		{"zizmor", Ending{Stdout: `[]`, Stderr: " WARN failed to parse input: x"}, "left part of its work undone"},
		{"codeql", Ending{Stdout: `[{"message":"no analysis found","status":"404"}]`}, "lacks part of its identity"},
		{"socket", Ending{Stdout: `{"ok":true,"data":{"alerts":{}}}`}, `does not say "healthy": true`},
		{"socket", Ending{Stdout: `{"ok":false,"data":{"healthy":true,"alerts":{}}}`}, `does not say "ok": true`},
		{"gitleaks", Ending{Stdout: `[]`, Stderr: "scanned ~0 bytes (0)"}, "scanned nothing"},
		{"gitleaks_history", Ending{Stdout: `[]`, Stderr: "0 commits scanned."}, "scanned nothing"},
		{"gitleaks_history", Ending{Stdout: `[]`, Stderr: "2:51PM ERR [git] fatal: unable to read 0a94\n2:51PM INF 3 commits scanned."}, "left part of its work undone"},
		{"socket", Ending{Exit: 1, Stdout: `{"ok":true,"data":{"healthy":true,"alerts":{"npm":{"a":{"1":{"type":"t"}}}}}}`}, "yet exited with 1"},
		{"govulncheck", Ending{Stdout: `{"config":{}}`}, "scanned nothing"},
		{"sarif", Ending{Stdout: `{"runs":[{"results":null}]}`}, "no results in a run"},
		{"sarif", Ending{Stdout: `{"runs":[{"invocations":[{"executionSuccessful":false}],"results":[]}]}`}, "not successful"},
		{"sarif", Ending{Stdout: `{"runs":[{"invocations":[{"executionSuccessful":true,"toolExecutionNotifications":[{"level":"error","message":{"text":"no rules"}}]}],"results":[]}]}`}, `reports the error "no rules"`},
		{"semgrep", Ending{Stdout: `{"results":[],"errors":[{"type":"Internal matching error"}]}`}, "reports the error Internal"},
		{"mapped", Ending{Stdout: `{"rule":"a","mesage":"b"}`}, `did you mean "message"`},
	} {
		if _, err := judge(tc.tool, "", tc.end); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s on %s: got %v, want %q", tc.tool, tc.end.Stdout, err, tc.want)
		}
	}
	for name, end := range samples {
		for _, end.Stdout = range []string{"", "null", "{}", "7", "Traceback", end.Stdout[:len(end.Stdout)-1]} {
			if _, err := judge(name, "", Ending{Stdout: end.Stdout, Stderr: end.Stderr}); err == nil {
				t.Errorf("%s: %q passed for a result", name, end.Stdout)
			}
		}
	}
}

func TestMovedFindingIsUnchanged(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"semgrep", "gitleaks", "actionlint"}).Draw(t, "tool")
		by, edited := rapid.IntRange(1, 500).Draw(t, "lines"), rapid.Bool().Draw(t, "edited")
		moved, source := samples[name], strings.Repeat("\r\n", by+1)+"\teval(x)"
		if moved.Stdout = strings.Replace(moved.Stdout, `ine":2`, fmt.Sprint(`ine":`, 2+by), 1); edited {
			source += " + y"
		}
		a, _ := judge(name, "\neval(x)\n", samples[name])
		b, _ := judge(name, source, moved)
		if c := runs.Difference(a, b); len(c.Unchanged)+len(c.New) != 1 || (len(c.New) == 1) != edited {
			t.Fatalf("got %+v", c)
		}
	})
}

func TestVersions(t *testing.T) {
	got := Versions("Go: go1.26.8\nScanner: govulncheck@v1.10.0\n2.1.3 (Host) 2026-01-01")
	if diff := cmp.Diff([]string{"1.10.0", "2.1.3"}, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzJudge(f *testing.F) {
	for name, end := range samples {
		f.Add(name, end.Stdout)
	}
	f.Fuzz(func(t *testing.T, name, output string) {
		end, ok := samples[name]
		if end.Stdout = output; !ok {
			return
		}
		if r, err := judge(name, "", end); err == nil && len(runs.Difference(r, r).Unchanged) != len(r.Observations) {
			t.Fatal("a run differs from itself")
		}
	})
}

func TestInnerModulesAreGaps(t *testing.T) {
	files := fstest.MapFS{"go.mod": {}, "tools/go.mod": {}, "a/b/go.mod": {}, "a/testdata/go.mod": {}}
	found, err := tool("govulncheck").Judge(Target{Name: "app", Files: files}, samples["govulncheck"])
	if diff := cmp.Diff([]string{"a/b (a module of its own)", "tools (a module of its own)"}, found.Gaps); diff != "" || err != nil {
		t.Error(diff, err)
	}
}
