package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/leaks"
	"github.com/fleetfs/fleet/internal/skills"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
)

// SkillInput names a skill by its directory, to add it, or by its name.
type SkillInput struct {
	Dir, Name string
	ThisFleet bool
	Key       string
}

// Skills lists the owner's skills, and then the fleet's.
func (s *Session) Skills() (all []skills.Skill, err error) {
	s.noteIfNoFleet()
	layers, err := s.layers(false)
	for _, l := range layers {
		all = append(all, skills.List(l)...)
	}
	return orEmpty(all), err
}

// AddSkill is for a person.
func (s *Session) AddSkill(ctx context.Context, in SkillInput) (skills.Skill, error) {
	l, err := s.layerToEdit(ctx, in.ThisFleet)
	dir, dirErr := home.Abs(in.Dir)
	settings, settingsErr := home.Load()
	if err = cmp.Or(err, dirErr, settingsErr); err != nil {
		return skills.Skill{}, err
	}
	return skills.Add(l, dir, leaks.OnThisMachine(settings), in.Key)
}

// RemoveSkill is for a person.
func (s *Session) RemoveSkill(ctx context.Context, in SkillInput) (skills.Skill, error) {
	l, err := s.layerToEdit(ctx, in.ThisFleet)
	if err != nil {
		return skills.Skill{}, err
	}
	var names []string
	shared := skills.List(l)
	for _, skill := range shared {
		names = append(names, skill.Name)
	}
	if i := slices.Index(names, in.Name); i >= 0 {
		return shared[i], skills.Remove(l, in.Name, in.Key)
	} else if l.Versions(state.SkillPrefix+in.Name) != nil { // removed already
		return skills.Skill{Name: in.Name, From: scopeOf(l)}, nil
	}
	return skills.Skill{}, fmt.Errorf("the %s has no skill %.70q (a fleet's needs --this-fleet): %s",
		scopeOf(l), in.Name, suggest.Among(in.Name, names))
}
