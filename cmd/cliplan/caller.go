package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"cliplan/eval/mask"
	"cliplan/eval/report"
	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A caller is the world of whoever started cliplan. All that is printed for them is masked.
type caller struct {
	stdin, stdout, stderr *os.File

	files *lang.Files
	mask  *mask.Masker
	log   hclog.Logger
}

func newCaller() (*caller, error) {
	dir, err := os.Getwd()
	return &caller{os.Stdin, os.Stdout, os.Stderr, &lang.Files{Dir: dir}, &mask.Masker{}, hclog.NewNullLogger()}, err
}

// addFlags declares the flags that every command has.
func (c *caller) addFlags(flags *pflag.FlagSet) {
	flags.Func("log-level", "log to stderr at this `LEVEL`: trace, debug, info, warn, error or off", func(name string) error {
		level := hclog.LevelFromString(name)
		if level == hclog.NoLevel {
			return errors.New("the levels are trace, debug, info, warn, error and off")
		}
		c.log = hclog.New(&hclog.LoggerOptions{Name: "cliplan", Level: level, Output: maskedWriter{c.stderr, c.mask}})
		return nil
	})
	flags.Func("limit", "change a limit, as `NAME=VALUE`; \"cliplan help limits\" lists them", limit.Set)
}

// A maskedWriter relies on being given whole entries, as the logger does.
type maskedWriter struct {
	w    io.Writer
	mask *mask.Masker
}

func (m maskedWriter) Write(entry []byte) (int, error) {
	_, err := io.WriteString(m.w, m.mask.Mask(string(entry)))
	return len(entry), err
}

// say prints one message on stderr.
func (c *caller) say(format string, args ...any) {
	fmt.Fprintln(c.stderr, "cliplan:", c.clean(fmt.Sprintf(format, args...)))
}

// clean makes text fit for a terminal: without secrets or control codes.
func (c *caller) clean(text string) string { return value.Printable(c.mask.Mask(text)) }

// print has write produce the command's output.
func (c *caller) print(write func(io.Writer) error) error {
	out := bufio.NewWriter(c.stdout)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}

func (c *caller) printDiagnostics(diags hcl.Diagnostics) {
	_ = report.WriteDiagnostics(c.stderr, "text", diags, c.files, c.mask.Mask, report.Options{Color: colored(c.stderr)}) // there is nowhere else to say it
}

// create writes a file that the caller named. It replaces one only with force.
func (c *caller) create(path string, content []byte, force bool) error {
	if err := c.mayCreate(path, force); err != nil {
		return err
	}
	if stream := c.streamAt(c.files.Abs(path)); stream != nil {
		_, err := stream.Write(content)
		return err
	}
	if err := lang.WriteFile(c.files.Abs(path), content); err != nil {
		return fmt.Errorf("cannot write %s: %w", c.files.Name(path), err)
	}
	return nil
}

// streamAt returns the stream that a path leads to, or nil. /dev/stdout may lead to a
// log, which is to be added to and not replaced.
func (c *caller) streamAt(path string) *os.File {
	named, _ := os.Stat(path)
	for _, stream := range []*os.File{c.stdout, c.stderr} {
		if open, err := stream.Stat(); err == nil && os.SameFile(named, open) {
			return stream
		}
	}
	return nil
}

func (c *caller) mayCreate(path string, force bool) error {
	if _, err := os.Lstat(c.files.Abs(path)); !force && err == nil {
		return fmt.Errorf("%s is there already; give --force to replace it", c.files.Name(path))
	}
	return nil
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func colored(f *os.File) bool { return os.Getenv("NO_COLOR") == "" && isTerminal(f) }
