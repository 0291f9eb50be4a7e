// Package repos is the list of the repositories in which this machine accepts
// work. It is in the home, so nothing that syncs can add to it.
package repos

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/protocol"
)

// A Repo is a user's checkout, under the name that all their machines give it.
type Repo struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Remote is the git remote's name, or "" if the repository has none.
	Remote string `json:"remote"`
	// Base is the branch that work starts from.
	Base string `json:"base"`
	// Setup is a shell command that prepares each new worktree.
	Setup string `json:"setup"`
	// Unconfined lets work run where this machine has no sandbox.
	Unconfined bool `json:"unconfined"`
}

// Origin returns the repository as git works from it.
func (r Repo) Origin() git.Origin { return git.Origin{Dir: r.Path, Remote: r.Remote, Base: r.Base} }

// Upstream names the base branch as git does, such as origin/main.
func (r Repo) Upstream() string { return strings.TrimPrefix(r.Remote+"/"+r.Base, "/") }

func file(home string) string { return filepath.Join(home, "repos.json") }

// List returns a home's repositories, by name.
func List(home string) (list []Repo, err error) {
	data, err := durable.Read(file(home))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(protocol.Text(data)), &list); err != nil {
		return nil, fmt.Errorf("%s is damaged: mend it, or delete it and add the repositories again: %w", file(home), err)
	}
	return list, nil
}

// Find returns the repository that has a name.
func Find(home, name string) (Repo, error) {
	list, err := List(home)
	if err != nil {
		return Repo{}, err
	}
	if i := index(list, name); i >= 0 {
		return list[i], nil
	}
	return Repo{}, fmt.Errorf("this machine has no repository %.60q (see `fleet repo add`): %s", name, suggest.Among(name, Names(list)))
}

// Names returns the repositories' names.
func Names(list []Repo) (names []string) {
	for _, repo := range list {
		names = append(names, repo.Name)
	}
	return names
}

// Add registers a repository, or changes the one with its name and path.
func Add(home string, repo Repo) error {
	return change(home, func(list []Repo) ([]Repo, error) {
		i := index(list, repo.Name)
		if i < 0 {
			return append(list, repo), nil
		}
		if list[i].Path != repo.Path {
			return nil, fmt.Errorf("the name %s is taken by %s: give another with --name, or run `fleet repo remove %[1]s` first", repo.Name, list[i].Path)
		}
		list[i] = repo
		return list, nil
	})
}

// Remove takes a repository off the list. It deletes nothing.
func Remove(home, name string) (removed Repo, err error) {
	err = change(home, func(list []Repo) ([]Repo, error) {
		if removed, err = Find(home, name); err != nil {
			return nil, err
		}
		return slices.DeleteFunc(list, func(r Repo) bool { return r.Name == name }), nil
	})
	return removed, err
}

func index(list []Repo, name string) int {
	return slices.IndexFunc(list, func(r Repo) bool { return r.Name == name })
}

func change(home string, edit func([]Repo) ([]Repo, error)) error {
	return durable.Locked(file(home), func() error {
		list, err := List(home)
		if err != nil {
			return err
		}
		if list, err = edit(list); err != nil {
			return err
		}
		slices.SortFunc(list, func(a, b Repo) int { return strings.Compare(a.Name, b.Name) })
		data, _ := json.MarshalIndent(list, "", "  ") // text always encodes
		return durable.Replace(file(home), append(data, '\n'), 0o600)
	})
}
