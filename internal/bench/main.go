// Command bench times fleet as whole processes, beside an empty Go program and
// whichever peers it is given. It prints the tables of docs/performance.md.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/standin"
)

// A bench is what every suite shares. A peer's path is "" if it was not given.
type bench struct {
	bin            string // the directory of fleet and fleetd
	fleet, empty   string
	amq, syncthing string
	tokenizer      string
	scratch        string
	runs, shrink   int
}

type suite struct {
	name string
	run  func(*bench)
}

func suites() []suite {
	return []suite{
		{"mail", (*bench).mail},
		{"history", (*bench).history},
		{"mcp", (*bench).mcp},
		{"hook", (*bench).hook},
		{"wake", (*bench).wake},
		{"sync", (*bench).sync},
		{"sync-load", (*bench).syncLoad},
		{"tasks", (*bench).tasks},
		{"prompts", (*bench).prompts},
		{"spawn", (*bench).spawn},
		{"lead", (*bench).lead},
		{"standing", (*bench).standing},
		{"top", (*bench).top},
		{"ui", (*bench).ui},
		{"train", (*bench).train},
		{"train-load", (*bench).trainLoad},
		{"everywhere", (*bench).everywhere},
	}
}

func main() {
	standin.Main()
	var b bench
	var names []string
	for _, suite := range suites() {
		names = append(names, suite.name)
	}
	flag.StringVar(&b.bin, "bin", "bin", "the directory that holds fleet and fleetd")
	flag.StringVar(&b.amq, "amq", "", "the path of an amq binary to compare with")
	flag.StringVar(&b.syncthing, "syncthing", "", "the path of a stock syncthing binary to compare with")
	flag.StringVar(&b.tokenizer, "tokenizer", "", "a directory in which npm has installed js-tiktoken, to count tokens")
	flag.IntVar(&b.runs, "runs", 200, "how many times to run each quick command")
	flag.IntVar(&b.shrink, "shrink", 1, "divide the past of the fleets in the suite everywhere by this, for a quick trial")
	only := flag.String("only", strings.Join(names, ","), "the suites to run")
	parent := flag.String("scratch", "bin", "where to work; it must be on a real disk, or fsync is free")
	flag.Parse()

	b.bin = must(filepath.Abs(b.bin))
	b.scratch = must(filepath.Abs(must(os.MkdirTemp(*parent, "bench-"))))
	defer os.RemoveAll(b.scratch)
	b.fleet, b.empty = must(exec.LookPath(filepath.Join(b.bin, "fleet"))), filepath.Join(b.scratch, "empty.exe")
	check(exec.Command("go", "build", "-o", b.empty, "./internal/bench/empty").Run())

	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	for name := range strings.SplitSeq(*only, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			panic(fmt.Errorf("unknown suite %q: use %s", name, strings.Join(names, ", ")))
		}
		suites()[i].run(&b)
	}
}

// dir returns a new directory in the scratch space.
func (b *bench) dir() string { return must(os.MkdirTemp(b.scratch, "")) }

// check panics, so that deferred clean-ups run: no figure is better than one
// from a command that failed.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
