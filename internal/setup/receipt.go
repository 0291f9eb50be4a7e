package setup

import (
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/protocol"
)

// A receipt is a file as it was before fleet was in it. With one, removal is
// exact; without, it takes out all that setup could have put in.
type receipt struct {
	Path     string `json:"path"`
	Existed  bool   `json:"existed"`
	Original string `json:"original"`
	// Roots are what Codex's sandbox was given. $FLEET_ROOT may change.
	Roots []string `json:"roots,omitempty"`
}

func receiptPath(file string) string {
	dir, _ := home.Dir() // For has already found it
	return filepath.Join(dir, "setup", protocol.DerivedID(file)+".json")
}

func loadReceipt(file string) receipt {
	var r receipt
	if durable.ReadJSON(receiptPath(file), &r) == nil {
		return r
	}
	// A link is the user's own, and is never deleted.
	info, err := os.Lstat(file)
	return receipt{Path: file, Existed: err == nil && !info.Mode().IsRegular()}
}

func (r receipt) save() error {
	path := receiptPath(r.Path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return durable.WriteJSON(path, r)
}

func (r receipt) discard() { _ = os.Remove(receiptPath(r.Path)) }
