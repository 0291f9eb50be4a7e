//go:build unix

package proc

import (
	"context"
	"os/exec"
	"syscall"
)

// Detached makes a child outlive this process and its terminal.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// Shell prepares a command line for the system's shell. When ctx ends, so does
// everything that the line started.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.SysProcAttr = Detached()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Command is Shell for a caller that ends the processes itself.
func Command(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }
