// Command bench times cliplan beside its peers. It builds cliplan from this
// checkout, gives every tool the same work, runs them in turn so that a busy
// machine slows all alike, and prints one ratio for each peer. A time counts only
// if the tool passed every case. Each area of work has a file of its own.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"
)

// races lists all the work, in the order of the table.
func races() []Race {
	return slices.Concat(
		languageRaces(),
		contractRaces(),
		machineRaces(),
		securityRaces(),
		securityGrowthRaces(),
		jsonataRaces(),
		generateRaces(),
		extractRaces(),
		workflowRaces(),
		expectRaces(),
		formatRaces(),
		reportRaces(),
		programRaces(),
		timingRaces(),
	)
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == meterWord {
		os.Exit(meter(os.Args[2], os.Args[3:]))
	}
	only := flag.String("only", "", "run the races whose name matches this regular expression")
	binary := flag.String("cliplan", "", "time this binary instead of building one")
	keep := flag.Bool("keep", false, "leave the generated files in place, for profiling")
	var s schedule
	flag.IntVar(&s.rounds, "rounds", 3, "least number of timed runs of each tool")
	flag.DurationVar(&s.budget, "time", 2*time.Second, "go on with a race until it has taken this long")
	flag.Parse()
	if err := run(*only, *binary, *keep, s); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(only, binary string, keep bool, s schedule) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(races(), func(r Race) bool { return !wanted.MatchString(r.Name) })
	if len(chosen) == 0 {
		return fmt.Errorf("no race matches %q", only)
	}
	if _, err := os.Stat("../cmd/cliplan"); err != nil {
		return fmt.Errorf("run it in the bench folder, as with `go run -C bench .`: %w", err)
	}
	top, err := os.MkdirTemp("", "bench-")
	if err != nil {
		return err
	}
	if keep {
		fmt.Fprintln(os.Stderr, "files are kept in", top)
	} else {
		defer os.RemoveAll(top)
	}
	if binary == "" {
		binary, err = build(top, "cliplan", "..", "build", "./cmd/cliplan")
	} else {
		binary, err = filepath.Abs(binary)
	}
	if err != nil {
		return err
	}
	var rows []row
	for _, race := range chosen {
		fmt.Fprintln(os.Stderr, "running", race.Name)
		found, err := race.run(&Desk{Dir: filepath.Join(top, race.Name), cliplan: binary}, s)
		if err != nil {
			return fmt.Errorf("%s: %w", race.Name, err)
		}
		rows = append(rows, found...)
	}
	fmt.Printf("%s/%s, %d cores; medians of whole processes\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	return printTables(os.Stdout, rows)
}
