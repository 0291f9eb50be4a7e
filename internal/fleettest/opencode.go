package fleettest

import (
	"fmt"
	"maps"
	"path/filepath"
)

const openCodeConfig = `{
  "$schema": "https://opencode.ai/config.json",
  "model": "anthropic/claude-sonnet-4-5",
  "small_model": "anthropic/claude-sonnet-4-5",
  "share": "disabled",
  "snapshot": false,
  "agent": {"title": {"disable": true}},
  "enabled_providers": ["anthropic"],
  "provider": {"anthropic": {"options": {"baseURL": "%s/opencode/v1", "apiKey": "dummy"}}}
}
`

// InstallOpenCode puts the pinned OpenCode on the machine, pointed at a new
// model, which it returns.
func (m *Machine) InstallOpenCode() *Model {
	m.t.Helper()
	m.link("opencode", installed(m.t, "opencode-*/bin/opencode"))
	model := NewModel(m.t)
	maps.Copy(m.Env, map[string]string{
		"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS": "1", "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
	})
	m.WriteFile(m.OpenCodeConfig(), fmt.Sprintf(openCodeConfig, model.URL))
	return model
}

// OpenCodeConfig is the path of the user's opencode.json.
func (m *Machine) OpenCodeConfig() string {
	return filepath.Join(m.Home, ".config", "opencode", "opencode.json")
}

// openCode is the Messages API with OpenCode's names for the tools.
type openCode struct{}

func (openCode) shell(command string) toolCall {
	return toolCall{name: "bash", input: map[string]string{"command": command, "description": "a command"}}
}

func (openCode) create(path, line string) toolCall {
	return toolCall{name: "write", input: map[string]string{"filePath": path, "content": line + "\n"}}
}

func (openCode) stream(events eventStream, model, text string, call *toolCall) {
	if call != nil && call.server != "" {
		call = &toolCall{name: call.server + "_" + call.name, input: call.input}
	}
	anthropic{}.stream(events, model, text, call)
}
