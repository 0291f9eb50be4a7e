package fleettest

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/testbin"
)

// Machine is one user's computer: a scratch home, a project to work in, and
// an environment built from nothing, so that no login, key or conversation of
// whoever runs the tests can reach a tool.
type Machine struct {
	Home    string
	Project string
	// Env is the whole environment of every command. Tests may change it.
	Env map[string]string

	t   testing.TB
	bin string
}

// NewMachine makes a machine with fleet and fleetd on its PATH.
func NewMachine(t testing.TB, name string) *Machine {
	t.Helper()
	testbin.Need(t, "/bin/bash")
	dir := shortTempDir(t)
	m := &Machine{t: t, Home: filepath.Join(dir, "home"), Project: filepath.Join(dir, "project"), bin: filepath.Join(dir, "bin")}
	temp := filepath.Join(dir, "tmp")
	for _, d := range []string{m.Home, m.Project, m.bin, temp} {
		check(t, os.Mkdir(d, 0o700))
	}
	// Nothing listens on port 1, so a call to any other host fails at once.
	const noWayOut = "http://127.0.0.1:1"
	m.Env = map[string]string{
		"HOME": m.Home, "TMPDIR": temp, "XDG_RUNTIME_DIR": temp,
		"PATH":  strings.Join([]string{m.bin, testbin.Dir(t), "/usr/bin", "/bin"}, string(os.PathListSeparator)),
		"SHELL": "/bin/bash", "LANG": "C.UTF-8", "TERM": "xterm-256color",
		"HTTP_PROXY": noWayOut, "HTTPS_PROXY": noWayOut, "NO_PROXY": "127.0.0.1,localhost",
		"FLEET_MACHINE": name,
	}
	// These come first on PATH, and hide any copy that the user installed.
	for _, tool := range []string{"claude", "codex", "opencode"} {
		m.Install(tool, "echo '"+tool+" is not installed on this machine' >&2; exit 127")
	}
	return m
}

// shortTempDir leaves room for a socket's path, which holds about 100 bytes.
func shortTempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "ft") // t.TempDir holds the test's whole name
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	dir, err = filepath.EvalSymlinks(dir)
	check(t, err)
	return dir
}

// Install puts a shell script on the machine's PATH.
func (m *Machine) Install(name, script string) {
	m.t.Helper()
	path := filepath.Join(m.bin, name)
	_ = os.Remove(path) // it may be a link to a real tool
	check(m.t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func (m *Machine) link(name, program string) {
	path := filepath.Join(m.bin, name)
	_ = os.Remove(path)
	check(m.t, os.Symlink(program, path))
}

// Environ returns Env in the form that os/exec takes.
func (m *Machine) Environ() []string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(m.Env)) {
		list = append(list, key+"="+m.Env[key])
	}
	return list
}

// WriteFile writes a file, with the folders above it.
func (m *Machine) WriteFile(path, content string) {
	m.t.Helper()
	check(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(m.t, os.WriteFile(path, []byte(content), 0o600))
}

// ReadFile reads a file that must exist.
func (m *Machine) ReadFile(path string) string {
	m.t.Helper()
	content, err := os.ReadFile(path)
	check(m.t, err)
	return string(content)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
