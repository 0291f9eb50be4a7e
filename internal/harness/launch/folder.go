package launch

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Folder is where a tool keeps the user's settings together with its own
// state. A confined tool must write the state and must not write the settings:
// a hook planted there would run unconfined in the user's next session. So it
// gets a private folder that reads the same.
type Folder struct {
	// Variable moves the folder. Default is its place under the user's directory.
	Variable, Default string
	// Own names the directories within that the tool writes.
	Own []string
	// Link holds patterns for the entries that the tool only reads.
	Link []string
	// Copy holds the settings files, which are copied without push tokens. One
	// that starts with ~/ lies in the user's directory unless Variable is set.
	Copy []string
	// Login is the file that the tool rewrites when it renews its login.
	Login string
	// Seed holds, by name, the files that a new private folder starts with.
	Seed map[string][]byte
}

// standIn makes the private folder. An earlier run of the agent may have left
// anything there, so it is changed only through a root.
func (p *Process) standIn(folder Folder, parent string) error {
	theirs, name := p.Env.Place(folder.Variable, folder.Default), strings.ToLower(folder.Variable)
	ours := filepath.Join(parent, name)
	p.policy.Set[folder.Variable] = ours
	root, err := os.OpenRoot(parent)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := sow(root, name, folder.Seed); err != nil {
		return err
	}
	for _, dir := range append([]string{""}, folder.Own...) {
		if err := root.MkdirAll(filepath.Join(name, dir), 0o700); err != nil {
			return err
		}
	}
	for _, pattern := range folder.Link {
		entries, _ := fs.Glob(os.DirFS(theirs), pattern)
		for _, entry := range slices.DeleteFunc(entries, func(entry string) bool { return slices.Contains(folder.Own, entry) }) {
			link := filepath.Join(name, entry)
			if pattern != "*" { // which is every other program's folder
				p.provideFor(filepath.Join(theirs, entry))
			}
			if err := errors.Join(root.RemoveAll(link), root.Symlink(filepath.Join(theirs, entry), link)); err != nil {
				return err
			}
		}
	}
	for _, file := range folder.Copy {
		source := filepath.Join(theirs, filepath.Base(file))
		if strings.HasPrefix(file, "~/") {
			source = filepath.Join(p.Env.Place(folder.Variable, ""), filepath.Base(file))
		}
		content, _ := os.ReadFile(source)
		p.provideNamedIn(content)
		// Codex trusts a hook by the path of its file.
		content = bytes.ReplaceAll(p.Env.Redact(content), []byte(filepath.Join(theirs, "hooks.json:")), []byte(filepath.Join(ours, "hooks.json:")))
		if err := replace(root, filepath.Join(name, filepath.Base(file)), content); err != nil {
			return err
		}
	}
	if folder.Login != "" {
		p.login = &login{theirs: filepath.Join(theirs, folder.Login), root: parent, ours: filepath.Join(name, folder.Login)}
		return p.login.sync()
	}
	return nil
}

// provideFor shows one of the tool's own files or directories.
func (p *Process) provideFor(path string) {
	p.policy.Show = append(p.policy.Show, path)
	if slices.Contains([]string{".json", ".jsonc", ".toml"}, filepath.Ext(path)) {
		content, _ := os.ReadFile(path)
		p.provideNamedIn(content)
	}
}

// provideNamedIn keeps the hooks, servers and providers in some settings working.
func (p *Process) provideNamedIn(settings []byte) {
	p.policy.Show = append(p.policy.Show, p.Env.ProgramsIn(settings)...)
	p.policy.Keep = append(p.policy.Keep, p.Env.NamedIn(settings)...)
}

// sow makes a folder that is not there yet, with all of the files or none.
func sow(root *os.Root, name string, files map[string][]byte) error {
	if _, err := root.Lstat(name); !errors.Is(err, fs.ErrNotExist) || len(files) == 0 {
		return nil
	}
	temp := name + ".new"
	err := errors.Join(root.RemoveAll(temp), root.Mkdir(temp, 0o700))
	for file, content := range files {
		if err == nil {
			err = root.WriteFile(filepath.Join(temp, file), content, 0o600)
		}
	}
	if err != nil {
		return err
	}
	return root.Rename(temp, name)
}

// replace writes a file at once, or removes it if there is no content.
func replace(root *os.Root, name string, content []byte) error {
	if len(content) == 0 {
		return root.RemoveAll(name)
	}
	temp := name + ".new"
	if err := root.RemoveAll(temp); err != nil {
		return err
	}
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return root.Rename(temp, name)
}
