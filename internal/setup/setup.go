// Package setup puts fleet's skill, hooks and MCP server into the settings of
// Claude Code and Codex, and takes them out again. It changes nothing else in
// those files, not even their layout.
package setup

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/skill"
)

// An Action is what happens to a file.
type Action string

// The actions of a Change.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
	Keep   Action = "keep"
)

// A Change is one file's part in a setup or a removal.
type Change struct {
	Action Action `json:"action"`
	Path   string `json:"path"`
	Holds  string `json:"holds"`

	apply func() error
}

// Apply makes the changes that Install or Remove planned.
func Apply(changes []Change) error {
	for _, change := range changes {
		if change.Action == Keep {
			continue
		}
		if err := change.apply(); err != nil {
			return err
		}
	}
	return nil
}

// Install plans the setup. A file that it cannot edit fails the whole plan, so
// that nothing is left half done.
func (t Target) Install() ([]Change, error) {
	changes := []Change{{Action: Keep, Path: t.skillDir, Holds: "skill", apply: func() error {
		_, err := skill.Install(t.skillDir, prompts.For(nil).Skill())
		return err
	}}}
	if present, current := skill.Check(t.skillDir, prompts.For(nil).Skill()); !present {
		changes[0].Action = Create
		if _, err := os.Stat(filepath.Join(t.skillDir, "SKILL.md")); err == nil {
			changes[0].Action, changes[0].Holds = Update, "skill; your own SKILL.md is kept beside it, and --remove puts it back"
		}
	} else if !current {
		changes[0].Action = Update
	}
	if _, err := os.Stat(t.root); err != nil { // a sandbox cannot be given what does not exist
		changes = append(changes, Change{Create, t.root, "your fleets", func() error { return os.MkdirAll(t.root, 0o777) }})
	}
	return t.plan(changes, installIn)
}

// Remove plans the undoing of Install. The fleets stay.
func (t Target) Remove() ([]Change, error) {
	changes, err := t.plan(nil, t.removeFrom)
	if present, _ := skill.Check(t.skillDir, nil); present {
		changes = append(changes, Change{Delete, t.skillDir, "skill", func() error {
			defer t.removeEmptyDirs(t.skillDir)
			return skill.Remove(t.skillDir)
		}})
	}
	return changes, err
}

func (t Target) plan(changes []Change, planOne func(settingsFile, content) (Change, error)) ([]Change, error) {
	for _, file := range t.files {
		was, err := file.read()
		if err != nil {
			return nil, file.blame(err)
		}
		change, err := planOne(file, was)
		if err == nil && change.Action != Keep && file.readOnly() {
			err = errors.New("it is read-only")
		}
		if err != nil {
			return nil, file.blame(err)
		}
		changes = append(changes, change)
	}
	return changes, nil
}
