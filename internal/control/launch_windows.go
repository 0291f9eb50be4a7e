package control

import (
	"os"
	"os/exec"
	"os/signal"
)

// Become runs a command on this process's streams, and exits as it does.
func Become(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the console sends it to the command too
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}

func ownedByUser(os.FileInfo) bool { return true }
