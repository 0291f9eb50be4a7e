package stage

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Process is a row of the run's process table, which holds no stranger.
type Process struct {
	PID     int
	Args    []string
	Machine string // none for the run's own helpers
}

// Processes lists those that live.
func Processes() (all []Process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		p := Process{}
		p.PID, _ = strconv.Atoi(entry.Name())
		line := p.read("cmdline")
		if p.PID == 0 || line == "" {
			continue
		}
		p.Args = strings.Split(strings.TrimSuffix(line, "\x00"), "\x00")
		p.Args[0] = filepath.Base(p.Args[0])
		if _, rest, found := strings.Cut("\x00"+p.read("environ"), "\x00FLEET_MACHINE="); found {
			p.Machine, _, _ = strings.Cut(rest, "\x00")
		}
		all = append(all, p)
	}
	return all
}

func (p Process) path(name string) string { return filepath.Join("/proc", strconv.Itoa(p.PID), name) }

func (p Process) read(name string) string {
	data, _ := os.ReadFile(p.path(name))
	return string(bytes.TrimSpace(data))
}

// Is reports whether its command line starts with some words.
func (p Process) Is(words ...string) bool {
	return len(p.Args) >= len(words) && slices.Equal(p.Args[:len(words)], words)
}

// Kill is `kill -9`. It reports whether the process was still there.
func (p Process) Kill() bool {
	handle, err := os.FindProcess(p.PID)
	if err != nil {
		return false
	}
	defer handle.Release() //nolint:errcheck // it cannot fail
	return handle.Kill() == nil
}

// Freeze stops it for good. Killed, it might be started again.
func (p Process) Freeze() { _ = exec.Command("sh", "-c", "kill -STOP "+strconv.Itoa(p.PID)).Run() }

// Status returns a number in its status file, such as RssAnon in KiB.
func (p Process) Status(field string) int {
	_, rest, _ := strings.Cut(p.read("status"), "\n"+field+":")
	number, _ := strconv.Atoi(append(strings.Fields(rest), "")[0])
	return number
}

// OpenFiles counts its file descriptors.
func (p Process) OpenFiles() int {
	entries, _ := os.ReadDir(p.path("fd"))
	return len(entries)
}
