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
	h := host{Machine: nodetest.New(t, "desk"), t: t}
	old, plain := filepath.Join(h.Dir, "old"), filepath.Join(h.Dir, "plain")
	h.Must(os.WriteFile(plain, nil, 0o600))
	h.sh(h.Dir, `printf '#!/bin/sh\necho codex-cli 0.1.2; [ "$2" = --version ] || [ "$1" = --version ]' >old && chmod +x old`)
	h.Fleet("config", "set", "tools.codex.command", old)
	h.Fleet("config", "set", "tools.claude-code.command", plain)
	h.Fleet("config", "set", "tools.opencode.command", filepath.Join(h.Dir, "nowhere"))
	h.Fleet("init", "shop")
	h.Start()
	h.makeRepo()
	h.Fleet("repo", "add", h.repo, "--unconfined")

	require.Regexp(t, `(?s)plain: permission denied.*codex 0.1.2 is not supported.*no program "[^"]*nowhere"`, h.Fleet("hosts"))
	h.Refuses("on desk, codex 0.1.2 is not supported", "spawn", "api", "--prompt", "Refunds", "--repo", "shop", "--tool", "codex")
}
