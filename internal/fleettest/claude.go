package fleettest

import (
	"fmt"
	"maps"
	"path/filepath"
)

// InstallClaude puts the pinned Claude Code on the machine, past its first-run
// questions and pointed at a new model, which it returns.
func (m *Machine) InstallClaude() *Model {
	m.t.Helper()
	m.link("claude", installed(m.t, "@anthropic-ai/claude-code-*/claude"))
	model := NewModel(m.t)
	maps.Copy(m.Env, map[string]string{
		"ANTHROPIC_BASE_URL":      model.URL,
		"ANTHROPIC_API_KEY":       "dummy",
		"CLAUDE_CODE_TMPDIR":      m.Env["TMPDIR"],
		"CLAUDE_CODE_MAX_RETRIES": "1",
		"DISABLE_AUTOUPDATER":     "1",
		"DISABLE_ERROR_REPORTING": "1",
		"DISABLE_TELEMETRY":       "1",

		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
	})
	m.WriteFile(filepath.Join(m.Home, ".claude.json"), fmt.Sprintf(`{
  "hasCompletedOnboarding": true,
  "customApiKeyResponses": {"approved": ["dummy"]},
  "projects": {%s: {"hasTrustDialogAccepted": true}}
}
`, toJSON(m.Project)))
	return model
}

// claudeFlags name the permission mode, or Claude Code offers another in a dialog.
var claudeFlags = []string{"--model", "sonnet", "--permission-mode", "acceptEdits"}

// ClaudeHeadless starts one turn of Claude Code, allowed to use its shell.
func (m *Machine) ClaudeHeadless(prompt string, flags ...string) *Process {
	m.t.Helper()
	args := append([]string{"-p", prompt, "--allowedTools", "Bash"}, claudeFlags...)
	return m.Start("claude", append(args, flags...)...)
}

// ClaudeTerminal starts Claude Code as a person does, and waits for its prompt.
func (m *Machine) ClaudeTerminal(flags ...string) *Terminal {
	m.t.Helper()
	terminal := m.Terminal("claude", append(flags, claudeFlags...)...)
	terminal.Await("accept edits on")
	return terminal
}
