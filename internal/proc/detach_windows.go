package proc

import (
	"context"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// Detached makes a child outlive this process and its terminal.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS}
}

// Shell prepares a command line for the system's shell, which ends with ctx.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	// cmd.exe does not undo the quoting that Go would add.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /D /S /C "` + line + `"`, HideWindow: true}
	return cmd
}

// Command is Shell for a caller that ends the processes itself.
func Command(line string) *exec.Cmd { return Shell(context.Background(), line) }
