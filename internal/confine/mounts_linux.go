package confine

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// mounts turns rules into bubblewrap's arguments.
type mounts struct {
	rules   rules
	args    []string
	files   []*os.File
	sealed  []string        // empty file systems to make read-only, once all within them is mounted
	rebuilt map[string]bool // see rebuild
}

func (m *mounts) build(user Env) error {
	m.rebuilt = map[string]bool{}
	m.markForRebuild(resolve(user.Place("", "")))
	m.markForRebuild(resolve(user.Place("XDG_CONFIG_HOME", ".config")))
	for _, r := range slices.Clone(m.rules) {
		if info, err := os.Stat(r.path); err == nil && !info.IsDir() && r.access >= redacted {
			m.markForRebuild(filepath.Dir(r.path))
		}
	}
	for i, r := range m.rules {
		if i+1 < len(m.rules) && m.rules[i+1].path == r.path {
			continue // overruled
		}
		if err := m.mount(r, m.rules[:i].at(filepath.Dir(r.path))); err != nil {
			return err
		}
	}
	for _, dir := range m.sealed {
		m.add("--remount-ro", dir)
	}
	return nil
}

func (m *mounts) markForRebuild(dir string) {
	if r := m.rules.at(dir); dir != "/" && isDir(dir) && (r.access == visible || r.access == readable) {
		m.rebuilt[dir] = true
		m.rules.insert(rule{path: dir, access: r.access})
	}
}

func (m *mounts) mount(r, outer rule) error {
	info, _ := os.Stat(r.path)
	absent := outer.access == hidden || outer.access == scratch
	switch {
	case r.access == linked:
		m.add("--symlink", string(r.content), r.path)
	case info == nil, r.access >= redacted && absent, r.access == hidden && outer.access == veiled: // nothing to show or to cover
	case r.access == veiled:
		m.addEmpty(r.path)
	case m.rebuilt[r.path]:
		m.rebuild(r.path)
	case r.access == scratch:
		m.add("--tmpfs", r.path)
	case r.access == writable:
		m.add("--bind", r.path, r.path)
	case r.access == redacted, r.content != nil:
		return m.addFile(r)
	case r.access != hidden:
		m.add("--ro-bind", r.path, r.path)
	case info.IsDir():
		m.addEmpty(r.path)
	case !m.rebuilt[filepath.Dir(r.path)]:
		m.add("--ro-bind", os.DevNull, r.path)
	}
	return nil
}

// rebuild mounts a directory's entries one by one, leaving out the hidden.
// A mount that only covers a file falls off when the file is replaced, as git
// does to ~/.git-credentials at each push, and cannot cover one made later.
func (m *mounts) rebuild(dir string) {
	const mostEntries = 1000 // bubblewrap takes 9,000 arguments
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) > mostEntries {
		delete(m.rebuilt, dir)
		m.add("--ro-bind", dir, dir)
		return
	}
	m.addEmpty(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if m.rules.at(path).path == path {
			continue // its own rule follows
		}
		if target, err := os.Readlink(path); err == nil {
			m.add("--symlink", target, path)
		} else {
			m.add("--ro-bind-try", path, path)
		}
	}
}

func (m *mounts) add(args ...string) { m.args = append(m.args, args...) }

func (m *mounts) addEmpty(dir string) {
	m.add("--tmpfs", dir)
	m.sealed = append(m.sealed, dir)
}

func (m *mounts) addFile(r rule) error {
	fd, err := unix.MemfdCreate("redacted", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), r.path)
	m.add("--ro-bind-data", strconv.Itoa(3+len(m.files)), r.path)
	m.files = append(m.files, file)
	if _, err := file.Write(r.content); err != nil {
		return err
	}
	_, err = file.Seek(0, io.SeekStart)
	return err
}
