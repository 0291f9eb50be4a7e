package fleettest

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/testbin"
)

// installed finds a program that .ci/install-agents put in its cache. PATH is
// never searched: a copy there has its owner's login.
func installed(t testing.TB, pattern string) string {
	t.Helper()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	found, _ := filepath.Glob(filepath.Join(cache, "fleet-ci", "agents", "node_modules", pattern))
	if len(found) == 0 {
		testbin.Missing(t, "the coding tools that .ci/install-agents installs")
	}
	return found[0]
}

// Inspect runs the official MCP inspector against `fleet mcp`, and returns the
// JSON that it prints.
func (m *Machine) Inspect(args ...string) string {
	m.t.Helper()
	m.link("node", testbin.Need(m.t, "node"))
	inspector := installed(m.t, "@modelcontextprotocol/inspector-cli/build/index.js")
	cmd := m.Command("node", append([]string{inspector, "fleet", "mcp"}, args...)...)
	cmd.Dir = filepath.Dir(inspector) // it looks for its package.json from there
	return m.succeed(cmd)
}

// NeedSandbox skips a test on a machine that cannot confine.
func NeedSandbox(t testing.TB) {
	t.Helper()
	if err := confine.Check(); err != nil {
		testbin.Missing(t, "a sandbox: "+err.Error())
	}
}
