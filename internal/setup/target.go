package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/home"
)

// A Target is one tool's settings, for the user or for one project.
type Target struct {
	tool    conversation.Tool
	project bool

	top, skillDir, root string
	files               []settingsFile
	// userFile is where Codex keeps its trust, even for a project.
	userFile settingsFile
}

// Tools lists the names that For takes.
func Tools() []string { return []string{"claude", "codex"} }

// For finds the files of a tool: the user's, or those of the project that holds
// the working directory.
func For(tool string, project bool) (Target, error) {
	user, userErr := os.UserHomeDir()
	root, rootErr := home.Root()
	program, programErr := programPath()
	if err := cmp.Or(userErr, rootErr, programErr); err != nil {
		return Target{}, err
	}
	t := Target{project: project, top: user, root: root}
	if project {
		here, err := os.Getwd()
		if err != nil {
			return Target{}, err
		}
		t.top = here
		if checkout, ok := git.Top(here); ok && !home.SamePlace(checkout, user) { // dotfiles are often a checkout
			t.top = checkout
		}
		if home.SamePlace(t.top, user) {
			return Target{}, errHomeIsNoProject
		}
		program = "fleet" // these files are shared with people whose paths differ
	}
	switch tool {
	case "claude", string(conversation.Claude):
		t.forClaude(program)
	case "codex":
		t.forCodex(user, program)
	default:
		return Target{}, fmt.Errorf("unknown tool %.60q: use claude or codex; for any other, see `fleet wake --help`", tool)
	}
	return t, nil
}

var errHomeIsNoProject = errors.New("this is your home directory: run it in a project, or leave out --project")

func (t *Target) forClaude(program string) {
	dir, servers := filepath.Join(t.top, ".claude"), filepath.Join(t.top, ".claude.json")
	if t.project {
		servers = filepath.Join(t.top, ".mcp.json")
	} else if moved := os.Getenv("CLAUDE_CONFIG_DIR"); moved != "" {
		dir, servers = moved, filepath.Join(moved, ".claude.json")
	}
	t.tool, t.skillDir = conversation.Claude, filepath.Join(dir, "skills", "fleet")
	t.files = []settingsFile{
		{path: filepath.Join(dir, "settings.json"), holds: "hooks, permission for mail tools", edits: jsonEdits{hooks: hooksFor(t.tool, program), rules: claudeRules()}},
		{path: servers, holds: "MCP server", edits: jsonEdits{server: new(claudeServerFor(program))}},
	}
}

func (t *Target) forCodex(user, program string) {
	dir := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(user, ".codex"))
	t.userFile = settingsFile{path: filepath.Join(dir, "config.toml")}
	roots := []string{t.root}
	if t.project {
		dir = filepath.Join(t.top, ".codex")
		if relative, err := filepath.Rel(user, t.root); err == nil && filepath.IsLocal(relative) {
			roots[0] = "~/" + filepath.ToSlash(relative)
		}
	}
	t.tool, t.skillDir = conversation.Codex, filepath.Join(t.top, ".agents", "skills", "fleet")
	config := settingsFile{path: filepath.Join(dir, "config.toml"), holds: "MCP server, " + roots[0] + " writable in the sandbox"}
	// A project's list hides the user's, so a new one starts as a copy of it.
	if users := t.userFile.codexSettings(); t.project && config.codexSettings().Sandbox.Roots == nil {
		roots = append(roots, slices.DeleteFunc(users.Sandbox.Roots, func(root string) bool { return root == t.root || root == roots[0] })...)
	}
	config.edits = codexEdits{program, roots}
	t.files = []settingsFile{
		{path: filepath.Join(dir, "hooks.json"), holds: "hooks", edits: jsonEdits{hooks: hooksFor(t.tool, program)}, noMark: true},
		config,
	}
}

func (f settingsFile) codexSettings() codexSettings {
	file, _ := f.read()
	settings, _ := readCodexSettings(file.text)
	return settings
}

// programPath is absolute, as a tool started from a desktop has a bare PATH. It
// prefers the name on PATH, which a package manager keeps across upgrades.
func programPath() (string, error) {
	self, err := os.Executable()
	if onPath, lookErr := exec.LookPath("fleet"); lookErr == nil && home.SamePlace(onPath, self) {
		return filepath.Abs(onPath)
	}
	if err == nil && !isFleet(self) {
		err = fmt.Errorf("this program is %s, and must be named fleet for agents to call it", self)
	}
	return self, err
}
