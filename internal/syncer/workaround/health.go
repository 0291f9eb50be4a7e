package workaround

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/syncthing/syncthing/lib/protocol"
)

const (
	probeEvery    = 4 * time.Second
	silenceProbes = 3 // this many probes in a row with no byte received end a link
)

var errSilent = errors.New("the device stopped answering")

// CloseSpares closes all but one of the links to a device. When two devices
// dial each other at once, each may choose a different link for its index and
// never hear the other's. Both ends rank the links alike.
func CloseSpares(links []*Link) {
	slices.SortFunc(links, func(a, b *Link) int {
		return cmp.Or(cmp.Compare(a.Priority(), b.Priority()), cmp.Compare(a.ConnectionID(), b.ConnectionID()))
	})
	for _, spare := range links[min(1, len(links)):] {
		go spare.HangUp(errors.New("there is another connection"))
	}
}

// Start starts the connection, and only then lets Statistics read it: the two
// would race.
func (l *Link) Start() {
	l.Connection.Start()
	l.started.Store(true)
}

// Statistics returns the connection's counters.
func (l *Link) Statistics() protocol.Statistics {
	if !l.started.Load() {
		return protocol.Statistics{}
	}
	return l.Connection.Statistics()
}

// HangUp closes a link, even one that the model has yet to start.
func (l *Link) HangUp(reason error) {
	l.Start()
	l.Close(reason)
	<-l.Closed()
}

// probe ends a link that has gone silent. It asks for a file in no folder,
// which every Syncthing answers with an error.
func (l *Link) probe() {
	ticker := time.NewTicker(probeEvery)
	defer ticker.Stop()
	var received int64
	for silent := 0; silent < silenceProbes; silent++ {
		select {
		case <-l.Closed():
			return
		case <-ticker.C:
		}
		if total := l.Statistics().InBytesTotal; total != received {
			received, silent = total, -1
			continue
		}
		go func() {
			_, _ = l.Connection.Request(context.Background(), &protocol.Request{Name: "probe", Size: 1})
		}()
	}
	l.Close(errSilent)
}
