package fleettest

import (
	"encoding/json"
	"fmt"
	"path/filepath"
)

// codexConfig keeps the temp directory out of the sandbox: the machine lives
// there, and every test of what Codex may write would pass.
const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false

[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true

[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"

[analytics]
enabled = false

[features]
plugins = false
apps = false
shell_snapshot = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects.%s]
trust_level = "trusted"
`

// InstallCodex puts the pinned Codex on the machine, with its sandbox on and
// pointed at a new model, which it returns.
func (m *Machine) InstallCodex() *Model {
	m.t.Helper()
	m.link("codex", installed(m.t, "@openai/codex-*/vendor/*/bin/codex"))
	model := NewModel(m.t)
	m.WriteFile(m.CodexConfig(), fmt.Sprintf(codexConfig, model.URL, toJSON(m.Project)))
	return model
}

// CodexConfig is the path of the user's config.toml.
func (m *Machine) CodexConfig() string { return filepath.Join(m.Home, ".codex", "config.toml") }

// CodexHeadless starts one turn of Codex.
func (m *Machine) CodexHeadless(prompt string, flags ...string) *Process {
	m.t.Helper()
	return m.Start("codex", append(append([]string{"exec", "--skip-git-repo-check"}, flags...), prompt)...)
}

// CodexTerminal starts Codex as a person does, and waits for its prompt. It
// starts no daemon, which would outlive the test.
func (m *Machine) CodexTerminal(flags ...string) *Terminal {
	m.t.Helper()
	terminal := m.Terminal("codex", append(flags, "--no-daemon")...)
	terminal.Await("GPT-5.5")
	return terminal
}

// TrustCodexHooks does what a person does under /hooks. Codex silently skips
// a hook until then.
func (m *Machine) TrustCodexHooks() {
	m.t.Helper()
	config := m.ReadFile(m.CodexConfig())
	for _, hook := range m.codexHooks() {
		config += fmt.Sprintf("\n[hooks.state.%s]\ntrusted_hash = %q\n", toJSON(hook.Key), hook.CurrentHash)
	}
	m.WriteFile(m.CodexConfig(), config)
}

type codexHook struct{ Key, CurrentHash string }

func (m *Machine) codexHooks() []codexHook {
	m.t.Helper()
	server := m.Command("codex", "app-server")
	requests, err := server.StdinPipe()
	check(m.t, err)
	output, err := server.StdoutPipe()
	check(m.t, err)
	check(m.t, server.Start())
	defer func() {
		_ = requests.Close()
		_ = server.Wait()
	}()
	_, err = fmt.Fprintf(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"fleettest","version":"0"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}
`, toJSON(m.Project))
	check(m.t, err)
	for replies := json.NewDecoder(output); ; {
		var reply struct {
			ID     int
			Result struct {
				Data []struct {
					Hooks    []codexHook
					Warnings []string
					Errors   []struct{ Message string }
				}
			}
		}
		check(m.t, replies.Decode(&reply))
		if reply.ID != 2 {
			continue
		}
		found := reply.Result.Data
		if len(found) != 1 || len(found[0].Warnings)+len(found[0].Errors) > 0 {
			m.t.Fatalf("Codex does not accept its hooks: %+v", found)
		}
		return found[0].Hooks
	}
}
