package setup

import (
	"os/exec"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/skill"
)

// Check returns what is wrong with each tool that has been set up, for the user
// or for the project that holds the working directory.
func Check() (problems []fleetfs.Problem) {
	for _, tool := range Tools() {
		for _, project := range []bool{false, true} {
			t, err := For(tool, project)
			if err != nil || !t.isSetUp() {
				continue
			}
			command := "fleet setup " + tool
			if project {
				command += " --project"
			}
			problems = slices.Concat(problems, t.damage("run `"+command+"`"), t.obstacles())
		}
	}
	return problems
}

func (t Target) isSetUp() bool {
	return slices.ContainsFunc(t.files, func(file settingsFile) bool {
		found, _ := file.read()
		return file.edits.survey(found.text).present
	})
}

// damage returns what running setup again would mend.
func (t Target) damage(fix string) (problems []fleetfs.Problem) {
	repair := func() error {
		changes, err := t.Install()
		if err != nil {
			return err
		}
		return Apply(changes)
	}
	add := func(path, cause string) {
		problems = append(problems, fleetfs.Problem{Path: path, Cause: cause, Fix: fix, Repair: repair})
	}
	if _, current := skill.Check(t.skillDir, prompts.For(nil).Skill()); !current {
		add(t.skillDir, "the skill is missing, or from another version of fleet")
	}
	for _, file := range t.files {
		was, err := file.read()
		if err == nil {
			_, err = file.edits.install(was.text)
		}
		found := file.edits.survey(was.text)
		switch _, gone := exec.LookPath(found.program); {
		case err != nil:
			problems = append(problems, fleetfs.Problem{Path: file.path, Cause: err.Error(), Fix: "then " + fix})
		case len(found.missing) > 0:
			add(file.path, "it lacks "+strings.Join(found.missing, ", "))
		case found.program != "" && gone != nil && !t.project:
			add(file.path, "it runs "+found.program+", which is gone")
		}
	}
	return problems
}
