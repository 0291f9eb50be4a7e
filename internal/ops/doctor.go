package ops

import (
	"context"
	"errors"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
)

// A Finding is a problem that Doctor found.
type Finding struct {
	Fleet string `json:"fleet"` // empty for a problem of the machine
	fleetfs.Problem
	Fixable bool `json:"fixable"`
	Fixed   bool `json:"fixed"`
}

// machineChecks look at what belongs to no one fleet.
func (s *Session) machineChecks() []func(context.Context) []fleetfs.Problem {
	return []func(context.Context) []fleetfs.Problem{
		checkSettings,
		checkSetup,
		checkWakers,
		checkNode,
	}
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
	for _, check := range s.machineChecks() {
		add("", check(ctx))
	}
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
		if finding.Fixed = err == nil; err != nil {
			finding.Fixable, finding.Cause = false, problem.Cause+" (the repair failed: "+err.Error()+")"
		}
	}
	return finding
}

func checkSettings(context.Context) (problems []fleetfs.Problem) {
	settings, err := home.Load()
	if err != nil {
		return []fleetfs.Problem{{Path: "settings", Cause: err.Error(), Fix: "correct that file"}}
	}
	for key := range settings {
		if _, err := home.Lookup(key); err != nil {
			problems = append(problems, fleetfs.Problem{Path: "settings", Cause: err.Error(), Fix: "it has no effect; correct or remove it in the home's config.yml"})
		}
	}
	return problems
}
