package mesh

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/usersync"
)

// A hurry is one fleet whose changes are reported to the user's own Syncthing.
type hurry struct{ fleet, synced, address, key string }

func (m *Mesh) ownSyncthing() (*usersync.Client, error) {
	address, key := m.settings.Get(home.SyncthingAddress), m.settings.Get(home.SyncthingKey)
	if address == "" || key == "" {
		return nil, errNoREST
	}
	return usersync.NewClient(address, strings.TrimSpace(key))
}

var errNoREST = errors.New("another Syncthing syncs it, so the node does not; at that one's defaults a message takes over 10 s")

func (m *Mesh) hurryOwnSyncthing() {
	wanted := map[hurry]bool{}
	if client, err := m.ownSyncthing(); err == nil {
		for topic, synced := range m.survey.foreign {
			next := hurry{m.fleetDir(topic), synced, m.settings.Get(home.SyncthingAddress), m.settings.Get(home.SyncthingKey)}
			wanted[next] = true
			if m.hurried[next] == nil {
				ctx, stop := context.WithCancel(context.Background())
				m.hurried[next] = stop
				go client.Hurry(ctx, next.fleet, synced)
			}
		}
	}
	for running, stop := range m.hurried {
		if !wanted[running] {
			stop()
			delete(m.hurried, running)
		}
	}
}

// foreignFolders lists the folders of the user's Syncthing that hold fleets.
func (m *Mesh) foreignFolders() (client *usersync.Client, dirs []string, err error) {
	defer m.lock()()
	m.reconcile()
	client, err = m.ownSyncthing()
	return client, sortedSet(slices.Collect(maps.Values(m.survey.foreign))), err
}

func (m *Mesh) checkOwnSyncthing(ctx context.Context) (problems []control.Problem) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	const setREST = "run `fleet config set syncthing.address 127.0.0.1:8384` and `fleet config set syncthing.key KEY`, " +
		"with the address and API key from its Actions, Settings"
	client, dirs, unset := m.foreignFolders()
	for _, dir := range dirs {
		problem := control.Problem{Subject: dir}
		if unset != nil {
			problem.Cause = unset.Error()
			problem.Fix = "to have it scan after each write, " + setREST + "; it is fastest with the folder's fsWatcherDelayS at 1 and pullerDelayS at 0"
		} else if folder, err := client.Folder(ctx, dir); err != nil {
			problem.Cause = "your Syncthing cannot be asked to scan it: " + err.Error()
			problem.Fix = "start it, or " + setREST + "; if no Syncthing syncs it any more, remove its .stfolder"
		} else if cause, fix := folder.Obstacle(); cause != "" {
			problem.Cause, problem.Fix = cause, fix
		} else if slowness := folder.Slowness(); slowness != "" {
			problem.Cause = "your Syncthing's settings for it delay mail"
			problem.Fix = "set " + slowness
			problem.Tunable = true
		}
		if problem.Cause != "" {
			problems = append(problems, problem)
		}
	}
	return problems
}

func (m *Mesh) tuneSyncthing(ctx context.Context, _ control.Nothing, _ func(string)) (control.Nothing, error) {
	client, dirs, err := m.foreignFolders()
	for _, dir := range dirs {
		var folder usersync.Folder
		if err == nil {
			folder, err = client.Folder(ctx, dir)
		}
		if err == nil && folder.Slowness() != "" {
			err = client.Tune(ctx, folder)
		}
	}
	return control.Nothing{}, err
}
