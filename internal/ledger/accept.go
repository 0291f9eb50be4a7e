package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// Refresh accepts the records that have come into the folder.
func (l *Ledger) Refresh() error {
	names, err := l.Fleet.Names(l.looseDir())
	if err != nil {
		return err
	}
	return l.consider(names)
}

// consider accepts the records in some of the folder's files.
func (l *Ledger) consider(names []string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var arrived []*frame
	ignored := map[string]error{}
	for _, name := range names {
		if l.loose[name] != nil || l.refused[name] || !strings.HasSuffix(name, ".yml") || name[0] == '.' {
			continue
		}
		if f, err := l.readLoose(name); err == nil {
			arrived = append(arrived, f)
		} else if !errors.Is(err, fs.ErrNotExist) {
			ignored[name] = err
		}
	}
	l.refuse(l.looseDir(), ignored)
	return l.accept(arrived...)
}

func (l *Ledger) readLoose(name string) (*frame, error) {
	data, err := l.Fleet.ReadFile(l.looseDir()+"/"+name, protocol.MaxHeader)
	if err != nil {
		return nil, err
	}
	record, device, err := l.verify(data)
	if err == nil && record.FileName() != name {
		err = errors.New("it is a copy of " + record.FileName())
	}
	subject := record.Fields.Get(subjectKey)
	if !strings.HasSuffix(string(data), "\n") {
		data = append(data, '\n')
	}
	return &frame{subject: subject, name: name, device: device, data: data}, cmp.Or(err, checkSubject(subject))
}

// refuse reports some files in one line. It never advises their removal, which would
// sync to the machines that can read them.
func (l *Ledger) refuse(dir string, causes map[string]error) {
	for name := range causes {
		l.refused[name] = true
	}
	maps.DeleteFunc(causes, func(name string, _ error) bool { return l.reported[name] })
	if len(causes) == 0 || l.Fleet.OnProblem == nil {
		return
	} else if l.reported == nil {
		l.reported = map[string]bool{}
	}
	names := slices.Sorted(maps.Keys(causes))
	for _, name := range names {
		l.reported[name] = true
	}
	problem := fleetfs.Problem{
		Path: dir + "/" + names[0], Cause: "ignored, as " + causes[names[0]].Error(), Fix: "if a machine of yours wrote it, pair the two",
	}
	if len(names) > 1 {
		problem.Path = dir
		problem.Cause = fmt.Sprintf("%d files are ignored, such as %s: %v", len(names), names[0], causes[names[0]])
	}
	l.Fleet.OnProblem(problem)
}

// accept takes in verified records. One that reopens an archived subject brings
// the subject's other records back with it.
func (l *Ledger) accept(arrived ...*frame) error {
	var taken []*frame
	reopened, archive := map[string][]*frame{}, packReader{Ledger: l}
	for _, f := range arrived {
		if l.loose[f.name] != nil {
			continue
		}
		known := l.subjects[f.subject]
		if known == nil {
			known = archive.about(f.subject)
		}
		if slices.ContainsFunc(known, func(k *frame) bool { return k.name == f.name }) {
			l.refused[f.name] = true
			l.keeper.discard(f)
			continue
		}
		if _, already := reopened[f.subject]; l.subjects[f.subject] == nil && !already {
			reopened[f.subject], taken = known, append(taken, known...)
		}
		taken = append(taken, f)
	}
	if err := l.keeper.keep(taken); err != nil {
		return err
	}
	for _, f := range taken {
		l.hold(f)
		l.keeper.announce(f.subject)
	}
	return nil
}

// Stamp returns a word that changes when a fleet's records do. It reads none.
func Stamp(fleet *fleetfs.Fleet) (string, error) {
	names, err := fleet.Names(looseDir)
	return protocol.DerivedID(names...), err
}

// A Watch tells cheaply whether the folder's records or posts may have changed
// since it was last asked. The zero value is ready.
type Watch struct{ records, posts fleetfs.Listing }

// Changed is true at first, and at least once a minute.
func (w *Watch) Changed(l *Ledger) bool {
	_, records, _ := w.records.Names(l.Fleet, l.looseDir())
	_, posts, _ := w.posts.Names(l.Fleet, postsDir)
	return records || posts
}

// HasRefused reports whether the folder holds a record that was not accepted.
func (l *Ledger) HasRefused() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.refused) > 0
}

// Until calls look at once, and again after each change to the records or the
// posts, until it returns true or an error, or ctx ends. It is for a command: a
// service of the node subscribes to its [Hub].
func (l *Ledger) Until(ctx context.Context, look func() (bool, error)) error {
	dirs := func() []string { return []string{l.Fleet.Path(l.looseDir()), l.Fleet.Path(postsDir)} }
	return fleetfs.Until(ctx, time.Second, dirs, func(polled bool) (bool, error) {
		read := l.Refresh
		if polled {
			read = l.Reload
		}
		if err := read(); err != nil {
			return false, err
		}
		return look()
	})
}

// Reload is Refresh for a command that has run for a while: it also sees what
// the node has archived, and changes to the roster. It parses no record twice.
func (l *Ledger) Reload() error {
	l.forgetRoster()
	if err := l.load(); err != nil {
		return err
	}
	return l.Refresh()
}
