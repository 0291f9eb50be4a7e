package fleetfs

import (
	"cmp"

	"github.com/fleetfs/fleet/protocol"
)

// Mail is a message as it lies in one agent's mailbox.
type Mail struct {
	protocol.Message
	File    protocol.MessageName `json:"file"`
	Handled bool                 `json:"handled"`
	Owner   string               `json:"-"`
}

// sameAs reports whether two files hold one message.
func (m Mail) sameAs(other Mail) bool {
	return m.originalName() == other.originalName() && m.Type == other.Type && m.Subject == other.Subject && m.Body == other.Body
}

func (m Mail) originalName() string {
	name, _ := protocol.ConflictOriginal(string(m.File))
	return name
}

func oldestFirst(a, b Mail) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Owner, b.Owner))
}

func inboxPath(owner string) string { return inboxDir + "/" + owner }
func donePath(owner string) string  { return inboxPath(owner) + "/" + doneDir }

// A mailbox is one look at an agent's mail, which moves from its inbox to done/
// and on into packs, its own and then the retirees'. Each place is listed once,
// and in that order, so a message that moves during the look is still found.
type mailbox struct {
	fleet       *Fleet
	owner       string
	inbox, done tray
	packs       []*pack
	packNames   []string
	packsOpen   bool

	retirees     *retirees // nil until it is needed, unless it is shared
	ownsRetirees bool
	retiredIn    map[string]bool // whether each of those packs has any of its mail

	replies map[string][]Mail // outside the packs, once all of those have been read

	unreadReplies map[string]bool // the ids that the inbox alone replies to
	unreadMoved   bool            // some of the inbox went before that was known
}

func (f *Fleet) mailbox(owner string) *mailbox {
	return &mailbox{
		fleet: f, owner: owner,
		inbox: tray{fleet: f, owner: owner, path: inboxPath(owner)},
		done:  tray{fleet: f, owner: owner, path: donePath(owner), handled: true},
	}
}

// close lets go of its files, which it opens again if it is used.
func (m *mailbox) close() {
	m.inbox.close()
	m.done.close()
	m.closePacks()
	if m.ownsRetirees {
		m.retirees.close()
	}
}

// InboxDir returns the absolute path of an agent's inbox.
func (f *Fleet) InboxDir(name string) string { return f.Path(inboxPath(name)) }

// InboxDir returns the absolute path of the agent's inbox.
func (a *Agent) InboxDir() string { return a.fleet.Path(inboxPath(a.name)) }
