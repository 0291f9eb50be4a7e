// Package aged makes a fleet that has been in use for a year, of any size, for
// benchmarks. It writes the files as the product would have left them.
package aged

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/scratch"
)

// Topic is the fleet's name, and Repo that of the repository which its tasks were in.
const (
	Topic = "bench"
	Repo  = "shop"
)

// A Size says how much has happened. Landed changes, the chat, orders, memory
// and standing agents' runs are in proportion to the tasks.
type Size struct {
	Agents   int // in terminals; at least 2
	Machines int // at least 2
	Messages int // handled
	Tasks    int // closed
	Open     int // tasks, which run on machines other than the first
}

// A Fleet lies on the first of its machines. The others are paired with that one,
// and have no copy. No node is running.
type Fleet struct {
	Machines []*scratch.Machine
	// Agents starts with the orchestrator, who gets and sends the most mail.
	Agents []string
	// Threads holds the first id of each conversation, oldest first.
	Threads []string
}

// Make makes a fleet under dir, whose machines run the binaries in binDir.
func Make(binDir, dir string, size Size) (*Fleet, error) {
	if size.Agents < 2 || size.Machines < 2 {
		return nil, errors.New("a fleet needs two agents and two machines")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	machines, err := pairedMachines(binDir, dir, size.Machines)
	if err != nil {
		return nil, err
	}
	folder, err := fleetfs.Init(machines[0].Path(Topic), nil)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	f := &Fleet{Machines: machines, Agents: agentNames(size.Agents)}
	var homes, names []string
	for _, m := range machines {
		homes, names = append(homes, string(m.Home)), append(names, m.Name)
	}
	var group errgroup.Group
	group.Go(func() (err error) {
		if err := join(folder, f.Agents, names); err != nil {
			return err
		}
		if f.Threads, err = Mail(folder, f.Agents, size.Messages); err != nil {
			return err
		}
		return errors.Join(taskMail(folder, f.Agents[0], names, size.Tasks), openMail(folder, f.Agents))
	})
	group.Go(func() error { return records(folder, homes, size) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	ledger.NewHub(homes[0], machines[0].Root, slog.Default()).Look() // the node's own copy
	return f, nil
}

func pairedMachines(binDir, dir string, count int) ([]*scratch.Machine, error) {
	machines, rosters := make([]*scratch.Machine, count), make([]*roster.Roster, count)
	var group errgroup.Group
	for i := range machines {
		group.Go(func() (err error) {
			if machines[i], err = scratch.New(binDir, dir, fmt.Sprint("m", i)); err != nil {
				return err
			}
			if err := errors.Join(machines[i].Up(), machines[i].Down()); err != nil { // for its keys
				return err
			}
			rosters[i], err = roster.Load(string(machines[i].Home))
			return err
		})
	}
	err := group.Wait()
	for i := 0; err == nil && i < count; i++ {
		for _, other := range rosters {
			if other != rosters[i] {
				err = errors.Join(err, rosters[i].Admit(other.Self))
			}
		}
		err = errors.Join(err, rosters[i].Save(string(machines[i].Home)))
	}
	if err != nil {
		return nil, err
	}
	return machines, errors.Join(machines[0].Up(), machines[0].Down()) // its status file now lists them
}

// inParallel calls do for each number below count, on more goroutines than
// cores, as they wait for the disk.
func inParallel(count int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}
