package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// An Env is a program's whole environment, as NAME=VALUE entries.
type Env []string

func (e Env) index(name string) int {
	return slices.IndexFunc(e, func(entry string) bool {
		if len(entry) <= len(name) || entry[len(name)] != '=' {
			return false
		}
		return entry[:len(name)] == name || runtime.GOOS == "windows" && strings.EqualFold(entry[:len(name)], name)
	})
}

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	if i := e.index(name); i >= 0 {
		return e[i][len(name)+1:]
	}
	return ""
}

// Set adds or replaces a variable.
func (e *Env) Set(name, value string) {
	e.Unset(name)
	*e = append(*e, name+"="+value)
}

// Unset removes a variable.
func (e *Env) Unset(name string) {
	if i := e.index(name); i >= 0 {
		*e = slices.Delete(*e, i, i+1)
	}
}

// Inherit copies variables from cliplan's own environment. A name that ends in *
// stands for all that start that way.
func (e *Env) Inherit(names ...string) {
	for _, name := range names {
		if prefix, ok := strings.CutSuffix(name, "*"); ok {
			for _, entry := range os.Environ() {
				if name, value, _ := strings.Cut(entry, "="); name != "" && strings.HasPrefix(name, prefix) {
					e.Set(name, value)
				}
			}
		} else if value, ok := os.LookupEnv(name); ok {
			e.Set(name, value)
		}
	}
}

// AnchorPath makes the entries of PATH mean in any folder what they mean in cliplan's
// own. With PATH=./dist:$PATH, an installed build would else be tested in the new one's place.
func (e *Env) AnchorPath() {
	entries := filepath.SplitList(e.Get("PATH"))
	for i, entry := range entries {
		if entry != "" && !filepath.IsAbs(entry) {
			entries[i], _ = filepath.Abs(entry)
			e.Set("PATH", strings.Join(entries, string(filepath.ListSeparator)))
		}
	}
}

func (e Env) check() error {
	for _, entry := range e {
		if strings.Contains(entry, "\x00") {
			name, _, _ := strings.Cut(entry, "=")
			return fmt.Errorf("the variable %q holds a NUL byte, which no program can be given", name)
		}
	}
	return nil
}

// sharedEnv is the part of the bare environment that names no private folder.
var sharedEnv = sync.OnceValue(func() Env {
	env := Env{
		"LANG=C.UTF-8", "TZ=UTC",
		"GIT_AUTHOR_NAME=cliplan", "GIT_AUTHOR_EMAIL=cliplan@example.invalid",
		"GIT_COMMITTER_NAME=cliplan", "GIT_COMMITTER_EMAIL=cliplan@example.invalid",
		"GIT_CONFIG_NOSYSTEM=1",
		"npm_config_update_notifier=false", "NO_UPDATE_NOTIFIER=1", "PIP_DISABLE_PIP_VERSION_CHECK=1",
	}
	env.Inherit("PATH", "GOROOT", "JAVA_HOME", "DOTNET_ROOT", "DEVELOPER_DIR", "SDKROOT",
		"RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION")
	env.AnchorPath()
	if runtime.GOOS == "windows" {
		env.Inherit("SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT", "ProgramFiles", "ProgramFiles(x86)", "ProgramData")
	}
	// A version manager's shims look for their toolchains under HOME, which is
	// about to change, so the usual place is spelt out.
	home, _ := os.UserHomeDir()
	for _, manager := range [...]struct{ name, usual string }{
		{"RUSTUP_HOME", ".rustup"}, {"PYENV_ROOT", ".pyenv"}, {"RBENV_ROOT", ".rbenv"}, {"NODENV_ROOT", ".nodenv"},
		{"VOLTA_HOME", ".volta"}, {"ASDF_DATA_DIR", ".asdf"}, {"MISE_DATA_DIR", ".local/share/mise"},
	} {
		usual := filepath.Join(home, manager.usual)
		if set := os.Getenv(manager.name); set != "" {
			env.Set(manager.name, set)
		} else if _, err := os.Stat(usual); err == nil && home != "" {
			env.Set(manager.name, usual)
		}
	}
	return env
})

// Env returns the bare environment of a program in this folder, for the caller
// to add to. It holds nothing of cliplan's own but where programs are installed.
func (f *Folder) Env() Env {
	inHome := func(path string) string { return f.Home + filepath.FromSlash(path) }
	private := Env{
		"HOME=" + f.Home,
		"TMPDIR=" + f.Temp,
		"XDG_CONFIG_HOME=" + inHome("/.config"),
		"XDG_CACHE_HOME=" + inHome("/.cache"),
		"XDG_DATA_HOME=" + inHome("/.local/share"),
		"XDG_STATE_HOME=" + inHome("/.local/state"),
		"XDG_RUNTIME_DIR=" + f.Temp,
		"JAVA_TOOL_OPTIONS=" + f.javaOptions(),
		"GIT_CEILING_DIRECTORIES=" + f.top + string(filepath.ListSeparator) + filepath.Dir(f.top),
	}
	if runtime.GOOS == "windows" {
		private = append(private, "USERPROFILE="+f.Home, "TEMP="+f.Temp, "TMP="+f.Temp,
			"APPDATA="+inHome("/AppData/Roaming"), "LOCALAPPDATA="+inHome("/AppData/Local"))
	}
	return slices.Concat(sharedEnv(), private)
}

// javaOptions move Java's home and temporary folder, for which it reads neither HOME nor TMPDIR.
func (f *Folder) javaOptions() string {
	return `"-Duser.home=` + f.Home + `" "-Djava.io.tmpdir=` + f.Temp + `"`
}

// withoutJavaNotice drops the line by which Java says that it took those options. It
// cannot be turned off, and is no part of what the program prints elsewhere.
func (f *Folder) withoutJavaNotice(output string) string {
	const start = "Picked up JAVA_TOOL_OPTIONS: "
	if f == nil || !strings.Contains(output, start) {
		return output
	}
	notice := start + f.javaOptions()
	return strings.NewReplacer(notice+"\n", "", notice+"\r\n", "").Replace(output)
}
