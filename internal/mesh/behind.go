package mesh

import (
	"os"
	"path/filepath"
)

// Awaited counts the files in a directory of a fleet that a peer has told of, and
// that are not here yet.
func (m *Mesh) Awaited(topic, dir string) (count int) {
	view, err := m.engine.View(folderPrefix + topic)
	if err != nil { // this node does not sync it
		return 0
	}
	defer view.Release()
	for _, name := range view.Needed(filepath.FromSlash(dir + "/")) {
		// The index learns of a file a while after the disk does.
		if _, err := os.Lstat(filepath.Join(m.fleetDir(topic), name)); err != nil {
			count++
		}
	}
	return count
}
