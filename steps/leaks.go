package steps

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"cliplan/eval"
	"cliplan/eval/mask"
	"cliplan/eval/report"
	"cliplan/steps/proc"
	"cliplan/steps/security/leak"
)

func streamNames() []string { return []string{"stdout", "stderr"} }

type callersSecretsKey struct{}

// maskCallersSecrets keeps them out of reports, once a program may have seen them.
func maskCallersSecrets(engine *eval.Engine) {
	eval.Once(engine, callersSecretsKey{}, func() (done struct{}) {
		for _, entry := range os.Environ() {
			name, text, _ := strings.Cut(entry, "=")
			if secret := SecretOf(name, text); secret != "" {
				engine.Mask.Add(name, secret)
			}
		}
		return done
	})
}

// A leakPolicy says what a program may not print. The zero policy allows anything.
type leakPolicy struct {
	canaries  []string
	sensitive []eval.Secret
	secrets   *mask.Set // the canaries, then the sensitive values; nil if there are none
	allowed   []string  // streams
	patterns  *leak.Scanner
}

type (
	secretSetKey string
	leakRulesKey string
)

func readLeakPolicy(b *eval.Block) (leakPolicy, error) {
	p := leakPolicy{sensitive: b.Engine().Secrets()}
	if isSet(b, "canaries") {
		p.canaries = b.Strings("canaries")
	}
	if isSet(b, "allow_canaries") {
		p.allowed = b.Strings("allow_canaries")
	}
	if len(p.canaries)+len(p.sensitive) > 0 {
		p.secrets = eval.Once(b.Engine(), secretSetKey(fmt.Sprintf("%q", p.canaries)), func() *mask.Set {
			all := slices.Clone(p.canaries)
			for _, secret := range p.sensitive {
				all = append(all, secret.Text)
			}
			return mask.NewSet(all...)
		})
	}
	if !isSet(b, "leak_rules") || len(b.Strings("leak_rules")) == 0 {
		return p, nil
	}
	type compiled struct {
		scanner *leak.Scanner
		err     error
	}
	rules := b.Strings("leak_rules")
	c := eval.Once(b.Engine(), leakRulesKey(strings.Join(rules, " ")), func() (c compiled) {
		c.scanner, c.err = leak.New(leak.Policy{Rules: rules})
		return c
	})
	p.patterns = c.scanner
	return p, c.err
}

// find returns one failure for each secret and each rule in each stream.
func (p leakPolicy) find(b *eval.Block, ended proc.Result) (failures []report.Failure) {
	for i, text := range [...]string{ended.Stdout, ended.Stderr} {
		stream := streamNames()[i]
		seen := map[string]bool{}
		add := func(setting, what string, line int, encoding string) {
			if seen[what] {
				return
			}
			seen[what] = true
			if encoding != "" {
				encoding = " (" + encoding + ")"
			}
			failures = append(failures, b.Failure(setting, "%s leaks %s on line %d%s", stream, what, line, encoding))
		}
		if p.secrets != nil && !slices.Contains(p.allowed, stream) {
			line, from := 1, 0
			for _, m := range p.secrets.Find(text) {
				line, from = line+strings.Count(text[from:m.Start], "\n"), m.Start
				setting, what := p.name(m.Secret)
				add(setting, what, line, m.Encoding)
			}
		}
		if p.patterns != nil {
			for _, hit := range p.patterns.Text(text) {
				add("leak_rules", fmt.Sprintf("text that fits the rule %q", hit.Rule), hit.Line, hit.Encoding)
			}
		}
	}
	return failures
}

// name returns the setting that declares a secret, if one does, and what to call it.
func (p leakPolicy) name(secret int) (setting, what string) {
	switch {
	case secret >= len(p.canaries):
		return "", "the sensitive " + p.sensitive[secret-len(p.canaries)].Label
	case len(p.canaries) == 1:
		return "canaries", "the canary"
	}
	return "canaries", fmt.Sprintf("canary %d of %d", secret+1, len(p.canaries))
}

func (p leakPolicy) patternIn(ended proc.Result) bool {
	return p.patterns != nil && len(p.patterns.Text(ended.Stdout))+len(p.patterns.Text(ended.Stderr)) > 0
}
