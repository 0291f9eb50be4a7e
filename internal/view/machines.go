package view

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/tasks"
)

// Node shows a node that is up.
func Node(w io.Writer, node ops.Node) {
	state, reach := "already up", "no discovery"
	if node.Started {
		state = "up"
	}
	if node.Internet {
		reach = "local and public discovery, relays"
	} else if node.Discovery {
		reach = "local discovery"
	}
	Printf(w, "%s is %s on %s (%s), syncing %s in %s\n",
		Line(node.Name), state, Line(node.Listen), reach, cmp.Or(strings.Join(node.Fleets, ", "), "no fleet"), Line(node.Root))
	if len(node.Machines) == 1 {
		write(w, "to add a machine, run `fleet invite` here, and `fleet pair CODE` there\n")
	}
}

// Stopped confirms a stop.
func Stopped(w io.Writer, result ops.Stopped) {
	if result.Stopped {
		write(w, "the node is down\n")
	} else {
		write(w, "the node was not running\n")
	}
}

// Service shows whether the system starts the node.
func Service(w io.Writer, service ops.Service) {
	if service.Installed {
		Printf(w, "the node is up, and starts by itself from now on: %s\n", Line(service.File))
	} else {
		write(w, "the node no longer starts by itself; `fleet up` starts it\n")
	}
}

// Paired confirms a pairing.
func Paired(w io.Writer, paired control.Paired) {
	Printf(w, "paired with %s (%s)", Line(paired.Name), roster.Short(paired.Device))
	if paired.Guest {
		write(w, " as a guest")
	}
	if len(paired.Fleets) == 0 {
		write(w, "; no fleets to sync yet\n")
	} else {
		write(w, "; in sync: ", strings.Join(paired.Fleets, ", "), "\n")
	}
}

// Machines shows the machines, and then the work that they take.
func Machines(w io.Writer, machines []ops.MachineAtWork) {
	var hosts []tasks.Host
	table(w, machines, "", []string{"NAME", "DEVICE", "ONLINE", "LAST SEEN", "TO SYNC", "KIND"}, func(m ops.MachineAtWork) []string {
		online, seen, pending, kind := "no", "never", "unknown", string(m.Kind)
		switch {
		case m.Online:
			online, seen = "yes", "now"
		case m.Refuses:
			online = "refused"
		case m.Via != "":
			online, seen = "via "+m.Via, ""
		}
		if !m.Online && !m.LastSeen.IsZero() {
			seen = Age(m.LastSeen)
		}
		if m.Pending != nil {
			pending = backlog(*m.Pending)
		}
		if m.Self {
			kind = "this machine"
		} else if len(m.Fleets) > 0 {
			kind += ": " + strings.Join(m.Fleets, ", ")
		}
		if m.Offer != nil {
			hosts = append(hosts, tasks.Host{Offer: *m.Offer, Online: m.Online})
		}
		return []string{m.Name, roster.Short(m.Device), online, seen, pending, kind}
	})
	if len(hosts) > 0 {
		write(w, "\n")
		Hosts(w, hosts)
	}
	if len(machines) > 0 {
		Printf(w, "\nthis machine's device id is %s\n", Line(machines[0].Device))
	}
}

func backlog(pending control.Pending) string {
	if pending.Files == 0 {
		return "nothing"
	}
	return fmt.Sprintf("%s%s, %d kB", either(pending.Rough, "about ", ""), Count(pending.Files, "file"), (pending.Bytes+999)/1000)
}

// Added says what to enter in a stock Syncthing.
func Added(w io.Writer, added control.Added) {
	Printf(w, "sharing %s with %s. In that Syncthing:\n", added.Fleet, Line(added.Name))
	Printf(w, "  add the device %s\n", added.HostDevice)
	for _, address := range added.HostAddresses {
		Printf(w, "    at tcp://%s\n", Line(address))
	}
	Printf(w, "  accept the folder %s, into a directory named %s\n", added.FolderID, added.Fleet)
}

// Removed confirms a revocation.
func Removed(w io.Writer, m control.Machine) {
	Printf(w, "removed %s (%s); it keeps the files that it has, and gets no more\n", Line(m.Name), roster.Short(m.Device))
}
