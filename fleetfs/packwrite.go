package fleetfs

import (
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

const (
	// When done/ holds packAt files, all but the newest keepLoose are packed.
	// A new machine fetches every file, and a search reads every loose one.
	packAt    = 40
	keepLoose = 8
	// A backlog is what another program leaves in done/ by never packing.
	backlog = 1000
)

// Tidy packs the agent's old handled mail if enough has gathered. Done does so
// by itself. A failure is reported, and leaves the mail where it was.
func (a *Agent) Tidy() {
	if a.needsPacking() {
		_ = a.write(func(w writer) error { a.tidy(w); return nil }) // a read-only fleet stays as it is
	}
}

func (a *Agent) needsPacking() bool {
	dir, err := a.fleet.root.OpenFile(donePath(a.name), readFlags, 0)
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(packAt)
	return len(names) == packAt
}

func (a *Agent) tidy(w writer) {
	if !a.needsPacking() {
		return
	}
	if err := a.packOldMail(w); err != nil {
		w.report(Problem{
			Path: donePath(a.name), Cause: "cannot be packed: " + err.Error(),
			Fix: "nothing is lost, and the next `fleet done` tries again",
		})
	}
}

func (a *Agent) packOldMail(w writer) error {
	box := w.mailbox(a.name)
	p := w.packer(a.name, box)
	defer p.release()
	names := box.packable()
	if len(names) <= 2*keepLoose {
		return nil
	}
	if len(names) > backlog {
		// A directory that was once large stays slow to list, so start a new one.
		defer func() { _, _ = w.root.Remove(box.done.path), w.makeDir(box.done.path) }()
	} else {
		names = names[:len(names)-keepLoose]
	}
	if err := p.addLoose(box, names); err != nil {
		return err
	}
	p.absorbSmall(box, slices.Clone(box.listPacks()))
	return p.flush()
}

// packable leaves out a name without a stamp, which has no place in a pack's range.
func (m *mailbox) packable() []protocol.MessageName {
	return slices.DeleteFunc(slices.Clone(m.done.names()), func(name protocol.MessageName) bool {
		return name.Created() == "" || strings.ContainsAny(string(name), "\r\n")
	})
}
