package main

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

const preamble = `fleet and fleetd contain the following works of others, unmodified, each under the
terms that follow its name. "go mod download MODULE@VERSION" fetches the source of any.

Those marked MPL-2.0 are under the Mozilla Public License 2.0, and you may use their
source on its terms. Syncthing is one: its source is at
https://github.com/syncthing/syncthing/tree/%s
`

var licenceFile = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|copyright|notice|patents)([.-][a-z0-9.-]*)?$`)

// A work is a module that is linked, with its licence files.
type work struct {
	version, dir string
	files        map[string]bool
}

// notices fails if a linked module has no licence.
func notices(w io.Writer) error {
	works, err := linkedWorks()
	if err != nil {
		return err
	}
	fmt.Fprintf(w, preamble, works["github.com/syncthing/syncthing"].version)
	for _, name := range slices.Sorted(maps.Keys(works)) {
		work, texts := works[name], ""
		if len(work.files) == 0 {
			return fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", name, work.dir)
		}
		for _, file := range slices.Sorted(maps.Keys(work.files)) {
			text, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			texts += fmt.Sprintf("\n--- %s\n\n%s\n", filepath.ToSlash(file[len(work.dir)+1:]), bytes.TrimSpace(text))
		}
		title := name + " " + work.version
		if strings.Contains(texts, "Mozilla Public License") {
			repository, _, _ := module.SplitPathVersion(name)
			title += " (MPL-2.0; source: https://" + repository + ")"
		}
		fmt.Fprintf(w, "\n%s\n%s\n%[1]s\n%[3]s", strings.Repeat("=", 80), title, texts)
	}
	return nil
}

// linkedWorks looks for licences from each package up to the top of its module,
// since a module may hold code that was taken from another.
func linkedWorks() (map[string]work, error) {
	goEnv, err := goCommand("linux", "env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	version, root, _ := strings.Cut(strings.TrimSpace(goEnv), "\n")
	works := map[string]work{"Go": {version, root, map[string]bool{}}}
	works["Go"].findLicences(root)
	for _, system := range []string{"linux", "darwin", "windows"} {
		const format = "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
		listed, err := goCommand(system, "list", "-deps", "-f", format, "./cmd/...")
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(listed) {
			parts := strings.Split(strings.TrimSpace(line), "\t")
			if works[parts[0]].files == nil {
				works[parts[0]] = work{parts[1], parts[2], map[string]bool{}}
			}
			works[parts[0]].findLicences(parts[3])
		}
	}
	return works, nil
}

func (w work) findLicences(from string) {
	for dir := from; len(dir) >= len(w.dir); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir) // go has just read it
		for _, entry := range entries {
			if !entry.IsDir() && licenceFile.MatchString(entry.Name()) && filepath.Ext(entry.Name()) != ".go" {
				w.files[filepath.Join(dir, entry.Name())] = true
			}
		}
	}
}

func goCommand(system string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"), os.Stderr
	output, err := cmd.Output()
	return string(output), err
}
