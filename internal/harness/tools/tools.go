// Package tools finds the harness for a tool's name.
package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/acp"
	"github.com/fleetfs/fleet/internal/harness/claude"
	"github.com/fleetfs/fleet/internal/harness/codex"
	"github.com/fleetfs/fleet/internal/harness/launch"
	"github.com/fleetfs/fleet/internal/harness/release"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/suggest"
)

var builtIn = []launch.Tool{claude.Tool, codex.Tool, acp.OpenCode}

// Names lists the tools that fleet knows, installed or not, and then the ACP
// agents that the owner has added.
func Names(settings home.Settings) (names []string) {
	for _, tool := range builtIn {
		names = append(names, tool.Name)
	}
	for _, name := range settings.Names(home.ToolCommand) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Find returns a tool's harness. Its Probe tells whether the tool is installed.
func Find(settings home.Settings, name string) (harness.Harness, error) {
	setting, tool := home.ToolCommand.For(name), launch.Tool{Product: release.Product{Name: name}}
	if i := slices.IndexFunc(builtIn, func(t launch.Tool) bool { return t.Name == name }); i >= 0 {
		tool = builtIn[i]
	}
	command, err := split(settings.Get(setting))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", setting.Key, err)
	case len(command) == 1 && tool.Command != nil:
		tool.Command = append(command, tool.Command[1:]...)
	case len(command) > 0:
		tool.Command = command
	case tool.Command == nil:
		return nil, fmt.Errorf("unknown tool %.60q: %s", name, suggest.Among(name, Names(settings)))
	}
	switch name {
	case claude.Tool.Name:
		return claude.Harness{Tool: tool}, nil
	case codex.Tool.Name:
		return codex.Harness{Tool: tool}, nil
	}
	return acp.Harness{Tool: tool}, nil
}

// split reads a command as a shell would, unless the whole of it names a file.
func split(command string) (words []string, err error) {
	if path := expand(command); filepath.IsAbs(path) {
		if _, err := os.Stat(path); err == nil {
			return []string{path}, nil
		}
	}
	words, err = shellquote.Split(command)
	for i := range words {
		words[i] = expand(words[i])
	}
	return words, err
}

func expand(word string) string {
	if path, err := home.Abs(word); err == nil && strings.HasPrefix(word, "~/") {
		return path
	}
	return word
}
