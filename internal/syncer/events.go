package syncer

import (
	"strconv"
	"strings"

	"github.com/syncthing/syncthing/lib/events"
	"github.com/syncthing/syncthing/lib/ur"

	"github.com/fleetfs/fleet/internal/syncer/workaround"
)

// handle runs inside Syncthing, at times under its locks.
func (s *session) handle(event events.Event) {
	id := workaround.Field[string](event, "folder")
	switch event.Type { //nolint:exhaustive // the rest are for a GUI
	case events.LocalIndexUpdated, events.StateChanged, events.ItemStarted, events.ItemFinished:
		if f := s.folder(id); f != nil {
			f.handle(event)
		}
	case events.RemoteIndexUpdated, events.FolderErrors:
		s.Host.Changed(id)
	case events.DeviceDisconnected, events.ClusterConfigReceived, events.ListenAddressesChanged:
		s.Host.Changed("")
	case events.DeviceDiscovered:
		go s.redial()
	case events.Failure:
		if !isHarmless(event) {
			s.Log.Warn("syncthing reports a failure", "failure", event.Data)
		}
	}
}

// isHarmless knows two failures that are routine: a running count that was low
// (see View.Estimate), and entries sent twice as a peer restarts its sender.
func isHarmless(failure events.Event) bool {
	if text, ok := failure.Data.(string); ok {
		return strings.HasSuffix(text, "dropped below zero")
	}
	data, _ := failure.Data.(ur.FailureData)
	got, _ := strconv.Atoi(data.Extra["prevSeq"])
	expected, _ := strconv.Atoi(data.Extra["expectedPrev"])
	return got < expected || data.Description == "unexpected sequence after update"
}
