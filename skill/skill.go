// Package skill holds the instructions that teach a coding agent to use fleet,
// and installs them.
package skill

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

// Files holds SKILL.md and its references.
//
//go:embed SKILL.md references
var Files embed.FS

// Edits holds the texts to install in place of some of the Files, by path.
type Edits map[string]string

func (e Edits) read(name string) []byte {
	if text, edited := e[name]; edited {
		return []byte(text)
	}
	data, _ := Files.ReadFile(name)
	return data
}

// manifest lists the hashes of what was installed, to tell an older version of
// ours from a copy that the user has edited.
const manifest = ".installed"

// Installed says where the skill was put for one tool.
type Installed struct {
	Tool string `json:"tool"`
	Dir  string `json:"dir"`
	// Kept lists the backups of files that the user had edited.
	Kept []string `json:"kept,omitempty"`
}

// InstallForUser installs the skill for Claude Code and for Codex, neither of
// which reads the other's directory.
func InstallForUser(edits Edits) ([]Installed, error) {
	user, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	installed := []Installed{
		{Tool: "Claude Code", Dir: filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(user, ".claude")), "skills", "fleet")},
		{Tool: "Codex", Dir: filepath.Join(user, ".agents", "skills", "fleet")},
	}
	for i := range installed {
		if installed[i].Kept, err = Install(installed[i].Dir, edits); err != nil {
			return nil, err
		}
	}
	return installed, nil
}

// Install writes the skill into dir. It returns the backups that it made of
// files that the user had edited.
func Install(dir string, edits Edits) (kept []string, err error) {
	listed, _ := os.ReadFile(filepath.Join(dir, manifest)) // without it, any difference counts as an edit
	ours := strings.Fields(string(listed))
	var hashes []string
	err = fs.WalkDir(Files, ".", func(name string, entry fs.DirEntry, _ error) error {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if entry.IsDir() {
			return os.MkdirAll(path, 0o777)
		}
		data := edits.read(name)
		hashes = append(hashes, protocol.Hash(data))
		old, err := os.ReadFile(path)
		switch hash := protocol.Hash(old); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil || hash == protocol.Hash(data):
			return err
		case !slices.Contains(ours, hash):
			kept = append(kept, path+"."+hash[:8]+".bak")
			if err := durable.Replace(kept[len(kept)-1], old, 0o666); err != nil {
				return err
			}
		}
		return durable.Replace(path, data, 0o666)
	})
	if err != nil {
		return nil, err
	}
	return kept, durable.Replace(filepath.Join(dir, manifest), []byte(strings.Join(hashes, "\n")+"\n"), 0o666)
}
