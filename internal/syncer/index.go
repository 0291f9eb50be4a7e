package syncer

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/events"

	"github.com/fleetfs/fleet/internal/syncer/workaround"
)

// An index is Syncthing's database of what every device has.
type index struct {
	*db.Lowlevel
	markers  *db.NamespacedKV // folder id -> the marker that the indexed directory holds
	stamping sync.Mutex
	hearing  sync.Mutex
	closed   string // a file that exists between a clean stop and the next start
	crashed  bool   // so it may lack its last entries
}

func openIndex(dir string, log *slog.Logger, logger events.Logger, failed func(error)) (*index, error) {
	closed := filepath.Join(dir, "closed")
	seal, _ := os.ReadFile(closed)
	crashed := os.Remove(closed) != nil || !bytes.Equal(seal, workaround.Seal(dir))
	if damage := workaround.Damage(dir); damage != nil {
		log.Info("the index is damaged, and is made anew", "damage", damage)
		if err := os.RemoveAll(dir); err != nil {
			return nil, err
		}
	}
	store, err := workaround.OpenIndex(dir)
	if err != nil {
		return nil, err
	}
	store = workaround.GuardIndex(store, func(err error) { failed(fmt.Errorf("writing the index: %w", err)) })
	database, err := db.NewLowlevel(store, logger)
	if err == nil {
		err = db.UpdateSchema(database)
	}
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	opened := &index{Lowlevel: database, markers: db.NewMiscDataNamespace(database), closed: closed, crashed: crashed}
	if crashed {
		if err := opened.noteCrash(); err != nil {
			return nil, errors.Join(err, store.Close())
		}
	}
	return opened, nil
}

func (i *index) close(clean bool) error {
	if err := i.Close(); err != nil || !clean {
		return err
	}
	return os.WriteFile(i.closed, workaround.Seal(filepath.Dir(i.closed)), 0o600)
}

func (i *index) marker(folder string) string {
	marker, _, _ := i.markers.String("marker/" + folder)
	return marker
}

// reset forgets all of a folder that is not running, and notes its new marker.
func (i *index) reset(folder, marker string) error {
	db.DropFolder(i.Lowlevel, folder)
	i.journal(folder).clear()
	return errors.Join(i.markers.Delete("hearsay/"+folder), i.markers.PutString("marker/"+folder, marker))
}
