package fleetfs

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"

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
	agent  *Agent
	path   string
	lock   *flock.Flock
	cancel context.CancelFunc
	ended  chan struct{}
}

// listen is a courtesy to others, so it fails silently: in a read-only fleet
// the watch still works.
func (a *Agent) listen(ctx context.Context, machine string) *listener {
	_ = a.fleet.makeDir(inboxPath(a.name))
	a.fleet.localListeners(true)
	l := &listener{agent: a, path: listenersDir + "/" + a.name + "." + protocol.NewID(), ended: make(chan struct{})}
	l.lock, _ = a.fleet.lockFile(l.path)
	_ = l.lock.Lock()
	ctx, l.cancel = context.WithCancel(ctx)
	go l.announce(ctx, machine)
	return l
}

func (l *listener) announce(ctx context.Context, machine string) {
	defer close(l.ended)
	fleet, path := l.agent.fleet, listeningPath(l.agent.name)
	for wait := announceAfter; ; wait = announceEvery {
		select {
		case <-ctx.Done():
			if wait != announceAfter {
				_ = fleet.root.Remove(path)
			}
			return
		case <-time.After(wait):
		}
		notice := protocol.Fields{{Key: "machine", Value: machine}, {Key: "until", Value: string(protocol.At(time.Now().Add(announceFor)))}}
		_ = l.agent.write(func(w writer) error { return w.putHint(path, notice.Encode()) })
	}
}

func (l *listener) stop() {
	if l == nil {
		return
	}
	l.cancel()
	<-l.ended
	_ = l.lock.Close()
	_ = l.agent.fleet.root.Remove(l.path)
}

// Listening returns the agents that have a watch waiting, as seen from the
// named machine. A watch killed on another one shows for up to 150 s more.
func (f *Fleet) Listening(machine string) map[string]bool {
	listening := f.localListeners(false)
	for _, file := range f.namesOrReport(listeningDir) {
		agent := strings.TrimSuffix(file, ".yml")
		data, _ := f.ReadFile(listeningPath(agent), protocol.MaxHeader)
		if notice := protocol.ParseFields(data); notice.Get("machine") != machine && time.Now().Before(protocol.Timestamp(notice.Get("until")).Time()) {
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
		probe := flock.New(f.Path(path), flock.SetFlag(os.O_RDONLY))
		free, err := probe.TryRLock()
		_ = probe.Close()
		if agent, _, _ := strings.Cut(file, "."); err == nil && !free {
			listening[agent] = true
		} else if sweep && time.Since(info.ModTime()) > time.Minute { // a new one is not locked yet
			_ = f.root.Remove(path)
		}
	}
	return listening
}
