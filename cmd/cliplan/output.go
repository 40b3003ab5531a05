package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/pflag"

	"cliplan/eval/project"
	"cliplan/eval/report"
	"cliplan/lang"
)

// outputFlags say how the results of a run are reported.
type outputFlags struct {
	format  *string
	files   []reportFile
	options report.Options
}

type reportFile struct{ format, path string }

func (o *outputFlags) add(flags *pflag.FlagSet) {
	o.format = choice(flags, "format", "what to print", report.Formats...)
	flags.Func("report", "also write a report, as `FORMAT=FILE`; may be repeated", func(setting string) error {
		format, path, _ := strings.Cut(setting, "=")
		if path == "" {
			return errors.New("expected FORMAT=FILE, such as junit=report.xml")
		} else if !slices.Contains(report.Formats, format) {
			return fmt.Errorf("there is no format %q%s", format, lang.Suggest(format, report.Formats))
		}
		if lang.IsPlanName(path) {
			return errors.New("that is the name of a plan, which a report must not replace")
		}
		for _, other := range o.files {
			if other.format != format && filepath.Clean(other.path) == filepath.Clean(path) {
				return fmt.Errorf("the %s report is written to that file", other.format)
			}
		}
		o.files = append(o.files, reportFile{format, path})
		return nil
	})
	flags.BoolVar(&o.options.Coverage, "cov", false, "print a table of coverage")
	flags.BoolVarP(&o.options.Verbose, "verbose", "v", false, "list every result, and show every failure in full")
}

// detailed reports whether a report will show trails and timelines, now or after a merge.
func (o *outputFlags) detailed() bool {
	return *o.format == "html" || slices.ContainsFunc(o.files, func(f reportFile) bool { return f.format == "html" || f.format == "json" })
}

// write reports a run in every way that was asked for, and returns its exit code.
func (o *outputFlags) write(c *caller, run *report.Run) error {
	o.options.Folder = c.repositoryFolder()
	var errs []error
	for _, file := range o.files {
		errs = append(errs, o.writeFile(c, file, run))
	}
	options := o.options
	options.Color = colored(c.stdout)
	err := c.print(func(w io.Writer) error { return report.Write(w, *o.format, run, options) })
	if err != nil && !errors.Is(err, syscall.EPIPE) { // a reader such as head has seen enough, and the verdict stands
		errs = append(errs, fmt.Errorf("cannot print the report: %w", err))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return exitCode(run.ExitCode())
}

func (o *outputFlags) writeFile(c *caller, file reportFile, run *report.Run) error {
	var content bytes.Buffer
	if err := report.Write(&content, file.format, run, o.options); err != nil {
		return err
	}
	return c.create(file.path, content.Bytes(), true)
}

// spare refuses a report that would replace one of some files, by whatever name.
func (o *outputFlags) spare(c *caller, what string, paths ...string) error {
	for _, file := range o.files {
		written, _ := os.Stat(c.files.Abs(file.path))
		for _, path := range paths {
			if read, _ := os.Stat(c.files.Abs(path)); c.files.Abs(path) == c.files.Abs(file.path) || os.SameFile(read, written) && read.Mode().IsRegular() {
				return usageError(path + " is " + what + ", so a report cannot replace it")
			}
		}
	}
	return nil
}

// withdraw replaces the reports of an earlier run, which would be taken for this one's if it
// were killed or found the disk full.
func (o *outputFlags) withdraw(c *caller) {
	for _, file := range o.files {
		path := c.files.Abs(file.path)
		if earlier, err := os.Stat(path); err != nil || !earlier.Mode().IsRegular() || c.streamAt(path) != nil {
			continue
		}
		if o.writeFile(c, file, c.refusal(file.format, errors.New("the run has not finished"))) != nil {
			_ = os.Truncate(path, 0) // which needs no room; the end of the run tells of the failure
		}
	}
}

// repositoryFolder leads from the top of the checkout to the current folder, on GitHub,
// where a job may have another working directory.
func (c *caller) repositoryFolder() string {
	if os.Getenv("GITHUB_ACTIONS") == "" {
		return ""
	}
	here, _ := filepath.EvalSymlinks(c.files.Dir) // if either fails, files keep their names
	folder, _ := filepath.Rel(project.Bounds(c.files.Dir, []string{"."})[0], here)
	return folder
}

// refuse reports that nothing could be run, so that no report of an earlier run is
// taken for this one's, and returns the cause.
func (o *outputFlags) refuse(c *caller, cause error) error {
	o.options.Folder = c.repositoryFolder()
	o.withdraw(c)
	for _, file := range o.files {
		if err := o.writeFile(c, file, c.refusal(file.format, cause)); err != nil {
			c.say("%v", err)
		}
	}
	if *o.format != "text" {
		_ = report.Write(c.stdout, *o.format, c.refusal(*o.format, cause), o.options) // the cause matters more
	}
	return cause
}

// refusal is a run without a verdict. In JSON, where results are only for addresses, the cause is a note.
func (c *caller) refusal(format string, cause error) *report.Run {
	failures := []report.Failure{{Message: cause.Error()}}
	notes := []string{cause.Error()}
	if diags, ok := errors.AsType[hcl.Diagnostics](cause); ok {
		failures, notes = nil, nil
		for _, d := range lang.Sorted(diags) {
			failures = append(failures, report.Failure{Message: d.Summary, Detail: d.Detail, Marks: []report.Mark{{Range: *d.Subject}}})
			notes = append(notes, fmt.Sprintf("%s:%d: %s", d.Subject.Filename, d.Subject.Start.Line, d.Summary))
		}
	}
	run := &report.Run{Started: time.Now(), Files: c.files, Mask: c.mask.Mask}
	if format == "json" {
		run.Notes = notes
	} else {
		run.Results = []*report.Result{{ID: "cliplan", Status: report.Errored, Leaf: true, Failures: failures}}
	}
	return run
}
