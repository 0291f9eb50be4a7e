package station

import (
	"context"
	"sync"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/github"
	"github.com/fleetfs/fleet/internal/train/yard"
)

// A forge connects to GitHub when a train first asks, since most never do.
type forge struct {
	yard *yard.Yard
	base string

	mu        sync.Mutex
	connected *github.Client
	api       string
}

func (f *forge) connect(ctx context.Context) (train.Forge, error) { return f.client(ctx) }

func (f *forge) client(ctx context.Context) (*github.Client, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	settings, err := home.Load()
	if api := settings.Get(home.GitHubAPI); err == nil && (f.connected == nil || api != f.api) {
		var remote string
		if remote, err = f.yard.Address(ctx); err == nil {
			f.connected, err = github.New(remote, api, f.base)
			f.api = api
		}
	}
	return f.connected, err
}
