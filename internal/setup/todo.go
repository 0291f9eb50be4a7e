package setup

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"unicode"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/home"
)

const grantTrust = "start Codex, and trust fleet's hooks under /hooks"

// ToDo returns what the user must still do after the changes.
func (t Target) ToDo(changes []Change) (steps []string) {
	changed := func(path string) bool {
		return slices.ContainsFunc(changes, func(c Change) bool { return c.Action != Keep && (path == "" || c.Path == path) })
	}
	if t.tool == conversation.Codex && t.project && changed("") {
		steps = append(steps, "Codex reads a project's settings only once you trust the project.")
	}
	if t.tool == conversation.Claude && t.project && changed(t.files[1].path) {
		steps = append(steps, "Claude Code will ask before it starts a project's MCP server: accept fleet.")
	}
	if profile := t.userFile.codexSettings().Profile; profile != "" {
		steps = append(steps, "Codex's sandbox follows your permission profile "+profile+": make sure that it can write "+t.root+".")
	}
	obstacles := t.obstacles()
	if t.tool == conversation.Codex && changed(t.files[0].path) && !slices.ContainsFunc(obstacles, func(p fleetfs.Problem) bool { return p.Fix == grantTrust }) {
		obstacles = append(obstacles, fleetfs.Problem{Cause: "Codex skips hooks that have changed", Fix: grantTrust})
	}
	for _, obstacle := range obstacles {
		steps = append(steps, obstacle.Cause+": "+obstacle.Fix+".")
	}
	if changed("") {
		steps = append(steps, "Restart any conversation that is open, then tell it to join a fleet.")
	}
	return steps
}

// obstacles returns what keeps mail from arriving, and only the user may mend.
func (t Target) obstacles() (problems []fleetfs.Problem) {
	add := func(path, cause, fix string) {
		problems = append(problems, fleetfs.Problem{Path: path, Cause: cause, Fix: fix})
	}
	if _, err := exec.LookPath("fleet"); err != nil {
		add("PATH", "Agents cannot run fleet", "add its directory to PATH")
	}
	if cause, fix := t.outdated(); cause != "" {
		add("PATH", cause, fix)
	}
	hooks := t.files[0]
	file, _ := hooks.read()
	doc, err := parseJSON(file.text)
	if err != nil {
		return problems
	}
	if t.tool == conversation.Claude {
		if off := false; doc.decode("/disableAllHooks", &off) && off {
			add(hooks.path, "disableAllHooks is on, so no mail arrives by itself", "turn it off")
		}
		return problems
	}
	settings := t.userFile.codexSettings()
	if _, err := exec.LookPath("codex"); err != nil {
		add("PATH", "An idle Codex is woken with `codex queue`, and there is no codex", "add its directory to PATH")
	}
	if on := settings.Features.Hooks; on != nil && !*on {
		add(t.userFile.path, "features.hooks is off, so no mail arrives by itself", "turn it on")
	}
	if !trusts(settings, hooks.path, doc) {
		add(hooks.path, "Codex skips hooks until you trust them", grantTrust)
	}
	return problems
}

// trusts reports whether the user has trusted each of fleet's hooks. Codex asks
// again by itself if one has changed since.
func trusts(settings codexSettings, path string, doc *jsonDoc) bool {
	for _, wanted := range hooksFor(conversation.Codex, "") {
		group, _ := wanted.find(doc)
		for i := range wanted.group.Hooks {
			trusted := false
			for key, state := range settings.Hooks.State {
				file, same := strings.CutSuffix(key, fmt.Sprintf(":%s:%d:%d", snakeCase(string(wanted.event)), group, i))
				trusted = trusted || same && state.Hash != "" && home.SamePlace(file, path)
			}
			if !trusted {
				return false
			}
		}
	}
	return true
}

func snakeCase(name string) string {
	var snake []rune
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			snake = append(snake, '_')
		}
		snake = append(snake, unicode.ToLower(r))
	}
	return string(snake)
}
