//go:build unix

package control

import (
	"os"
	"os/exec"
	"syscall"
)

// Become runs a command in place of this process, so that signals reach it.
func Become(cmd *exec.Cmd) error { return syscall.Exec(cmd.Path, cmd.Args, cmd.Environ()) }

func ownedByUser(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}
