package ledger

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/fleetfs"
)

// OwnDir is the owner's private folder, in the home. It reaches their machines
// alone, and holds what is theirs in every fleet.
const OwnDir = "own"

// ownScope is no fleet's topic, so no record can be replayed between the two.
const ownScope = ".own"

// OpenOwn reads the owner's private ledger, for a command.
func OpenOwn(home string) (*Ledger, error) {
	l, err := newOwn(home)
	if err == nil {
		err = l.load()
	}
	if err != nil {
		return nil, explainHidden(err)
	}
	return l, l.Refresh()
}

func newOwn(home string) (*Ledger, error) {
	dir := filepath.Join(home, OwnDir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	folder, err := fleetfs.OpenFolder(dir)
	return &Ledger{Fleet: folder, home: home, private: true}, err
}

// Own returns the owner's private ledger, with all that has arrived in it.
func (l *Ledger) Own() (*Ledger, error) {
	switch {
	case l.private:
		return l, nil
	case l.keeper == nil:
		return OpenOwn(l.home)
	}
	own, err := l.keeper.hub.Own()
	if err != nil {
		return nil, err
	}
	return own, own.Refresh()
}

// Private reports whether this is the owner's ledger, and not a fleet's.
func (l *Ledger) Private() bool { return l.private }

// scope is what the ledger's signatures hold for, and names the node's copy.
func (l *Ledger) scope() string {
	scope := l.Fleet.Topic()
	if l.apart {
		return ".apart/" + scope
	} else if l.private {
		scope = ownScope
	}
	if l.annex {
		return scope + "/memory"
	}
	return scope
}

// Own returns the node's copy of the owner's private ledger.
func (h *Hub) Own() (*Ledger, error) {
	h.owning.Lock()
	defer h.owning.Unlock()
	if h.own != nil && h.own.Fleet.InPlace() {
		return h.own, nil
	}
	own, err := newOwn(h.home)
	if err != nil {
		return nil, err
	}
	own.Fleet.OnProblem = func(problem fleetfs.Problem) { h.complain(errors.New(OwnDir + "/" + problem.String())) }
	if err := own.startKeeping(h); err != nil {
		return nil, errors.Join(err, own.Fleet.Close())
	}
	h.own = own
	return own, nil
}

// Layers returns the ledgers whose edits hold here, the weaker first: the
// owner's, and then the fleet's.
func (l *Ledger) Layers() ([]*Ledger, error) {
	if l.private {
		return []*Ledger{l}, nil
	}
	own, err := l.Own()
	if err != nil {
		return nil, err
	}
	return []*Ledger{own, l}, nil
}
