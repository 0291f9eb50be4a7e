package cast

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/chaos/diary"
)

// Check is the train's check. It notes each tree that it passes.
func Check() error {
	time.Sleep(300 * time.Millisecond) // long enough for a fault to strike
	if broken, _ := filepath.Glob("*." + Broken); len(broken) > 0 {
		return errors.New("found " + broken[0])
	}
	// The files must be those of the tree, or the note would vouch for the wrong thing.
	tree, err := exec.Command("sh", "-ec", `changed=$(git --no-optional-locks status --porcelain); test -z "$changed"; git rev-parse HEAD^{tree}`).Output()
	if err == nil {
		diary.Inherited().Write(diary.Note{Event: diary.Passed, What: strings.TrimSpace(string(tree))})
	}
	return err
}

// Gated is a command that must not run twice.
func Gated(word string) {
	note := diary.Note{Event: diary.Ran, Who: os.Getenv("FLEET_MACHINE"), What: word}
	diary.Inherited().Write(note)
	time.Sleep(time.Second) // long enough for a fault to strike
	note.Event = diary.Finished
	diary.Inherited().Write(note)
}
