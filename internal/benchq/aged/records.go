package aged

import (
	"errors"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A signer is one machine's hand in the folder.
type signer struct {
	*ledger.Ledger
	roster.Machine
}

func signers(folder *fleetfs.Fleet, homes []string) (all []signer, err error) {
	for _, home := range homes {
		var s signer
		if s.Ledger, err = ledger.Open(folder, home); err != nil {
			return nil, err
		}
		if s.Machine, err = s.Self(); err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// A story is the records of one subject, as they are made up.
type story struct {
	*clock
	subject string
	entries []state.Entry
}

func (s *story) add(by string, payload state.Payload) string { return s.addAs(s.id(), by, payload) }

func (s *story) addAs(id, by string, payload state.Payload) string {
	record := protocol.Record{Kind: payload.RecordKind(), ID: id, By: by, Created: s.tick(), Fields: state.Encode(payload)}
	s.entries = append(s.entries, state.Entry{Record: record, Subject: s.subject})
	return id
}

// A series is the subjects of one kind that a machine has written, oldest first.
type series struct {
	by    signer
	count int
	// The latest inView stay loose, and the others are archived perPack at a time.
	inView, perPack int
	tell            func(i int) *story
}

func (s series) write() error {
	gather := func(from, to int) (entries []state.Entry) {
		for i := from; i < to; i++ {
			entries = append(entries, s.tell(i).entries...)
		}
		return entries
	}
	archived := max(0, s.count-s.inView)
	packed := inParallel((archived+s.perPack-1)/s.perPack, func(pack int) error {
		return s.by.Import(gather(pack*s.perPack, min((pack+1)*s.perPack, archived)), true)
	})
	return errors.Join(packed, s.by.Import(gather(archived, s.count), false))
}

func writeAll(all ...series) (err error) {
	for _, each := range all {
		err = errors.Join(err, each.write())
	}
	return err
}

// ClosedTasks adds that many tasks to a fleet's archive, with their landed
// changes, as the work of the machine that has a home.
func ClosedTasks(folder *fleetfs.Fleet, home string, count int) error {
	hosts, err := signers(folder, []string{home})
	if err != nil {
		return err
	}
	all := past{hosts, count}.work()
	for i := range all {
		all[i].inView = 0
	}
	return writeAll(all...)
}

// A past is a fleet's machines, and how many tasks they have closed.
type past struct {
	hosts []signer
	tasks int
}

func records(folder *fleetfs.Fleet, homes []string, size Size) error {
	hosts, err := signers(folder, homes)
	if err != nil {
		return err
	}
	p := past{hosts, size.Tasks}
	if err := writeAll(slices.Concat(p.work(), p.openWork(size.Open), p.leadership(), p.standing())...); err != nil {
		return err
	}
	last := hosts[len(hosts)-1]
	_, err = last.Write(ledger.Draft{Subject: state.HostSubject(Repo), By: "node", Payload: state.TrainHost{Repo: Repo, Device: last.Device, Machine: last.Name, Epoch: 1}})
	return errors.Join(err, p.memory(), p.markHeard())
}
