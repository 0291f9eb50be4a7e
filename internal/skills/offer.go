package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/protocol"
)

// repositoryDirs are where the tools keep a repository's skills. Each reads its own.
func repositoryDirs() []string {
	return []string{".opencode/skills", ".codex/skills", ".agents/skills", ".claude/skills"}
}

// readsItself reports whether a tool tells its model of the skills in a directory.
func readsItself(tool, dir string) bool {
	return tool == "claude-code" && dir == ".claude/skills" || tool == "codex" && (dir == ".agents/skills" || dir == ".codex/skills")
}

// Dir is where a machine keeps the skills of a fleet's agents, who may read it.
func Dir(l *ledger.Ledger) string { return filepath.Join(l.Home(), "skills", l.Fleet.Topic()) }

// Offer installs the owner's skills and the fleet's, and returns them with those
// of a checkout, less any that the tool finds by itself. The error names those
// that had to be left out.
func Offer(l *ledger.Ledger, checkout, tool string) (offered []Skill, problems error) {
	layers, problems := l.Layers()
	byName := map[string]Skill{}
	for _, layer := range layers {
		for _, skill := range List(layer) {
			byName[skill.Name] = skill
		}
	}
	found, known := inCheckout(checkout, tool)
	maps.Copy(byName, found)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		skill := byName[name]
		if known[name] {
			continue
		}
		if skill.source != nil {
			if err := skill.install(Dir(l)); err != nil {
				problems = errors.Join(problems, fmt.Errorf("the skill %s is left out: %w", name, err))
				continue
			}
		}
		offered = append(offered, skill)
	}
	return offered, problems
}

// inCheckout reads files that an agent may have written, so it follows no link out.
func inCheckout(checkout, tool string) (found map[string]Skill, known map[string]bool) {
	const most = 200
	found, known = map[string]Skill{}, map[string]bool{}
	folder, err := fleetfs.OpenFolder(checkout)
	if err != nil {
		return found, known
	}
	defer folder.Close()
	for _, dir := range repositoryDirs() {
		names, _ := folder.Names(dir)
		for _, name := range names[:min(len(names), most)] {
			main := path.Join(dir, name, mainFile)
			data, _ := folder.ReadFile(main, protocol.MaxBody)
			if skill, err := describe(name, data); err == nil {
				skill.From, skill.Path = Repository, folder.Path(main)
				found[skill.Name], known[skill.Name] = skill, known[skill.Name] || readsItself(tool, dir)
			}
		}
	}
	return found, known
}

// install puts this version of a skill in a directory that never changes again,
// so that a running agent keeps it, whatever happens to the folder.
func (s *Skill) install(under string) error {
	dir := filepath.Join(under, s.Name+"."+protocol.DerivedID(fmt.Sprint(s.files)))
	s.Path = filepath.Join(dir, mainFile)
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	staged := dir + "." + protocol.NewID()
	if err := os.MkdirAll(staged, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	if err := s.copyTo(staged); err != nil {
		return err
	}
	err := durable.Move(staged, dir)
	if _, absent := os.Stat(dir); absent == nil { // another run may be first
		return nil
	}
	return err
}

// ErrIncomplete is wrapped when a file of a skill is not in the folder.
var ErrIncomplete = errors.New("has not arrived, or was changed after it was signed")

func (s *Skill) copyTo(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range s.files {
		data, err := s.source.Fleet.ReadFile(blobsDir+"/"+f.Hash, mostBytes)
		if err != nil || protocol.Hash(data) != f.Hash {
			return fmt.Errorf("%s %w", f.Path, ErrIncomplete)
		}
		perm := fs.FileMode(0o600)
		if f.Executable {
			perm = 0o700
		}
		if err := errors.Join(root.MkdirAll(path.Dir(f.Path), 0o700), durable.Create(root, f.Path, data, perm)); err != nil {
			return err
		}
	}
	return nil
}
