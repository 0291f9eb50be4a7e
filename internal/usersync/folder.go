package usersync

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/treewatch"
)

// A Folder is one of the user's Syncthing folders.
type Folder struct {
	ID           string `json:"id"`
	Path         string `json:"path"`
	Type         string `json:"type"`
	Paused       bool   `json:"paused"`
	IgnoreDelete bool   `json:"ignoreDelete"`
	speed
}

// speed holds the settings that decide how soon a file travels. Older versions
// have no puller delay.
type speed struct {
	WatcherEnabled bool     `json:"fsWatcherEnabled"`
	WatcherDelayS  float64  `json:"fsWatcherDelayS"`
	PullerDelayS   *float64 `json:"pullerDelayS,omitempty"`
}

// Folder returns the folder that is kept at dir.
func (c *Client) Folder(ctx context.Context, dir string) (Folder, error) {
	var folders []Folder
	if err := c.call(ctx, http.MethodGet, "config/folders", nil, nil, &folders); err != nil {
		return Folder{}, err
	}
	for _, folder := range folders {
		if path, _ := home.Abs(folder.Path); home.SamePlace(path, dir) {
			return folder, nil
		}
	}
	return Folder{}, fmt.Errorf("it has no folder at %s", dir)
}

// Obstacle returns what keeps mail from travelling both ways, and its remedy, or "".
func (f Folder) Obstacle() (cause, fix string) {
	switch {
	case f.Paused:
		return "your Syncthing has paused it, so no mail travels", "resume the folder"
	case f.Type != "sendreceive":
		return "your Syncthing has it as " + f.Type + ", so mail travels only one way", "set its Folder Type to Send & Receive"
	case f.IgnoreDelete:
		return "your Syncthing ignores deletions in it, so what others have handled or packed piles up", "set ignoreDelete to false"
	}
	return "", ""
}

// Slowness names the settings to change, or is empty if the folder is as fast as
// it can be.
func (f Folder) Slowness() string {
	var changes []string
	if !f.WatcherEnabled {
		changes = append(changes, "fsWatcherEnabled to true")
	}
	if f.WatcherDelayS > 1 {
		changes = append(changes, "fsWatcherDelayS to 1")
	}
	if f.PullerDelayS != nil && *f.PullerDelayS > 0 {
		changes = append(changes, "pullerDelayS to 0")
	}
	return strings.Join(changes, " and ")
}

// Tune makes the changes that Slowness names, and no others.
func (c *Client) Tune(ctx context.Context, f Folder) error {
	fast := speed{WatcherEnabled: true, WatcherDelayS: min(f.WatcherDelayS, 1)}
	if f.PullerDelayS != nil {
		fast.PullerDelayS = new(0.0)
	}
	return c.call(ctx, http.MethodPatch, "config/folders/"+url.PathEscape(f.ID), nil, fast, nil)
}

// Hurry asks for a scan of whatever changes in a fleet, until ctx ends. The
// fleet lies in, or is, the Syncthing folder at synced.
func (c *Client) Hurry(ctx context.Context, fleet, synced string) {
	if resolved, err := filepath.EvalSymlinks(fleet); err == nil {
		fleet = resolved
	}
	within, _ := filepath.Rel(synced, fleet)
	s := &scanner{ctx: ctx, client: c, synced: synced, within: within}
	watcher := treewatch.Arm(fleet, s)
	_ = s.Scan([]string{"."}) // if it fails, Syncthing's own watcher gets there later
	watcher.Run(ctx)
}

type scanner struct {
	ctx            context.Context
	client         *Client
	synced, within string
	folder         string // its id, once known
}

func (*scanner) Notice(string, bool) bool { return false }

func (s *scanner) Scan(paths []string) error {
	const mostInOneURL = 200
	if len(paths) > mostInOneURL {
		paths = []string{"."}
	}
	if s.folder == "" {
		folder, err := s.client.Folder(s.ctx, s.synced)
		if err != nil {
			return err
		}
		s.folder = folder.ID
	}
	query := url.Values{"folder": {s.folder}}
	for _, path := range paths {
		query.Add("sub", filepath.ToSlash(filepath.Join(s.within, path)))
	}
	err := s.client.call(s.ctx, http.MethodPost, "db/scan", query, nil, nil)
	if err != nil {
		s.folder = ""
	}
	return err
}
