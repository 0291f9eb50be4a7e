// Package skills shares a person's skills between their machines, and finds the
// ones that an agent should be told of.
//
// A skill is a directory with a SKILL.md. Its files are stored under their
// hashes, and a signed record lists them.
package skills

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fleetfs/fleet/internal/leaks"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

const (
	mainFile  = "SKILL.md"
	blobsDir  = "skills"
	mostFiles = 500
	mostBytes = 16 << 20
)

// Where a skill is from. A later one hides an earlier one of the same name.
const (
	Owner      = "owner"
	Fleet      = "fleet"
	Repository = "repository"
)

// A Skill is know-how that an agent reads when it needs it.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	From        string `json:"from"`
	// Path is its SKILL.md, once it is installed.
	Path string `json:"-"`

	files  []file
	source *ledger.Ledger
}

type manifest struct {
	Description string `json:"description"`
	Files       []file `json:"files"`
}

type file struct {
	Path       string `json:"path"`
	Hash       string `json:"sha256"`
	Executable bool   `json:"executable,omitempty"`
}

// Add signs the skill in a directory, in place of any of the same name.
func Add(l *ledger.Ledger, dir string, secrets []leaks.Secret, key string) (Skill, error) {
	contents, files, err := readDir(dir, secrets)
	if err != nil {
		return Skill{}, fmt.Errorf("%s: %w", dir, err)
	}
	skill, err := describe(filepath.Base(dir), contents[mainFile])
	if err != nil {
		return Skill{}, fmt.Errorf("%s: %w", filepath.Join(dir, mainFile), err)
	}
	for _, f := range files { // before the record that names them
		if err := l.Fleet.WriteFile(blobsDir+"/"+f.Hash, contents[f.Path]); err != nil {
			return Skill{}, err
		}
	}
	text, _ := json.Marshal(manifest{skill.Description, files}) // text always encodes
	_, err = l.Revise(ledger.Revision{Subject: state.SkillPrefix + skill.Name, Text: string(text), Key: key})
	skill.From = from(l)
	return skill, err
}

func readDir(dir string, secrets []leaks.Secret) (contents map[string][]byte, files []file, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, errors.New("give the directory that holds the skill's " + mainFile)
	}
	defer root.Close()
	if _, err := root.Stat(mainFile); err != nil {
		return nil, nil, errors.New("it is not a skill, as it has no " + mainFile)
	}
	contents, total := map[string][]byte{}, int64(0)
	err = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if hidden := err == nil && path != "." && strings.HasPrefix(entry.Name(), "."); hidden && entry.IsDir() {
			return fs.SkipDir
		} else if err != nil || hidden || entry.IsDir() {
			return err
		}
		info, err := root.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a file inside the skill: put a copy in its place", path)
		}
		if total += info.Size(); total > mostBytes || len(files) == mostFiles {
			return fmt.Errorf("a skill is limited to %d files and %s", mostFiles, protocol.Size(mostBytes))
		}
		data, err := root.ReadFile(path)
		if text := protocol.Text(data); path == mainFile {
			data = []byte(text)
		}
		if secret := leaks.Find(string(data), secrets); secret != "" && !bytes.ContainsRune(data, 0) {
			return fmt.Errorf("%s holds %s, which every agent would be given: remove it", path, secret)
		}
		contents[path], files = data, append(files, file{path, protocol.Hash(data), info.Mode()&0o100 != 0})
		return err
	})
	return contents, files, err
}

// describe reads the front matter of a SKILL.md.
func describe(dirName string, data []byte) (Skill, error) {
	var front struct{ Name, Description string }
	first, rest, _ := strings.Cut(protocol.Text(data), "\n")
	opened := strings.TrimRight(first, " \t") == "---"
	header, _, closed := strings.Cut(rest, "\n---")
	if yaml.Unmarshal([]byte(header), &front) != nil { // the tools take a description with a bare colon in it
		fields := protocol.ParseFields([]byte(header))
		front.Name, front.Description = fields.Get("name"), fields.Get("description")
	}
	const longestName, longestDescription = 64, 1024
	name, description := protocol.Slug(cmp.Or(front.Name, dirName)), []rune(strings.Join(strings.Fields(front.Description), " "))
	if !opened || !closed || len(description) == 0 {
		return Skill{}, errors.New("it must start with `description: when to use it` between two lines of ---")
	} else if name == "" || len(name) > longestName {
		return Skill{}, fmt.Errorf("give it a `name:` of up to %d letters, digits and dashes", longestName)
	}
	return Skill{Name: name, Description: string(description[:min(len(description), longestDescription)])}, nil
}

// Remove ends the sharing of a skill.
func Remove(l *ledger.Ledger, name, key string) error {
	_, err := l.Revise(ledger.Revision{Subject: state.SkillPrefix + name, Key: key})
	return err
}

// List returns the skills that are signed in one ledger.
func List(l *ledger.Ledger) (all []Skill) {
	edited := l.Edited(state.SkillPrefix)
	for _, name := range slices.Sorted(maps.Keys(edited)) {
		var m manifest
		if json.Unmarshal([]byte(edited[name].Text()), &m) == nil && name == protocol.Slug(name) {
			all = append(all, Skill{Name: name, Description: m.Description, From: from(l), files: m.Files, source: l})
		}
	}
	return all
}

func from(l *ledger.Ledger) string {
	if l.Private() {
		return Owner
	}
	return Fleet
}
