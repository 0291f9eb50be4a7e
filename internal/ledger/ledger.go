// Package ledger keeps a fleet's signed records. It writes them, accepts those
// that one of the owner's machines signed, and reads them back by subject.
//
// A node keeps what it accepts in its home, and puts back whatever goes missing
// from the folder. A command reads that copy, and checks only the files that
// are newer. Subjects that have ended move into packs, which neither reads
// until it is asked about one of them.
package ledger

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/cache"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/roster"
)

// The ledger's directories in a fleet.
const (
	looseDir = "records/signed"
	packsDir = "records/packs"
	postsDir = "posts"
)

// A Ledger is one fleet's signed records, as this machine knows them. It is
// safe for concurrent use.
type Ledger struct {
	Fleet *fleetfs.Fleet

	home    string
	private bool    // it is the owner's, and no fleet's
	apart   bool    // it is private, and lies in one directory
	keeper  *keeper // nil outside the node

	annex    bool // it holds only memory
	annexing sync.Mutex
	memory   *Ledger

	listing packListing

	batching sync.Mutex
	batch    *batch // the commits that wait for mu

	mu       sync.Mutex
	roster   *roster.Roster
	key      ed25519.PrivateKey
	subjects map[string][]*frame // every record of each subject that has a loose one
	loose    map[string]*frame   // by file name
	refused  map[string]bool
	reported map[string]bool // refusals, which outlast a reload
	index    *cache.Map      // made from the packs, if their index cannot be read
}

// Open reads a fleet's ledger, for a command. home is the machine's.
func Open(fleet *fleetfs.Fleet, home string) (*Ledger, error) {
	l := &Ledger{Fleet: fleet, home: home}
	if err := l.load(); err != nil {
		return nil, explainHidden(err)
	}
	if len(l.subjects) == 0 { // a sandbox shows the home as empty, and every record would seem a stranger's
		if known, err := l.Roster(); err != nil {
			return nil, explainHidden(err)
		} else if known.Self.Device == "" && InUse(fleet) {
			return nil, errUnreadable
		}
	}
	return l, l.Refresh()
}

// InUse reports whether a fleet's folder holds any signed record.
func InUse(fleet *fleetfs.Fleet) bool {
	loose, _ := fleet.Names(looseDir)
	packs, _ := fleet.Names(packsDir)
	memory, _ := fleet.Names(memoryDir)
	return len(loose)+len(packs)+len(memory) > 0
}

var errUnreadable = errors.New("signed state cannot be read here, as this machine's home is hidden or has no keys: " +
	"in a sandbox, use fleet's MCP tools; on a new machine, run `fleet pair`")

func explainHidden(err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return errUnreadable
	}
	return err
}

// kept returns a path in the node's own copy.
func (l *Ledger) kept(parts ...string) string {
	return filepath.Join(l.home, "ledger", l.scope(), filepath.Join(parts...))
}

func (l *Ledger) load() error {
	journal, err := durable.Read(l.kept(journalFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.loose
	l.subjects = map[string][]*frame{}
	l.loose = make(map[string]*frame, len(journal)>>10)
	l.refused = map[string]bool{}
	l.index = nil
	for frame := range frames(journal) {
		if known := before[frame.name]; known != nil && bytes.Equal(known.data, frame.data) {
			frame.parsed = known.parsed
		}
		l.hold(frame)
	}
	return nil
}

func (l *Ledger) hold(f *frame) {
	l.subjects[f.subject] = append(l.subjects[f.subject], f)
	if !f.packed {
		l.loose[f.name] = f
	}
}

// Home returns the machine's home.
func (l *Ledger) Home() string { return l.home }
