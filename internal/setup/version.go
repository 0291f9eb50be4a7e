package setup

import (
	"context"
	"os/exec"
	"time"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/harness/release"
)

// outdated returns why the tool on PATH is too old, and the remedy. An old one
// skips the hooks that it does not know, and says nothing.
func (t Target) outdated() (cause, fix string) {
	program, product := "claude", release.ClaudeCode
	if t.tool == conversation.Codex {
		program, product = "codex", release.Codex
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	said, _ := exec.CommandContext(ctx, program, "--version").Output() // an editor may have a copy of its own
	if version := release.VersionIn(string(said)); version != "" {
		return product.Lacks(version)
	}
	return "", ""
}
