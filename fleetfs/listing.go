package fleetfs

import (
	"errors"
	"io/fs"
	"time"
)

// A dirStamp changes whenever a file comes into a directory or leaves it.
type dirStamp int64

const (
	// unsettled is for a directory that changed so lately that a coarse clock
	// could give the next change the same time. It equals no stamp, even itself.
	unsettled dirStamp = 0
	absent    dirStamp = 1
)

// settling allows for FAT, whose clock is the coarsest.
const settling = 2500 * time.Millisecond

func (s dirStamp) equal(other dirStamp) bool { return s == other && s != unsettled }

// stamp must be taken before the directory is read.
func (f *Fleet) stamp(dir string) dirStamp {
	changed, err := f.quick.modTime(f.root, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return absent
	}
	if err != nil || time.Since(changed) < settling {
		return unsettled
	}
	return dirStamp(changed.UnixNano())
}

// A Listing is for a process that looks at one large directory again and again.
// The zero value is ready, for one goroutine.
type Listing struct {
	stamp dirStamp
	names []string
	at    time.Time
}

// Names is [Fleet.Names], which it calls only if the directory may have changed.
// The caller must not change the list.
func (l *Listing) Names(f *Fleet, dir string) (names []string, changed bool, err error) {
	const trustedFor = time.Minute // a few file systems do not keep a directory's time
	stamp := f.stamp(dir)
	if stamp.equal(l.stamp) && time.Since(l.at) < trustedFor {
		return l.names, false, nil
	}
	if l.names, err = f.Names(dir); err != nil {
		stamp = unsettled
	}
	l.stamp, l.at = stamp, time.Now()
	return l.names, true, err
}
