package workaround

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// SmallFile is the size up to which a file is fetched without a break.
	SmallFile = 256 << 10
	// blocksInFlight bounds what can lie ahead of a message on the wire.
	blocksInFlight = 4
	// turn is how long large files may go on after each break, so that they
	// arrive however busy the folder is. A break fails every one that is queued,
	// and a new machine has hundreds, so each that gave way earns a turn.
	turn        = 30 * time.Millisecond
	longestTurn = 10 * time.Second
)

// ErrGaveWay is the error of a transfer that was interrupted for other files.
var ErrGaveWay = errors.New("paused to let other files pass")

// A Lane interrupts a folder's large transfers when other work waits. A folder
// does one scan or one round of pulls at a time, so mail would otherwise wait
// for the whole of an attachment. Syncthing takes the interruption for a
// failure, keeps the blocks that it has, and resumes in its next round.
type Lane struct {
	inFlight *semaphore.Weighted

	mutex       sync.Mutex
	scans       int  // scans that wait for the folder
	news        bool // a peer announced files since this round began
	interrupted bool
	turnOwed    bool
	turnEnds    time.Time
	gaveWay     map[string]bool // the files, since the last turn
}

// NewLane returns the lane of one folder.
func NewLane() *Lane {
	return &Lane{inFlight: semaphore.NewWeighted(blocksInFlight), gaveWay: map[string]bool{}}
}

// Scan runs a scan ahead of large transfers, and reports whether it
// interrupted one, which then needs a new round.
func (l *Lane) Scan(scan func()) (interrupted bool) {
	l.update(func() { l.scans++ })
	scan()
	l.update(func() {
		l.scans--
		interrupted = l.interrupted
		l.oweTurn()
	})
	return interrupted
}

// News says that a peer has announced files.
func (l *Lane) News() { l.update(func() { l.news = true }) }

// NewRound says that the folder is about to list the files that it needs.
func (l *Lane) NewRound() {
	l.update(func() {
		l.news = false
		if l.scans == 0 {
			l.oweTurn()
		}
	})
}

func (l *Lane) oweTurn() { l.turnOwed, l.interrupted = l.turnOwed || l.interrupted, false }

func (l *Lane) update(change func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	change()
}

// enter admits one block of a large file, or returns ErrGaveWay.
func (l *Lane) enter(ctx context.Context, file string) (leave func(), err error) {
	if err := l.inFlight.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	if !l.mustGiveWay(file) {
		return func() { l.inFlight.Release(1) }, nil
	}
	// The failure closes the file, so let the blocks on their way land first.
	l.inFlight.Release(1)
	if l.inFlight.Acquire(ctx, blocksInFlight) == nil {
		l.inFlight.Release(blocksInFlight)
	}
	return nil, ErrGaveWay
}

func (l *Lane) mustGiveWay(file string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.turnOwed {
		l.turnOwed, l.turnEnds = false, time.Now().Add(min(turn*time.Duration(max(1, len(l.gaveWay))), longestTurn))
		clear(l.gaveWay)
	}
	l.interrupted = l.interrupted || (l.news || l.scans > 0) && time.Now().After(l.turnEnds)
	if l.interrupted {
		l.gaveWay[file] = true
	}
	return l.interrupted
}
