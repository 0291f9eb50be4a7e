package proc

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Detached makes a child outlive this process and its terminal. It gets a console
// that has no window: with none at all, each program that it ran would open one.
func Detached() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	// An ssh session ends its job with it. To ask to leave one that forbids it is an error.
	var job windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	err := windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&job)), uint32(unsafe.Sizeof(job)), nil)
	if err == nil && job.BasicLimitInformation.LimitFlags&windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0 {
		attributes.CreationFlags |= windows.CREATE_BREAKAWAY_FROM_JOB
	}
	return attributes
}

// Shell prepares a command line for the system's shell. When ctx ends, so do
// the shell and its descendants.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := withLine(exec.CommandContext(ctx, "cmd.exe"), line)
	cmd.Cancel = func() error {
		_ = exec.Command("taskkill.exe", "/F", "/T", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() // our handle keeps the id its own
		return cmd.Process.Kill()
	}
	return cmd
}

// Command is Shell for a caller that ends the processes itself.
func Command(line string) *exec.Cmd { return withLine(exec.Command("cmd.exe"), line) }

func withLine(cmd *exec.Cmd, line string) *exec.Cmd {
	// cmd.exe does not undo the quoting that Go would add.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /D /S /C "` + line + `"`}
	return cmd
}
