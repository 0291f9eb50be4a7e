// Package home knows what belongs to one machine: its name, where it keeps its
// fleets and its own files, and its settings.
package home

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Dir returns the home: this machine's keys, settings and caches, which are
// never synced. It may not exist yet.
func Dir() (string, error) {
	// Not os.UserConfigDir: people publish that one, and Windows roams it.
	switch {
	case runtime.GOOS == "windows":
		return place("FLEET_HOME", "AppData", "Local", "fleet")
	case runtime.GOOS == "darwin":
		return place("FLEET_HOME", "Library", "Application Support", "fleet")
	case os.Getenv("FLEET_HOME") == "" && filepath.IsAbs(os.Getenv("XDG_DATA_HOME")):
		return filepath.Join(os.Getenv("XDG_DATA_HOME"), "fleet"), nil
	}
	return place("FLEET_HOME", ".local", "share", "fleet")
}

// Create returns the home, after making it if need be, for its owner alone.
func Create() (string, error) {
	dir, err := Dir()
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// Root returns the directory that holds one fleet for each topic. It may not
// exist yet.
func Root() (string, error) { return place("FLEET_ROOT", "fleet") }

// Machine returns this machine's name.
func Machine() string {
	if name := strings.TrimSpace(os.Getenv("FLEET_MACHINE")); name != "" {
		return name
	}
	host, _ := os.Hostname()
	return cmp.Or(host, "localhost")
}

// Abs makes a path absolute. It expands a leading ~, which reaches us from
// settings files and quoted arguments, where no shell did.
func Abs(path string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		user, err := os.UserHomeDir()
		return filepath.Join(user, path[1:]), err
	}
	return filepath.Abs(path)
}

// place returns the path in an environment variable, else one under the user's
// own directory.
func place(variable string, underUser ...string) (string, error) {
	if path := os.Getenv(variable); path != "" {
		return Abs(path)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w: set it, or set $%s", err, variable)
	}
	return filepath.Join(user, filepath.Join(underUser...)), nil
}

// SamePlace reports whether two paths lead to one file or directory.
func SamePlace(a, b string) bool {
	if a == b {
		return true
	}
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
