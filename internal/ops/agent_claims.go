package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/claims"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

const (
	defaultClaim = "1h"
	longestClaim = 7 * 24 * time.Hour
	mostTargets  = 200
)

// ClaimInput says what to claim.
type ClaimInput struct {
	Targets []string `json:"targets"`
	Why     string   `json:"why,omitempty"`
	For     string   `json:"for,omitempty"`
	Key     string   `json:"key,omitempty"`
}

// Claim takes, or renews, advisory claims: all of them or none.
func (s *Session) Claim(ctx context.Context, in ClaimInput) ([]state.Claim, error) {
	length, err := home.ParseDuration(cmp.Or(in.For, defaultClaim))
	err = cmp.Or(err, protocol.CheckText("reason", in.Why, protocol.MaxLine))
	switch {
	case err != nil:
		return nil, err
	case length == 0 || length > longestClaim:
		return nil, errors.New("a claim lasts more than 0 and at most 7d; claim it again to renew it")
	case len(in.Targets) == 0 || len(in.Targets) > mostTargets:
		return nil, fmt.Errorf("give 1 to %d targets; quote a glob, so that the shell does not expand it", mostTargets)
	}
	fleet, holder, err := s.holder()
	if err != nil {
		return nil, err
	}
	wanted, err := s.targetsOf(ctx, in.Targets)
	if err != nil {
		return nil, err
	}
	for i := range wanted {
		claim := &wanted[i]
		claim.ID = protocol.NewID()
		claim.Holder = holder
		claim.Why = in.Why
		claim.Until = protocol.At(time.Now().Add(length))
		if in.Key != "" {
			claim.ID = protocol.DerivedID("claim", holder, in.Key, claim.Target)
		}
	}
	return wanted, claims.Take(fleet, wanted)
}

func (s *Session) targetsOf(ctx context.Context, typed []string) (targets []state.Claim, err error) {
	here, err := s.workDir()
	if err != nil {
		return nil, err
	}
	place := claims.At(ctx, here)
	for _, each := range typed {
		target, err := place.Claim(each)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets, nil
}

// ReleaseInput names claims by their targets or ids.
type ReleaseInput struct {
	Targets []string `json:"targets,omitempty"`
	Key     string   `json:"key,omitempty"`
}

// Release ends the caller's claims: those named, else all of them.
func (s *Session) Release(ctx context.Context, in ReleaseInput) ([]state.Claim, error) {
	fleet, holder, err := s.holder()
	if err != nil {
		return nil, err
	}
	choose := func(own []state.Claim) (chosen []state.Claim, err error) {
		if len(in.Targets) == 0 {
			return own, nil
		}
		named := map[string]bool{}
		for _, typed := range in.Targets {
			meant, _ := s.targetsOf(ctx, []string{typed}) // it may still be a target as `claims` shows it
			found := false
			for _, claim := range own {
				if claim.ID == typed || claim.Target == typed || len(meant) == 1 && claim.Target == meant[0].Target {
					named[claim.ID], found = true, true
				}
			}
			if !found {
				return nil, fmt.Errorf("%s has no claim on %.100q: `fleet claims` lists who holds what", holder, typed)
			}
		}
		return slices.DeleteFunc(own, func(claim state.Claim) bool { return !named[claim.ID] }), nil
	}
	return fleetfs.Once(fleet, holder, "release", in.Key, func() ([]state.Claim, error) {
		released, err := claims.Release(fleet, holder, choose)
		return orEmpty(released), err
	})
}

// Claims lists the open claims.
func (s *Session) Claims() ([]state.Claim, error) {
	if _, _, err := s.holder(); err != nil && !errors.Is(err, errNoAgent) {
		return nil, err
	}
	return orEmpty(claims.Open(s.fleet)), nil
}

// holder returns who the caller's claims belong to. A person needs no card, and
// is named for their account and machine.
func (s *Session) holder() (*fleetfs.Fleet, string, error) {
	fleet, name, err := s.reader()
	if err != nil || name != "" {
		return fleet, name, err
	}
	if s.insideAgent() || s.LocalFilesOnly {
		return nil, "", errNoAgent
	}
	account := cmp.Or(protocol.Slug(cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"))), "person")
	name, err = defaultName(JoinInput{Role: account}, home.Machine())
	s.concede(fleet, name)
	return fleet, name, err
}

func (s *Session) concede(fleet *fleetfs.Fleet, holder string) {
	losses, err := claims.Concede(fleet, holder)
	for _, loss := range losses {
		s.notify("%s", loss)
	}
	if err != nil {
		s.notify("could not give up a lost claim: %v", err)
	}
}
