// Package watchcost prices a watch where kqueue serves it, as on macOS. There a
// watch on a directory holds a descriptor for each file in it, and a process that
// has spent them all can open nothing else.
package watchcost

import (
	"math"
	"os"
	"runtime"
)

// Applies reports whether watches hold descriptors on this system.
const Applies = runtime.GOOS != "linux" && runtime.GOOS != "windows"

// Descriptors returns how many a watch of a path would hold now.
func Descriptors(path string) int {
	dir, err := os.Open(path)
	if err != nil {
		return math.MaxInt32
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // none, if it is a file
	return 1 + len(names)
}
