//go:build unix

package top_test

import (
	"context"
	"image/color"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/top/tty"
)

func TestMain(m *testing.M) {
	standin.Main()
	os.Exit(m.Run())
}

// host returns a machine whose node runs, with the stand-in as its tool.
func host(t *testing.T, name string) nodetest.Machine {
	m := nodetest.New(t, name)
	m.ConfigureForWork("agents.max", "12", "lead.bundle", "0")
	standin.Start(m)
	return m
}

// A screen is `fleet top` in a terminal.
type screen struct {
	*tty.Terminal
	t *testing.T
}

func open(t *testing.T, m nodetest.Machine, background color.Color, args ...string) screen {
	terminal, err := tty.Start(m.Command(append([]string{"top"}, args...)...), 80, 24, background)
	require.NoError(t, err)
	t.Cleanup(terminal.Close)
	return screen{terminal, t}
}

func (s screen) until(what string, holds func(string) bool) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 90*time.Second)
	defer cancel()
	require.NoError(s.t, s.Await(ctx, holds), "waiting for %s", what)
}

// shows waits until one screen matches every pattern.
func (s screen) shows(patterns ...string) {
	s.t.Helper()
	s.until(strings.Join(patterns, " and "), func(text string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return !regexp.MustCompile("(?m)" + pattern).MatchString(text) })
	})
}

func (s screen) lacks(text string) {
	s.t.Helper()
	s.until("no "+text, func(screen string) bool { return !strings.Contains(screen, text) })
}

// choose puts the cursor on the first row that has some words, once that row matches a pattern.
func (s screen) choose(words, pattern string) {
	s.t.Helper()
	s.Type("/\x15", words, tty.Enter)
	s.shows("only “"+regexp.QuoteMeta(words)+"”", "^[› ] "+pattern, "q quit")
	s.Type("g")
	s.shows("^› " + pattern)
}

// does presses a key, and waits for the outcome of its verb.
func (s screen) does(keys, outcome string) {
	s.t.Helper()
	s.Type(keys)
	s.shows("^ " + outcome + ".*\n.*q quit")
}
