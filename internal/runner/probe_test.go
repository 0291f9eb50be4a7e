package runner_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/nodetest"
)

func TestAToolThatCannotBeUsedSaysWhy(t *testing.T) {
	t.Parallel()
	m := nodetest.New(t, "desk")
	old, plain := filepath.Join(m.Dir, "old"), filepath.Join(m.Dir, "plain")
	m.Must(os.WriteFile(plain, nil, 0o600))
	m.Shell(`printf '#!/bin/sh\necho codex-cli 0.1.2; [ "$1" = --version ]' >old && chmod +x old`)
	m.Fleet("config", "set", "tools.codex.command", old)
	m.Fleet("config", "set", "tools.claude-code.command", plain)
	m.Fleet("config", "set", "tools.opencode.command", filepath.Join(m.Dir, "nowhere"))
	m.Fleet("init", "shop")
	checkout, _ := m.Start().MakeRepo()
	m.Fleet("repo", "add", checkout, "--unconfined")

	require.Regexp(t, `(?s)plain: permission denied.*codex 0.1.2 is not supported.*no program "[^"]*nowhere"`, m.Fleet("machines"))
	m.Refuses("on desk, codex 0.1.2 is not supported", "spawn", "api", "--prompt", "Refunds", "--repo", "shop", "--tool", "codex")
}
