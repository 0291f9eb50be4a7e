package workaround

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/syncthing/syncthing/lib/protocol"

	"github.com/fleetfs/fleet/internal/pace"
)

// largestRush is the most entries sent early. More are a bulk change, which
// Syncthing's own sender splits into batches.
const largestRush = 500

// A feed is the stream of one folder's index to one peer. Syncthing's sender
// and ours both write to it, and it passes each entry on once, in order.
type feed struct {
	// sender is the context of Syncthing's sender. It starts a new one whenever
	// the peer says anew what it has, and that starts a new feed.
	sender context.Context
	cue    pace.Cue

	mutex sync.Mutex
	sent  int64       // the highest sequence number sent
	timer *time.Timer // a cue that is on its way
}

// Index sends the start of a whole index.
func (l *Link) Index(ctx context.Context, index *protocol.Index) error {
	if err := l.awaitOffer(ctx, index.Folder); err != nil {
		return err
	}
	f := l.lockFeed(ctx, index.Folder, 0)
	defer f.mutex.Unlock()
	f.sent = index.LastSequence
	return l.Connection.Index(ctx, index)
}

// IndexUpdate sends what Syncthing's sender has to say, less what went early.
func (l *Link) IndexUpdate(ctx context.Context, update *protocol.IndexUpdate) error {
	if err := l.awaitOffer(ctx, update.Folder); err != nil {
		return err
	}
	f := l.lockFeed(ctx, update.Folder, update.PrevSequence)
	defer f.mutex.Unlock()
	return l.send(f, update.Folder, slices.DeleteFunc(update.Files, func(file protocol.FileInfo) bool { return file.Sequence <= f.sent }))
}

// Rush sends a folder's new index entries after at most delay. Until
// Syncthing's sender has sent anything it is awake, and needs no help.
func (l *Link) Rush(folder string, delay time.Duration) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, f := range l.feeds[folder] {
		if delay == 0 {
			f.cue.Give()
		} else if f.timer == nil {
			f.timer = time.AfterFunc(delay, func() {
				l.mutex.Lock()
				defer l.mutex.Unlock()
				f.timer = nil
				f.cue.Give()
			})
		}
	}
}

// Rushed returns how many entries went out early.
func (l *Link) Rushed() int64 { return l.rushed.Load() }

// lockFeed returns the feed of the sender whose context is given, locked. A folder
// can have two: Syncthing fails to stop a sender that it replaces before it has run.
func (l *Link) lockFeed(sender context.Context, folder string, sent int64) *feed {
	l.mutex.Lock()
	if i := slices.IndexFunc(l.feeds[folder], func(f *feed) bool { return f.sender == sender }); i >= 0 {
		f := l.feeds[folder][i]
		l.mutex.Unlock()
		f.mutex.Lock()
		return f
	}
	defer l.mutex.Unlock()
	f := &feed{sender: sender, sent: sent, cue: pace.NewCue()}
	f.mutex.Lock()
	l.feeds[folder] = append(slices.DeleteFunc(l.feeds[folder], (*feed).hasEnded), f)
	f.cue.Give() // for a change that came while Syncthing's sender was on its way here
	go l.serve(f, folder)
	return f
}

// hasEnded waits for a last send, which ends at once.
func (f *feed) hasEnded() bool {
	if f.sender.Err() == nil {
		return false
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return true
}

func (l *Link) serve(f *feed, folder string) {
	for {
		select {
		case <-f.sender.Done():
			return
		case <-f.cue:
			l.rush(f, folder)
		}
	}
}

func (l *Link) rush(f *feed, folder string) {
	snapshot, err := l.folders.DBSnapshot(folder)
	if err != nil {
		return
	}
	defer snapshot.Release()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if behind := snapshot.Sequence(protocol.LocalDeviceID) - f.sent; behind <= 0 || behind > largestRush {
		return
	}
	var files []protocol.FileInfo
	snapshot.WithHaveSequence(f.sent+1, func(file protocol.FileInfo) bool {
		file.RawInvalid = file.IsInvalid() // the reason is local, and is not sent
		files = append(files, file)
		return true
	})
	if l.send(f, folder, files) == nil {
		l.rushed.Add(int64(len(files)))
	}
}

func (l *Link) send(f *feed, folder string, files []protocol.FileInfo) error {
	if len(files) == 0 {
		return nil
	}
	update := &protocol.IndexUpdate{Folder: folder, Files: files, PrevSequence: f.sent, LastSequence: files[len(files)-1].Sequence}
	f.sent = update.LastSequence
	return l.Connection.IndexUpdate(f.sender, update)
}
