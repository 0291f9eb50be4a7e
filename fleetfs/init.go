package fleetfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/fleetfs/fleet"
	"github.com/fleetfs/fleet/protocol"
)

const protocolFile = "PROTOCOL.md"

// Init makes dir a fleet and opens it. It is safe to repeat and to race, and
// leaves cards, mail, context and any newer PROTOCOL.md as they are. onProblem
// may be nil.
func Init(dir string, onProblem func(Problem)) (*Fleet, error) {
	unportable := protocol.CheckFolder(filepath.Base(dir)) // now, as Windows turns C:\aux into the device
	dir, err := filepath.Abs(dir)
	if err = cmp.Or(unportable, err); err != nil {
		return nil, err
	}
	if outer, nested := Enclosing(filepath.Dir(dir)); nested && !IsFleet(dir) {
		return nil, fmt.Errorf("%s is inside the fleet %s: pick a place outside it", dir, outer)
	}
	if err := cmp.Or(protocol.CheckFolder(filepath.Base(dir)), checkSpelling(siblings(dir), filepath.Base(dir))); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, dirPerm); err != nil {
		return nil, err
	}
	f, err := openRoot(dir)
	if err != nil {
		return nil, err
	}
	f.OnProblem = onProblem
	if f.has(protocolFile) && f.protocolVersion() == 0 && !f.has(inboxDir) {
		return nil, errors.Join(fmt.Errorf("%s has a %s of its own, which a fleet would replace: give the fleet a folder to itself",
			dir, protocolFile), f.Close())
	}
	if err := f.withRoster(writer.layOut); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (w writer) layOut() error {
	w.ensureIgnored()
	if w.protocolOutdated() {
		if w.has(protocolFile) { // someone may have added to it
			if err := w.setAside(protocolFile); err != nil {
				return err
			}
		}
		if err := w.put(protocolFile, []byte(fleet.ProtocolText)); err != nil {
			return err
		}
	}
	if marker := formatDir + "/" + strconv.Itoa(protocol.Version); !w.has(marker) {
		if err := w.put(marker, nil); err != nil {
			return err
		}
	}
	// agents/ comes last, since it is what makes the folder a fleet.
	return errors.Join(w.makeDir(inboxDir), w.makeDir(protocol.ContextDir), w.makeDir(agentsDir))
}

// formatVersion returns the newest format that any machine has used here.
// Either of its two sources may arrive first, and other programs overwrite one.
func (f *Fleet) formatVersion() int {
	version := f.protocolVersion()
	for _, name := range f.namesOrReport(formatDir) {
		marked, _ := strconv.Atoi(name)
		version = max(version, marked)
	}
	return version
}

// protocolVersion returns the version in the title of PROTOCOL.md, or 0.
func (f *Fleet) protocolVersion() (version int) {
	data, err := f.ReadFile(protocolFile, protocol.MaxBody)
	if !errors.Is(err, fs.ErrNotExist) {
		_, _ = fmt.Sscanf(protocol.Text(data), "# Fleet protocol, version %d", &version)
	}
	return version
}

func (f *Fleet) protocolOutdated() bool {
	return f.protocolVersion() < protocol.Version && f.formatVersion() <= protocol.Version
}
