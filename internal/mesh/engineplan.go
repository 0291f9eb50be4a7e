package mesh

import (
	"maps"
	"slices"

	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/syncer"
)

func (m *Mesh) enginePlan() syncer.Plan {
	plan := syncer.Plan{Greeting: m.roster.Self.Name, Listen: m.network.listen, Discover: m.network.discover, Internet: m.network.internet}
	if m.greeting != "" {
		plan.Greeting = m.greeting
	}
	peers := m.roster.Peers()
	own := syncer.Folder{
		ID: ownFolder, Path: m.home.Path(ownDir), Anchor: rostersDir,
		Restless: []string{rostersDir, "posts"}, Hints: []string{"posts"}, WrittenOnce: []string{"records"},
	}
	for _, peer := range peers {
		plan.Peers = append(plan.Peers, syncer.Peer{
			Device: peer.Device, Name: peer.Name, Stock: peer.Kind == roster.Stock,
			Addresses: slices.Concat(m.visitors[peer.Device].addresses, peer.Reached, peer.Addresses),
		})
		if peer.Kind == roster.Owner {
			own.Devices = append(own.Devices, peer.Device)
		}
	}
	for _, device := range slices.Sorted(maps.Keys(m.visitors)) {
		if !slices.ContainsFunc(peers, func(peer roster.Machine) bool { return peer.Device == device }) {
			plan.Peers = append(plan.Peers, syncer.Peer{Device: device, Addresses: m.visitors[device].addresses})
		}
	}
	plan.Folders = []syncer.Folder{own}
	for _, topic := range m.survey.synced {
		folder := syncer.Folder{
			ID: folderPrefix + topic, Path: m.fleetDir(topic), Anchor: fleetAnchor,
			Restless:    []string{"agents", "seen", "listening", "posts"},
			Hints:       []string{"seen", "listening", "posts"},
			WrittenOnce: []string{"inbox", "archive", "records"},
			Urgent:      "records/signed",
		}
		for _, peer := range peers {
			if m.roster.Gets(peer, topic) {
				folder.Devices = append(folder.Devices, peer.Device)
			}
		}
		plan.Folders = append(plan.Folders, folder)
	}
	return plan
}
