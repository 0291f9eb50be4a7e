package stage

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Build builds fleet and fleetd from a checkout, with clocks that SetClock can set.
func Build(checkout, binDir string) error {
	replace := map[string]string{}
	for _, program := range []string{"fleet", "fleetd"} {
		for _, file := range []string{"clock.go", "clock_amd64.s"} {
			replace[filepath.Join(checkout, "cmd", program, "chaos_"+file)] = filepath.Join(checkout, "internal", "chaos", "stage", "testdata", file)
		}
	}
	overlay, _ := json.Marshal(struct{ Replace map[string]string }{replace}) // text always encodes
	overlayFile := filepath.Join(binDir, "overlay.json")
	if err := errors.Join(os.MkdirAll(binDir, 0o755), os.WriteFile(overlayFile, overlay, 0o600)); err != nil {
		return err
	}
	cmd := exec.Command("go", "build", "-buildvcs=false", "-overlay", overlayFile, "-ldflags=-checklinkname=0 -w", "-o", binDir+"/", "./cmd/fleet", "./cmd/fleetd")
	cmd.Dir, cmd.Env = checkout, append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the binaries: %w\n%s", err, output)
	}
	return nil
}

// SetClock puts the clock of every fleet process on the machine ahead of the
// true time, at once.
func (m *Machine) SetClock(ahead time.Duration) error {
	file, err := os.OpenFile(m.clock, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(binary.Write(file, binary.LittleEndian, int64(ahead/time.Second)), file.Close())
}
