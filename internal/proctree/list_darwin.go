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
		if p, alive := describe(&infos[i]); alive {
			all = append(all, p)
		}
	}
	return all, err
}

func inspect(pid int) (p process, alive bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return p, false
	}
	return describe(info)
}

func describe(info *unix.KinfoProc) (p process, alive bool) {
	const zombie = 5
	p.pid, p.parent, p.started = int(info.Proc.P_pid), int(info.Eproc.Ppid), info.Proc.P_starttime.Nano()
	p.session, _ = unix.Getsid(p.pid)
	return p, p.pid > 1 && info.Proc.P_stat != zombie
}

func hasVariable(pid int, variable string) bool {
	argumentsAndEnvironment, _ := unix.SysctlRaw("kern.procargs2", pid)
	return bytes.Contains(argumentsAndEnvironment, []byte("\x00"+variable+"\x00"))
}
