package fleetfs

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

// A tray is a directory of message files, opened when it is first needed.
type tray struct {
	fleet       *Fleet
	owner, path string
	handled     bool

	root           *os.Root
	opened, listed bool
	files          []protocol.MessageName
}

func (t *tray) open() bool {
	if !t.opened {
		var err error
		t.root, err = t.fleet.root.OpenRoot(t.path + "/.") // without the dot, a named pipe would block it
		t.fleet.reportUnreadable(t.path, err, "it must be a directory inside the fleet")
		t.opened = true
	}
	return t.root != nil
}

func (t *tray) close() {
	if t.root != nil {
		_ = t.root.Close()
	}
	t.root, t.opened = nil, false
}

func (t *tray) names() []protocol.MessageName {
	if !t.listed {
		for _, name := range t.fleet.namesOrReport(t.path) {
			if protocol.IsMessageName(name) {
				t.files = append(t.files, protocol.MessageName(name))
			}
		}
		t.listed = true
	}
	return t.files
}

func (t *tray) holds(name protocol.MessageName) bool {
	if t.listed {
		_, found := slices.BinarySearch(t.files, name)
		return found
	}
	if t.fleet.quick.lacks(t.path+"/"+string(name)) || !t.open() {
		return false
	}
	_, err := t.root.Lstat(string(name))
	return err == nil
}

// read returns a message and its file. It reports a broken one.
func (t *tray) read(name protocol.MessageName) (mail Mail, data []byte, err error) {
	data, ok := t.fleet.quick.read(t.path+"/"+string(name), protocol.MaxMessage)
	if !ok && !t.open() {
		return mail, nil, fs.ErrNotExist
	} else if !ok {
		data, _, err = durable.ReadIn(t.root, string(name), protocol.MaxMessage)
	}
	if err == nil {
		mail, err = parseMail(t.owner, name, data)
		mail.Handled = t.handled
	}
	if err != nil {
		t.fleet.reportUnreadable(t.path+"/"+string(name), err, "it is kept: correct it as PROTOCOL.md describes, or move it out")
	}
	return mail, data, err
}

// readAll returns the messages that could be read, and the names that have
// moved on since they were listed.
func (t *tray) readAll(names []protocol.MessageName) (mail []Mail, moved []protocol.MessageName) {
	if len(names) == 0 {
		return nil, nil
	}
	t.open() // before the readers share it
	mail = collect(names, func(name protocol.MessageName) (Mail, bool) {
		mail, _, err := t.read(name)
		if errors.Is(err, fs.ErrNotExist) {
			return Mail{File: name}, true
		}
		return mail, err == nil
	})
	return slices.DeleteFunc(mail, func(mail Mail) bool {
		if mail.Owner == "" {
			moved = append(moved, mail.File)
		}
		return mail.Owner == ""
	}), moved
}

func parseMail(owner string, name protocol.MessageName, data []byte) (Mail, error) {
	message, err := protocol.ParseMessage(name, data)
	message.To = cmp.Or(message.To, owner)
	return Mail{Message: message, File: name, Owner: owner}, err
}
