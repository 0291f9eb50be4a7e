package ops

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/setup"
	"github.com/fleetfs/fleet/internal/wake"
)

// A Finding is a problem that Doctor found.
type Finding struct {
	Fleet string `json:"fleet"` // empty for a problem of the machine
	fleetfs.Problem
	Fixable bool `json:"fixable"`
	Fixed   bool `json:"fixed"`
}

// Doctor checks this machine and the chosen fleet, or every fleet if none is
// chosen. With fix, it repairs what can be repaired without loss.
func (s *Session) Doctor(ctx context.Context, fix bool) ([]Finding, error) {
	fleet, err := s.Fleet()
	fleets := []*fleetfs.Fleet{fleet}
	if errors.Is(err, errNoFleetChosen) {
		fleets, err = s.openAll()
	}
	if err != nil {
		return nil, err
	}
	findings := []Finding{}
	add := func(topic string, problems []fleetfs.Problem) {
		for _, problem := range problems {
			findings = append(findings, diagnose(topic, problem, fix))
		}
	}
	add("", slices.Concat(checkSettings(), setup.Check(), checkWakers(), checkNode(ctx)))
	for _, fleet := range fleets {
		problems, err := fleet.Check(home.Machine())
		if err != nil {
			return nil, err
		}
		add(fleet.Topic(), append(problems, checkSynced(fleet)...))
	}
	return findings, nil
}

func diagnose(topic string, problem fleetfs.Problem, fix bool) Finding {
	finding := Finding{Fleet: topic, Problem: problem, Fixable: problem.Repair != nil}
	if fix && finding.Fixable {
		err := problem.Repair()
		finding.Fixed = err == nil
		if err != nil {
			finding.Fixable, finding.Cause = false, problem.Cause+" (the repair failed: "+err.Error()+")"
		}
	}
	return finding
}

func checkSettings() (problems []fleetfs.Problem) {
	settings, err := home.Load()
	if err != nil {
		return []fleetfs.Problem{{Path: "settings", Cause: err.Error(), Fix: "correct that file"}}
	}
	for key := range settings {
		if _, err := home.Lookup(key); err != nil {
			problems = append(problems, fleetfs.Problem{
				Path: "settings", Cause: err.Error(), Fix: "it has no effect; correct or remove it in the home's config.yml",
			})
		}
	}
	return problems
}

// checkNode is the doctor's look at sync.
func checkNode(ctx context.Context) (problems []fleetfs.Problem) {
	h, err := control.FindHome()
	if err != nil {
		return nil
	}
	status := h.ReadStatus()
	settings, _ := home.Load()
	if !status.Running && (len(status.Machines) > 1 || settings.Get(home.SyncthingKey) != "") {
		return []fleetfs.Problem{{
			Path: "node", Cause: "it is not running, so mail to other machines waits",
			Fix: "run `fleet up`; `fleet service install` starts it after each reboot",
		}}
	}
	found, err := control.Check.Call(ctx, h, control.Nothing{}, nil)
	if err != nil { // as in a sandbox
		found = status.Problems
	}
	for _, each := range found {
		problem := fleetProblem(each)
		if each.Tunable {
			problem.Repair = func() error {
				_, err := control.TuneSyncthing.Call(ctx, h, control.Nothing{}, nil)
				return err
			}
		}
		problems = append(problems, problem)
	}
	return problems
}

// checkSynced finds a fleet that nothing carries to this machine's peers.
func checkSynced(fleet *fleetfs.Fleet) []fleetfs.Problem {
	status := control.NodeStatus()
	if len(status.Machines) < 2 || isUnder(status.Root, fleet) {
		return nil
	}
	for dir := fleet.Dir(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".stfolder")); err == nil {
			return nil
		}
	}
	return []fleetfs.Problem{{
		Path: fleet.Dir(), Cause: "it is outside the node's root, so it is not synced to your other machines",
		Fix: "move it into " + status.Root,
	}}
}

func checkWakers() (problems []fleetfs.Problem) {
	for _, command := range wake.Commands() {
		problems = append(problems, command.Check()...)
	}
	return problems
}
