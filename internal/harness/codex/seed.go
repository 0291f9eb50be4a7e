package codex

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// Creating its databases takes Codex twice as long as the rest of its start, and
// each confined task has a new folder. So a probe keeps a set of empty ones, for
// each build of the program.
var seeds sync.Map

// blankConfig gives Codex nothing to call.
const blankConfig = `model_provider = "none"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.none = { name = "none", base_url = "http://127.0.0.1:1" }
`

func (h Harness) build(env []string) string {
	path, _ := h.Find(confine.ParseEnv(env))
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(h.Command, path, info.Size(), info.ModTime().UnixNano())
}

// folder returns Codex's folder, with the databases that a new one starts with.
func (h Harness) folder(env []string) launch.Folder {
	folder := configFolder
	if seed, ok := seeds.Load(h.build(env)); ok {
		folder.Seed, _ = seed.(map[string][]byte)
	}
	return folder
}

// makeSeed starts Codex in an empty folder. If that fails, starts are only slower.
func (h Harness) makeSeed(ctx context.Context, env []string) {
	build := h.build(env)
	if _, made := seeds.Load(build); made || build == "" {
		return
	}
	dir, err := os.MkdirTemp("", "fleet-seed")
	if err != nil {
		return
	}
	defer os.RemoveAll(dir)
	if os.WriteFile(filepath.Join(dir, "config.toml"), []byte(blankConfig), 0o600) != nil {
		return
	}
	_, err = launch.Probe(append(slices.Clone(env), configFolder.Variable+"="+dir), func(spec harness.Spec) (*run, error) {
		spec.Abilities = []harness.Ability{}
		return h.open(ctx, spec, false)
	}, func(r *run) (harness.Info, error) { return r.info, nil })
	databases, _ := filepath.Glob(filepath.Join(dir, "*.sqlite"))
	logs, _ := filepath.Glob(filepath.Join(dir, "*.sqlite-wal"))
	seed := map[string][]byte{}
	for _, path := range append(databases, logs...) {
		if err == nil {
			seed[filepath.Base(path)], err = os.ReadFile(path)
		}
	}
	if err == nil {
		seeds.Store(build, seed)
	}
}
