package fleetfs

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/protocol"
)

func (f *Fleet) checkMail(cards []protocol.Card, machine string) {
	history := f.History()
	defer history.Close()
	for _, pack := range history.retirees.listPacks() {
		_, _ = history.retirees.readPack(pack)
	}
	for _, box := range history.mailboxes() {
		// Reading a file reports it if it is broken.
		box.readLoose()
		for _, pack := range box.listPacks() {
			_, _ = box.readPack(pack)
		}
		unread, repeats := box.sortInbox()
		for _, name := range unread {
			f.checkUnread(box.inbox.path+"/"+string(name), name)
		}
		owner := &Agent{fleet: f, name: box.owner}
		var tidy func() error // only its owner's machine moves an agent's mail
		if slices.ContainsFunc(cards, func(card protocol.Card) bool { return card.Name == box.owner && card.Machine == machine }) {
			tidy = func() error { _, err := owner.Done(); return err }
		}
		fix := "the next `fleet done` run as " + box.owner + " tidies it away"
		for _, name := range repeats {
			f.report(Problem{Path: box.inbox.path + "/" + string(name), Cause: "it was handled and came back", Fix: fix, Repair: tidy})
		}
		if count := len(box.done.names()); count > backlog {
			f.report(Problem{
				Path: box.done.path, Cause: fmt.Sprintf("its %d files slow down syncing and searching", count), Fix: fix, Repair: tidy,
			})
		}
		if len(unread) > 0 && !f.has(cardPath(box.owner)) {
			f.report(Problem{
				Path: box.inbox.path, Cause: "it holds unread mail, but its owner has no card",
				Fix: "wait for the card to sync, or join as " + box.owner,
			})
		}
		box.close()
	}
}

func (f *Fleet) checkUnread(path string, name protocol.MessageName) {
	if _, isConflict := protocol.ConflictOriginal(string(name)); isConflict {
		f.report(Problem{
			Path: path, Cause: "it is a Syncthing conflict copy that holds a message of its own",
			Fix: "it is delivered like any other: read it and mark it done",
		})
	} else if ahead := time.Until(name.Created().Time()); ahead > SkewAllowance {
		f.report(Problem{
			Path: path, Cause: fmt.Sprintf("clock skew: it was sent %s in the future", ahead.Round(time.Second)),
			Fix: "set the clocks of its sender's machine and this one from the network",
		})
	}
}
