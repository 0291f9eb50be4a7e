package fleetfs

import (
	"context"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

// A waiting watch is known on its own machine by a lock, which the system
// drops however the process ends, and elsewhere by a file that expires.
const (
	listenersDir = LocalDir + "/listeners"
	// announceAfter keeps a short wait from writing anything that must sync.
	announceAfter = time.Second
	announceEvery = time.Minute
	announceFor   = 2*announceEvery + 30*time.Second
)

func listeningPath(agent string) string { return listeningDir + "/" + agent + ".yml" }

type listener struct {
	agent   *Agent
	machine string
	path    string
	lock    *flock.Flock
	cancel  context.CancelFunc
	ended   chan struct{}
}

// listen is a courtesy to others, so it fails silently: in a read-only fleet
// the watch still works.
func (a *Agent) listen(ctx context.Context, machine string) *listener {
	_ = a.fleet.makeDir(inboxPath(a.name))
	a.fleet.localListeners(true)
	l := &listener{agent: a, machine: machine, path: listenersDir + "/" + a.name + "." + protocol.NewID(), ended: make(chan struct{})}
	l.lock, _ = a.fleet.lockFile(l.path)
	_ = l.lock.Lock()
	ctx, l.cancel = context.WithCancel(ctx)
	go l.announce(ctx)
	return l
}

func (l *listener) announce(ctx context.Context) {
	defer close(l.ended)
	for wait := announceAfter; ; wait = announceEvery {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		until := protocol.At(time.Now().Add(announceFor))
		notice := protocol.Fields{{Key: "machine", Value: l.machine}, {Key: "until", Value: string(until)}}
		_ = l.agent.write(func(w writer) error { return w.putHint(listeningPath(l.agent.name), notice.Encode()) })
	}
}

// stop leaves the notice up while another of the agent's watches needs it.
func (l *listener) stop() {
	if l == nil {
		return
	}
	l.cancel()
	<-l.ended
	fleet, name := l.agent.fleet, l.agent.name
	_ = l.lock.Close()
	_ = fleet.RemoveFile(l.path)
	if machine, until := fleet.notice(name); machine == l.machine && !until.IsZero() && !fleet.localListeners(false)[name] {
		_ = fleet.RemoveFile(listeningPath(name))
	}
}

// notice returns where an agent has said that it listens, and until when.
func (f *Fleet) notice(agent string) (machine string, until time.Time) {
	data, _ := f.ReadFile(listeningPath(agent), protocol.MaxHeader)
	fields := protocol.ParseFields(data)
	return fields.Get("machine"), protocol.Timestamp(fields.Get("until")).Time()
}

// Listening returns the agents that have a watch waiting, as seen from the
// named machine. A watch killed on another one shows for up to 150 s more.
func (f *Fleet) Listening(machine string) map[string]bool {
	listening := f.localListeners(false)
	for _, file := range f.namesOrReport(listeningDir) {
		agent := strings.TrimSuffix(file, ".yml")
		if where, until := f.notice(agent); where != machine && time.Now().Before(until) {
			listening[agent] = true
		}
	}
	return listening
}

// localListeners probes the locks and, if asked, sweeps away the dead ones.
func (f *Fleet) localListeners(sweep bool) map[string]bool {
	listening := map[string]bool{}
	files, _ := f.Names(listenersDir)
	for _, file := range files {
		path := listenersDir + "/" + file
		info, err := f.root.Lstat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if agent, _, _ := strings.Cut(file, "."); durable.IsLocked(f.Path(path)) {
			listening[agent] = true
		} else if sweep && time.Since(info.ModTime()) > time.Minute { // a new one is not locked yet
			_ = f.root.Remove(path)
		}
	}
	return listening
}
