package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"cliplan/eval"
	"cliplan/lang"
	"cliplan/lang/phrase"
	"cliplan/steps"
	"cliplan/steps/proc"
)

func managerNames() []string { return []string{"npm", "pnpm", "bun", "go"} }

// A manager is how one package manager is made to install into a prefix.
type manager struct {
	versionCommand []string
	installer      []string // what is installed follows
	env            proc.Env
	binDir         string
}

func newManager(ctx context.Context, b *eval.Block, prefix string) (manager, error) {
	name, offline := b.String("manager"), b.String("network") == proc.NoNetwork.String()
	m := manager{versionCommand: []string{name, "--version"}, binDir: filepath.Join(prefix, "bin")}
	if b.String("network") == proc.AnyNetwork.String() { // how this machine reaches its registries
		m.env.Inherit("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR",
			"NODE_EXTRA_CA_CERTS", "npm_config_registry", "NPM_CONFIG_REGISTRY")
	}
	switch name {
	case "npm":
		m.installer = []string{"npm", "install", "--global", "--prefix", prefix, "--no-audit", "--no-fund"}
		if runtime.GOOS == "windows" {
			m.binDir = prefix
		}
	case "pnpm":
		m.installer = []string{"pnpm", "add", "--global", "--global-bin-dir", m.binDir}
		m.env.Set("PNPM_HOME", prefix)
	case "bun":
		m.installer = []string{"bun", "add", "--global"}
		m.env.Set("BUN_INSTALL", prefix)
	case "go":
		m.versionCommand, m.installer = []string{"go", "version"}, []string{"go", "install"}
		m.env.Set("GOBIN", m.binDir)
		if err := m.shareGoSettings(ctx, b); err != nil {
			return m, err
		}
		if offline {
			m.env.Set("GOPROXY", "off")
		}
	}
	if offline && name != "go" { // or npm would retry for minutes, and bun look up its registry for no need
		m.installer = append(m.installer, "--offline")
	}
	m.binDir = lang.Resolve(prefix, cmp.Or(b.String("bin_dir"), m.binDir))
	return m, b.Err()
}

// shareGoSettings passes on the caller's caches and proxy. The caches are keyed by
// content, so they change nothing but the minute that the standard library takes to compile.
func (m *manager) shareGoSettings(ctx context.Context, b *eval.Block) error {
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOPRIVATE"}
	ended, err := proc.Run(ctx, proc.Command{Args: append([]string{"go", "env"}, names...), Dir: b.Dir(), Env: os.Environ(), Network: proc.AnyNetwork})
	if err != nil {
		return err
	}
	values := strings.Split(ended.Stdout, "\n")
	if ended.Exit != 0 || len(values) < len(names) {
		return fmt.Errorf("go env %s: %s", steps.Ending(ended), strings.TrimSpace(ended.Stderr))
	}
	for i, name := range names {
		m.env.Set(name, strings.TrimSpace(values[i]))
	}
	return nil
}

// command returns what installs a package, and where to run it.
func (m manager) command(p pack, root string) (dir string, args []string) {
	switch {
	case m.versionCommand[0] == "go" && p.local:
		return p.target, append(slices.Clone(m.installer), ".")
	case m.versionCommand[0] == "bun" && p.name != "": // without the name, bun takes an upgrade for a loop of dependencies
		return root, append(slices.Clone(m.installer), p.name+"@"+p.target)
	}
	return root, append(slices.Clone(m.installer), p.target)
}

func versionIn(output string) string {
	return regexp.MustCompile(`[0-9]+\.[0-9]+\S*`).FindString(output)
}

// versionLine returns the first line with a number of as many parts as version, or else all
// the output. Later lines may name other versions, as a notice of an update does.
func versionLine(output, version string) string {
	number := regexp.MustCompile(`[0-9]+(\.[0-9]+)*`)
	dots := strings.Count(number.FindString(version), ".")
	for line := range strings.Lines(output) {
		if dots > 0 && slices.ContainsFunc(number.FindAllString(line, -1), func(n string) bool { return strings.Count(n, ".") == dots }) {
			return line
		}
	}
	return output
}

// warningsIn finds the lines in which npm, pnpm, bun and most other managers warn.
func warningsIn(output string) (warnings []string) {
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	warning := regexp.MustCompile(`(?i)^(\w+:? )?\[?(warn|warning|deprecated)\]?:?\s+\S+ \S|ignored build scripts|^blocked \d+ postinstall`)
	for line := range strings.Lines(colour.ReplaceAllString(output, "")) {
		// pnpm draws boxes, and pads with thin spaces.
		if line = phrase.OneLine(strings.ReplaceAll(line, "│", "")); warning.MatchString(line) {
			warnings = append(warnings, line)
		}
	}
	return warnings
}

// wantsNetwork reports whether a manager says that it failed for being kept offline.
func wantsNetwork(output string) bool {
	return slices.ContainsFunc([]string{"ENOTCACHED", "ERR_PNPM_NO_OFFLINE", "--offline: no cached", "GOPROXY=off"}, func(sign string) bool { return strings.Contains(output, sign) })
}
