//go:build unix

package top_test

import (
	"image/color"
	"os"
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
)

func TestFleetsComeAndGoWithNoNode(t *testing.T) {
	t.Parallel()
	m := nodetest.New(t, "desk")
	s := open(t, m, color.Black)
	s.shows("There is no fleet")
	m.Fleet("init", "shop")
	m.Fleet("join", "--as", "api")
	m.Fleet("status", "--as", "api", "busy", "--task", "refunds")
	s.shows("fleet shop", "the node is down", "^› api +busy .* refunds")
	s.Paste("q")
	s.shows("nowhere to paste")
	s.Type("?")
	s.shows("choose a row", "keep the draft")
	s.Type("\x1b")
	s.shows("^› api")

	var overview ops.Overview
	m.Must(m.JSON(&overview, "top"))
	require.Equal(t, "refunds", overview.Agents[0].Task)
	require.NoError(t, os.RemoveAll(m.Path("shop")))
	s.shows("There is no fleet")
	s.Type("\x03")
	require.NoError(t, s.Wait())
}

func TestAPromptInAnotherTerminal(t *testing.T) {
	t.Parallel()
	m := nodetest.New(t, "desk")
	m.Fleet("init", "blog")
	m.Fleet("init", "shop")
	m.Fleet("join", "--as", "api", "--fleet", "shop")
	s := open(t, m, color.Black)
	s.shows("fleet shop", "^› api")
	s.Type("f")
	s.shows("fleet blog", "Agents +none")
	require.NotContains(t, s.Screen(), "no one has joined")

	m.AskInTerminal("shop", "api")
	s.shows("^› shop/api +terminal .*to allow Bash", "own terminal")
	require.NotContains(t, s.Screen(), "answer  ")
	m.Fleet("status", "--as", "api", "--fleet", "shop", "busy")
	s.lacks("to allow Bash")
}

func TestColoursSuitTheBackground(t *testing.T) {
	t.Parallel()
	m := nodetest.New(t, "desk")
	m.Fleet("init", "shop")
	m.Fleet("join", "--as", "api")
	for background, chosenRow := range map[color.Color]string{color.Black: "48;5;236", color.White: "48;5;254"} {
		s := open(t, m, background)
		s.until(chosenRow, func(string) bool { return strings.Contains(s.Look((*vt.Emulator).Render), chosenRow) })
	}
	m.Env = append(m.Env, "NO_COLOR=1")
	s := open(t, m, color.Black)
	s.shows("^› api")
	require.NotRegexp(t, `[34]8;5;|\[3\dm`, s.Raw())
}

func TestItSaysWhyItCannotOpen(t *testing.T) {
	t.Parallel()
	m := nodetest.New(t, "desk")
	m.Fleet("init", "shop")
	m.Refuses("needs a terminal", "top")
	m.Refuses("only a person", "top", "--as", "api")
	s := open(t, m, color.Black, "--fleet", "shoq")
	require.Error(t, s.Wait())
	require.Contains(t, s.Screen(), "no fleet shoq")
}
