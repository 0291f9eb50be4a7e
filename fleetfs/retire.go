package fleetfs

import (
	"errors"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// Retire removes the agent's card and, unless it holds unread mail, its inbox. Its
// handled mail joins that of the other agents who have retired on its machine.
func (a *Agent) Retire() error {
	f := a.fleet
	err := a.write(func(w writer) error {
		card, _ := f.readCard(a.name)
		moved := f.withDesk(LocalDir+"/retired", func(writer, []string) error { return a.giveUpMail(w, card.Machine) })
		return errors.Join(moved, f.RemoveFile(cardPath(a.name)), f.RemoveFile(seenPath(a.name)))
	})
	for _, dir := range []string{donePath(a.name), inboxPath(a.name), archivePath(a.name)} {
		_ = f.root.Remove(dir) // only an empty one goes
	}
	_ = f.root.RemoveAll(sievesDir + "/" + a.name)
	return err
}

func (a *Agent) giveUpMail(w writer, machine string) error {
	box, retired := w.mailbox(a.name), w.mailbox(retiredOwner)
	p := w.packer(retiredOwner, box, retired)
	defer p.release()
	p.from, p.mark = a.name, protocol.DerivedID("retired", machine)[:8]+"-"
	if err := p.addLoose(box, box.packable()); err != nil {
		return err
	}
	for _, old := range box.listPacks() {
		entries, err := box.readPack(old)
		if old.close(); err != nil {
			continue // a damaged one stays where it is
		}
		if err := p.addWithinTarget(old.path, old.size, entries...); err != nil {
			return err
		}
	}
	if p.entries == nil {
		return nil
	}
	p.absorbSmall(retired, slices.DeleteFunc(slices.Clone(retired.listPacks()), func(old *pack) bool {
		return !strings.Contains(old.path, "--"+p.mark) // another machine's
	}))
	return p.flush()
}
