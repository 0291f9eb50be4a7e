package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/protocol"
)

// Roster returns the machines that this one knows. The caller must not change it.
func (l *Ledger) Roster() (*roster.Roster, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.loadRoster()
}

// StillPaired reports whether a device is one of the owner's at this moment.
// Roster can lag a removal by a file event, which is too long before an act.
func (l *Ledger) StillPaired(device string) bool {
	now, err := roster.Load(l.home)
	return err != nil || now.Device(device) != nil // an unreadable roster removes no one
}

func (l *Ledger) loadRoster() (_ *roster.Roster, err error) {
	if l.roster == nil {
		l.roster, err = roster.Load(l.home)
	}
	return l.roster, err
}

// forgetRoster gives what was refused another hearing.
func (l *Ledger) forgetRoster() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.roster = nil
	clear(l.refused)
}

// rereadRoster lets a removal count from the next record on.
func (l *Ledger) rereadRoster() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.roster = nil
}

// verify checks that one of the owner's machines signed a file for this fleet.
func (l *Ledger) verify(data []byte) (record protocol.Record, device string, err error) {
	record, key, err := protocol.VerifyRecord(l.scope(), data)
	known, rosterErr := l.loadRoster()
	if err = cmp.Or(err, rosterErr); err != nil {
		return record, "", err
	}
	switch signer, paired := known.Signer(key); {
	case !paired:
		return record, "", errors.New("it is signed by a machine that is not paired with this one")
	case signer.Kind != roster.Owner:
		return record, "", fmt.Errorf("it is signed by the guest %s", signer.Name)
	default:
		return record, signer.Device, nil
	}
}

// Self returns this machine, if it can sign.
func (l *Ledger) Self() (roster.Machine, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	known, err := l.loadRoster()
	if err == nil && l.key == nil {
		l.key, err = roster.SigningKey(l.home)
	}
	switch {
	case errors.Is(err, fs.ErrPermission):
		return roster.Machine{}, fmt.Errorf("this shell cannot read the machine's key, so it cannot sign: use fleet's MCP tools, or your own terminal: %w", err)
	case errors.Is(err, fs.ErrNotExist), err == nil && known.Self.Device == "":
		return roster.Machine{}, errors.New("this machine has no key to sign with yet: run `fleet up`")
	case err != nil:
		return roster.Machine{}, err
	}
	return known.Self, nil
}

func (l *Ledger) sign(record protocol.Record) (*frame, error) {
	self, err := l.Self()
	if err != nil {
		return nil, err
	}
	record.Created = cmp.Or(record.Created, protocol.At(time.Now()))
	data, err := record.Sign(l.scope(), l.key)
	return &frame{name: record.FileName(), device: self.Device, data: data}, err
}
