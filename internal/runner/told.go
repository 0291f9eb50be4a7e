package runner

import (
	"maps"
	"slices"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/tasks"
)

// describe records a tool's description once, however often the client connects.
func (r *run) describe(prompt, text string) {
	if _, again := r.described.LoadOrStore(prompt, true); !again {
		telling := tasks.Telling{Attempt: r.task.Attempt, As: tasks.AsTool, Prompts: []string{prompt}, Text: text}
		r.actor.noteTold(telling)
	}
}

// lacks lists what a person has in the same coding tool, and a run has not.
func lacks(tool string, spec harness.Spec) []string {
	missing := []string{"subagents", "background tasks", "the tool's own memory"}
	names := map[harness.Ability]string{
		harness.ReadFiles: "reading files", harness.EditFiles: "editing files", harness.Shell: "a shell",
		harness.Web: "the web", harness.Skills: "skills", harness.AskPerson: "the tool's own questions and plans",
	}
	if tool == "codex" && spec.Can(harness.ReadFiles) { // it reads them with its shell
		delete(names, harness.Shell)
	}
	for _, ability := range slices.Sorted(maps.Keys(names)) {
		if !spec.Can(ability) {
			missing = append(missing, names[ability])
		}
	}
	return missing
}

func (a *actor) noteTold(telling tasks.Telling) {
	a.warn("cannot record what it was told", a.transcript.recordTelling(telling))
}
