package control

import (
	"bytes"
	"fmt"
)

// EnrolCommand is the command of fleetd that Enrol runs.
const EnrolCommand = "enrol"

// Enrol makes this machine's keys, without starting its node.
func Enrol() error {
	cmd, err := Daemon(EnrolCommand)
	if err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot make this machine's keys: %.500s (%w)", bytes.TrimSpace(bytes.TrimPrefix(output, []byte("fleet: "))), err)
	}
	return nil
}
