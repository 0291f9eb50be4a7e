// Package launch is what every harness does around its tool's protocol: find
// the program, confine it, talk to it in lines of JSON, and end it.
package launch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/release"
	"github.com/fleetfs/fleet/internal/home"
)

// A Tool is a coding tool's program.
type Tool struct {
	release.Product
	// Command is the program and its first arguments.
	Command []string
}

// Find returns the program's path, searching the PATH in env.
func (t Tool) Find(env confine.Env) (string, error) {
	candidates := t.Command[:1]
	if !filepath.IsAbs(t.Command[0]) {
		candidates = nil
		for _, dir := range filepath.SplitList(env["PATH"]) {
			candidates = append(candidates, filepath.Join(dir, t.Command[0]))
		}
	}
	var broken error
	for _, candidate := range candidates {
		path, err := exec.LookPath(candidate)
		if err == nil && filepath.IsAbs(path) {
			return path, nil
		} else if _, absent := os.Lstat(candidate); absent == nil && filepath.IsAbs(candidate) && broken == nil {
			broken = fmt.Errorf("%s: %w", candidate, errors.Unwrap(err))
		}
	}
	advice := "`fleet config set " + home.ToolCommand.For(t.Name).Key + " PATH`"
	if t.Package != "" {
		advice = "`npm install -g " + t.Package + "`, or " + advice
	}
	if broken != nil {
		return "", harness.Failf(harness.Unusable, "%s cannot be run (%v): run %s", t.Name, broken, advice)
	}
	failure := harness.Failf(harness.Unusable, "%s is not installed here (no program %q): run %s", t.Name, t.Command[0], advice)
	failure.Absent = true
	return "", failure
}

// Supports finds the version in what a tool says of itself, and checks it.
func (t Tool) Supports(text string) (version string, err error) {
	version = release.VersionIn(text)
	if cause, fix := t.Lacks(version); cause != "" {
		return version, harness.Failf(harness.Unusable, "%s: %s", cause, fix)
	}
	return version, nil
}

// tooOld explains a failed start: an old tool stops at our arguments, before
// it can say its version.
func (p *Process) tooOld(ctx context.Context) error {
	if p.tool.Oldest == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	var output bytes.Buffer
	cmd := p.command("--version")
	cmd.Stdout = &output
	if p.policy.Run(ctx, cmd, p.spec.Mark) != nil || release.VersionIn(output.String()) == "" {
		return nil // the start's own error says more
	}
	_, err := p.tool.Supports(output.String())
	return err
}

// Probe opens a run that is sent nothing, and returns what the tool said of itself.
func Probe[R harness.Run](env []string, open func(harness.Spec) (R, error), describe func(R) (harness.Info, error)) (harness.Info, error) {
	dir, err := os.MkdirTemp("", "fleet-probe")
	if err != nil {
		return harness.Info{}, err
	}
	defer os.RemoveAll(dir)
	run, err := open(harness.Spec{Dir: dir, State: dir, Env: env, Kind: harness.Write})
	if err != nil {
		return harness.Info{}, err
	}
	defer discard(run)
	return describe(run)
}

func discard(run interface {
	Stop() error
	Events() <-chan harness.Event
}) {
	_ = run.Stop()
	for range run.Events() { // reading them frees the feed
	}
}
