package syncer

import (
	"runtime"
	"slices"

	"github.com/syncthing/syncthing/lib/config"
	"github.com/syncthing/syncthing/lib/protocol"

	"github.com/fleetfs/fleet/internal/syncer/workaround"
)

// A Plan is everything that the engine should be doing. The zero Plan listens
// on nothing and contacts no one.
type Plan struct {
	Greeting string // what this machine calls itself to a device that it connects to
	Listen   string // HOST:PORT
	Discover bool   // find peers, and be found, on the local network
	Internet bool   // also through Syncthing's public discovery servers and relays
	Peers    []Peer
	Folders  []Folder
}

// A Peer is a device that may connect.
type Peer struct {
	Device    string
	Name      string
	Addresses []string // HOST:PORT
	Stock     bool     // it announces itself on Syncthing's own discovery port
}

// A Folder is a directory that exists, and the peers that share it. One that is
// left out of a later plan is paused, and keeps its index.
type Folder struct {
	ID      string
	Path    string
	Devices []string
	// Anchor is a name in the folder without which it counts as lost, not as
	// emptied: nothing that is missing then is deleted on other machines.
	Anchor string
	// Restless lists directories whose files are rewritten all day. The trash
	// keeps one overwritten version of those for each hour.
	Restless []string
	// Hints lists directories in which only a file's latest version is of any
	// use, so that one which loses a conflict gets no conflict copy.
	Hints []string
	// Urgent is a directory whose files are fetched ahead of a backlog.
	Urgent string
	// WrittenOnce lists top directories in which a name is never used for another file.
	WrittenOnce []string
}

const (
	// discoveryPort is next to Syncthing's, which only one program on a machine
	// can hold.
	discoveryPort      = 21028
	discoveryGroup     = "[ff12::8384]:21028"
	stockDiscoveryPort = ":21027"
	publicRelays       = "dynamic+https://relays.syncthing.net/endpoint"
	reserveMB          = 8 // the free space that a pull must leave
)

func (p Plan) configure(c *config.Configuration, self protocol.DeviceID, markers map[string]string) {
	p.configureOptions(&c.Options)
	c.GUI.Enabled = false

	c.Devices = []config.DeviceConfiguration{{DeviceID: self, Name: p.Greeting}}
	for _, peer := range p.Peers {
		device := config.DeviceConfiguration{
			DeviceID: deviceID(peer.Device), Name: peer.Name, Addresses: []string{"dynamic"}, RawNumConnections: 1,
		}
		for _, address := range peer.Addresses {
			device.Addresses = append(device.Addresses, "tcp://"+address)
		}
		c.Devices = append(c.Devices, device)
	}

	earlier := c.Folders
	c.Folders = nil
	for _, folder := range p.Folders {
		if marker := markers[folder.ID]; marker != "" {
			c.Folders = append(c.Folders, folder.configure(c.Defaults.Folder.Copy(), marker))
		}
	}
	for _, folder := range earlier {
		if markers[folder.ID] == "" {
			folder.Paused = true
			c.Folders = append(c.Folders, folder)
		}
	}
}

func (p Plan) configureOptions(o *config.OptionsConfiguration) {
	o.RawListenAddresses = []string{""} // an empty list would mean the default
	if p.Listen != "" {
		o.RawListenAddresses = []string{"tcp://" + p.Listen}
	}
	if p.Internet {
		o.RawListenAddresses = append(o.RawListenAddresses, publicRelays)
	}
	o.LocalAnnEnabled, o.LocalAnnPort, o.LocalAnnMCAddr = p.Discover, discoveryPort, discoveryGroup
	o.GlobalAnnEnabled, o.RelaysEnabled = p.Internet, p.Internet
	o.AnnounceLANAddresses = false
	o.NATEnabled, o.StunKeepaliveStartS = false, 0
	o.URAccepted, o.CREnabled, o.AutoUpgradeIntervalH = -1, false, 0
	o.ReconnectIntervalS = 5
	o.ProgressUpdateIntervalS = -1
	o.KeepTemporariesH = 0            // a full scan, as at each start, clears what an interrupted pull left
	o.RawMaxFolderConcurrency = -1    // one busy fleet holds up no other
	o.MinHomeDiskFree = config.Size{} // it would look at Syncthing's usual home, not ours
}

func (f Folder) configure(c config.FolderConfiguration, marker string) config.FolderConfiguration {
	c.ID, c.Label, c.Path, c.MarkerName = f.ID, f.ID, f.Path, marker
	c.FilesystemType = workaround.FilesType
	c.Devices = nil
	for _, device := range f.Devices {
		c.Devices = append(c.Devices, config.FolderDeviceConfiguration{DeviceID: deviceID(device)})
	}
	c.FSWatcherEnabled = false // treewatch is quicker, and works on macOS without cgo
	c.IgnorePerms = true
	c.MaxConflicts = -1
	c.MinDiskFree = config.Size{Value: reserveMB, Unit: "MB"}
	c.Order, c.BlockPullOrder = config.PullOrderSmallestFirst, config.BlockPullOrderInOrder
	c.PullerPauseS, c.ScanProgressIntervalS = 1, -1
	c.Hashers, c.DisableTempIndexes, c.WeakHashThresholdPct = 1, true, 101
	// Looking for names that differ only in case lists a directory for each file.
	c.CaseSensitiveFS = runtime.GOOS == "linux"
	return c
}

func (p Plan) hasStockPeer() bool {
	return slices.ContainsFunc(p.Peers, func(peer Peer) bool { return peer.Stock })
}
