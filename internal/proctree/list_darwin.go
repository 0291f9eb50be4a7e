package proctree

import (
	"bytes"
	"syscall"

	"golang.org/x/sys/unix"
)

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func list() ([]process, error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []process
	for i := range infos {
		if p, alive := inspect(int(infos[i].Proc.P_pid)); alive && p.pid > 1 {
			all = append(all, p)
		}
	}
	return all, err
}

func hasVariable(pid int, variable string) bool {
	argumentsAndEnvironment, _ := unix.SysctlRaw("kern.procargs2", pid)
	return bytes.Contains(argumentsAndEnvironment, []byte("\x00"+variable+"\x00"))
}
