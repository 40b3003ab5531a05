package eval

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/hashicorp/go-hclog"

	"cliplan/eval/fn"
	"cliplan/eval/mask"
	"cliplan/lang"
)

// An Engine checks and runs the plans of one command. Set its fields, then call
// Check for each plan, Run at most once, and Close.
type Engine struct {
	Kinds []Kind
	Files *lang.Files
	Mask  *mask.Masker
	Log   hclog.Logger
	// Getenv reads the caller's environment. It is nil for lint, where env() and
	// variables without a value are unknown.
	Getenv func(name string) (string, bool)
	Inputs map[string]Input // values for variables, by name
	// Linting is set for lint, where a kind also reports what would not stop a run.
	Linting bool
	Options

	hosts             sync.Once
	checking, running *fn.Host

	shared  sync.Map
	mu      sync.Mutex
	closers []io.Closer
	notes   []string
	secrets []Secret
}

// Options are the caller's choices for a run.
type Options struct {
	Jobs         int
	Bail         bool     // start nothing more after a failure
	Update       bool     // write snapshots and baselines
	Live         bool     // run what is marked live
	Keep         bool     // leave private folders in place
	RequireGuard bool     // it is an error if the network cannot be guarded
	Details      bool     // a report will show trails and timelines, so kinds should gather them
	RandomSeed   int64    // of all that is random
	Out          string   // the run folder being recorded, or ""
	Previous     string   // an earlier run folder, or ""
	Rerun        []string // flags that a command to run one case again needs
}

// An Input is the caller's value for a variable: Text from a flag, or Expr from a file.
type Input struct {
	Text string
	Expr lang.Expr
}

// A Secret is the value of a sensitive variable, or one text within it.
type Secret struct{ Label, Text string }

// Secrets returns the values of all sensitive variables. They are fixed once the run starts.
func (e *Engine) Secrets() []Secret {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clip(e.secrets)
}

func (e *Engine) addSecret(s Secret) {
	e.Mask.Add(s.Label, s.Text)
	e.mu.Lock()
	defer e.mu.Unlock()
	if s.Text != "" && !slices.Contains(e.secrets, s) {
		e.secrets = append(e.secrets, s)
	}
}

// Note has the report say something once, however often it is noted.
func (e *Engine) Note(text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.Contains(e.notes, text) {
		e.notes = append(e.notes, text)
	}
}

// Once returns what build made for a key, and calls it only the first time in the
// life of the engine. That is how Check hands a compiled definition to Run, and
// how steps share a pool. Give keys a type of your own. A value that is an
// io.Closer is closed with the engine.
func Once[K comparable, T any](e *Engine, key K, build func() T) T {
	get, ok := e.shared.Load(key)
	if !ok {
		get, _ = e.shared.LoadOrStore(key, sync.OnceValue(func() T {
			made := build()
			if closer, ok := any(made).(io.Closer); ok {
				e.mu.Lock()
				defer e.mu.Unlock()
				e.closers = append(e.closers, closer)
			}
			return made
		}))
	}
	return get.(func() T)()
}

// Close releases what steps have shared, the latest first.
func (e *Engine) Close() error {
	var errs []error
	for _, closer := range slices.Backward(e.closers) {
		errs = append(errs, closer.Close())
	}
	e.closers = nil
	return errors.Join(errs...)
}

// Panicked reports whether a kind or a function has, in any run so far. The error that it became says nothing about the subject.
func (e *Engine) Panicked() bool { return e.host(false).Panicked.Load() }

func (e *Engine) host(checking bool) *fn.Host {
	e.hosts.Do(func() {
		e.checking = &fn.Host{Files: e.Files, Mask: e.Mask, Getenv: e.Getenv, RandomSeed: e.RandomSeed, Checking: true}
		e.running = &fn.Host{Files: e.Files, Mask: e.Mask, Getenv: e.Getenv, RandomSeed: e.RandomSeed, Twin: e.checking}
	})
	if checking {
		return e.checking
	}
	return e.running
}

func (e *Engine) kind(name string) *Kind {
	if name == junctionType {
		return junctionKind()
	}
	return &e.Kinds[slices.IndexFunc(e.Kinds, func(k Kind) bool { return k.Schema.Name == name })]
}
