package mesh

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/syncer"
)

// The own folder lies in the home, and is shared only between one owner's
// machines. Each publishes its roster there.
const (
	ownFolder     = "fleet.own"
	ownDir        = ledger.OwnDir
	rostersDir    = "machines"
	largestRoster = 1 << 20
)

// holdsHome reports whether the home, keys and all, lies in a fleet.
func (m *Mesh) holdsHome(name string) bool {
	if within, err := filepath.Rel(m.root, string(m.home)); err == nil && filepath.IsLocal(within) {
		topic, _, _ := strings.Cut(filepath.ToSlash(within), "/")
		return m.fleetDir(topic) == m.fleetDir(name)
	}
	return false
}

func (m *Mesh) readRosters() {
	var files [][]byte
	dir := os.DirFS(m.home.Path(ownDir, rostersDir))
	entries, _ := fs.ReadDir(dir, ".")
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && info.Mode().IsRegular() && info.Size() <= largestRoster && strings.HasSuffix(entry.Name(), ".roster") {
			data, _ := fs.ReadFile(dir, entry.Name())
			files = append(files, data)
		}
	}
	m.roster.Merge(files)
}

// publish writes down whatever reconciling has changed.
func (m *Mesh) publish() error {
	shared := home.Settings{}
	for key, setting := range m.roster.Settings {
		shared[key] = setting.Value
	}
	dir := m.home.Path(ownDir, rostersDir)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		syncer.Disown(m.home.Path(ownDir))
	}
	return cmp.Or(
		m.roster.Save(string(m.home)),
		m.memory.save(m.home),
		durable.Update(m.home.Path(home.EverywhereFile), shared.Encode(), 0o600),
		os.MkdirAll(dir, 0o700),
		durable.Update(m.home.Path(ownDir, ".stignore"), []byte(strings.Join(fleetfs.IgnoreRules(), "\n")+"\n"), 0o600),
		durable.Update(filepath.Join(dir, m.roster.Self.Device+".roster"), m.roster.Sign(m.key), 0o600),
	)
}
