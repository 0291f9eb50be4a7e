package stocksync

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Folder is a directory that a Syncthing shares.
type Folder struct {
	ID   string
	Path string
	// Tuned asks for the fastest settings that this build has, in place of its defaults.
	Tuned bool
	// Unwatched turns its file watcher off, so that it scans only when asked.
	Unwatched bool
}

// Peer is a device to share with. Without an address, the peer has to dial.
type Peer struct {
	Device  string
	Address string
}

type deviceConfig struct {
	DeviceID  string   `json:"deviceID"`
	Addresses []string `json:"addresses,omitempty"`
}

type folderConfig struct {
	ID                string         `json:"id"`
	Path              string         `json:"path"`
	Devices           []deviceConfig `json:"devices"`
	FSWatcherEnabled  bool           `json:"fsWatcherEnabled"`
	FSWatcherDelayS   float64        `json:"fsWatcherDelayS,omitempty"`
	FSWatcherTimeoutS float64        `json:"fsWatcherTimeoutS,omitempty"`
	PullerDelayS      *float64       `json:"pullerDelayS,omitempty"`
}

// Join shares one folder between two Syncthings, which keep it in dirA and dirB.
func Join(ctx context.Context, a *Syncthing, dirA string, b *Syncthing, dirB string, tuned bool) error {
	// Only the second one dials, when the first already expects it.
	return errors.Join(
		a.Share(ctx, Folder{ID: "fleet", Path: dirA, Tuned: tuned}, Peer{Device: b.Device}),
		b.Share(ctx, Folder{ID: "fleet", Path: dirB, Tuned: tuned}, Peer{Device: a.Device, Address: a.Address}),
	)
}

// Share adds the peers, and the folder shared with them.
func (s *Syncthing) Share(ctx context.Context, folder Folder, peers ...Peer) error {
	config := folderConfig{ID: folder.ID, Path: folder.Path, FSWatcherEnabled: !folder.Unwatched}
	for _, peer := range peers {
		device := deviceConfig{DeviceID: peer.Device}
		if peer.Address != "" {
			device.Addresses = []string{"tcp://" + peer.Address}
		}
		if err := s.call(ctx, http.MethodPost, "/rest/config/devices", device, nil); err != nil {
			return err
		}
		config.Devices = append(config.Devices, deviceConfig{DeviceID: peer.Device})
	}
	if folder.Tuned {
		var system struct {
			Version string `json:"version"`
		}
		if err := s.Get(ctx, "/rest/system/version", &system); err != nil {
			return err
		}
		config.FSWatcherDelayS, config.FSWatcherTimeoutS, config.PullerDelayS = 0.01, 0.01, new(0.0)
		if strings.HasPrefix(system.Version, "v1.") {
			config.FSWatcherDelayS, config.FSWatcherTimeoutS = 1, 0 // older builds take whole seconds only
		}
	}
	return s.call(ctx, http.MethodPost, "/rest/config/folders", config, nil)
}

// Get decodes the answer to a REST request into result.
func (s *Syncthing) Get(ctx context.Context, path string, result any) error {
	return s.call(ctx, http.MethodGet, path, nil, result)
}

// Patch changes some of its settings, given as JSON.
func (s *Syncthing) Patch(ctx context.Context, path, changes string) error {
	return s.call(ctx, http.MethodPatch, path, json.RawMessage(changes), nil)
}

// Scan makes it look for changes in every folder now.
func (s *Syncthing) Scan(ctx context.Context) error {
	return s.call(ctx, http.MethodPost, "/rest/db/scan", nil, nil)
}

func (s *Syncthing) call(ctx context.Context, method, path string, body, result any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.GUI+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("X-API-Key", s.APIKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, reason)
	}
	if result == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(result)
}
