// Command chaos runs a fleet under faults, or for an hour without, and has an
// independent checker judge what is left. docs/reliability.md describes it.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/fleetfs/fleet/internal/chaos/cast"
	"github.com/fleetfs/fleet/internal/chaos/stage"
)

var (
	planName = flag.String("plan", "full", "full, short or soak")
	seed     = flag.Uint64("seed", 1, "decides the work and the faults")
	span     = flag.Duration("span", 0, "run for this long instead, at the plan's pace")
	sabotage = flag.Bool("sabotage", false, "afterwards break each promise on purpose, and fail unless the checker sees it")
	keep     = flag.String("keep", "", "a directory for the machines' files, the logs and the diary, if the run fails")
)

// The program is also each process of its own run. The first argument says which.
func main() {
	role, args := "", os.Args[1:]
	if len(args) > 0 {
		role, args = args[0], args[1:]
	}
	switch role {
	case "acp":
		cast.Tool()
	case "mailer":
		var mailer cast.Mailer
		check(json.Unmarshal([]byte(args[0]), &mailer))
		mailer.Run()
	case "check":
		check(cast.Check())
	case "gated":
		cast.Gated(args[0])
	case "init":
		os.Exit(must(stage.Init(again(os.Args[0], "drive", args...))))
	case "drive":
		check(flag.CommandLine.Parse(args[1:]))
		drive(args[0])
	default:
		flag.Parse()
		check(enclose())
	}
}

// enclose builds the programs from the working directory, and starts the run in
// namespaces of its own.
func enclose() error {
	if _, known := plans[*planName]; !known || flag.NArg() > 0 {
		return errors.New("give only flags, and a -plan of full, short or soak")
	} else if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return errors.New("a run needs Linux on amd64")
	}
	dir := must(os.MkdirTemp("", "chaos"))
	defer os.RemoveAll(dir)
	self := filepath.Join(dir, "bin", "chaos")
	if err := stage.Build(must(os.Getwd()), filepath.Dir(self)); err != nil {
		return err
	}
	if err := os.WriteFile(self, must(os.ReadFile(must(os.Executable()))), 0o700); err != nil {
		return err
	}
	cmd := again(self, "init", append([]string{dir}, os.Args[1:]...)...)
	stage.Enclose(cmd)
	runtime.LockOSThread() // the run ends with the thread that started it
	start, err := time.Now(), cmd.Run()
	if state := cmd.ProcessState; state != nil {
		used := state.UserTime() + state.SystemTime()
		fmt.Printf("\nThe run used %.0f s of processor time: %.0f%% of one core.\n", used.Seconds(), 100*used.Seconds()/time.Since(start).Seconds())
	}
	return err
}

func again(program, role string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, append([]string{role}, args...)...)
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdout, os.Stderr, []string{"PATH=" + os.Getenv("PATH")}
	return cmd
}

var began = time.Now()

func say(format string, values ...any) {
	fmt.Printf("%6.1f s  %s\n", time.Since(began).Seconds(), fmt.Sprintf(format, values...))
}

// lastWords runs before a failure ends the process.
var lastWords = func() {}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		lastWords()
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
