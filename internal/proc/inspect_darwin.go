package proc

import (
	"errors"

	"golang.org/x/sys/unix"
)

func space() string { return "" }

func inspect(pid int) (Process, error) {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	// The kernel answers with no bytes, which x/sys reports as EIO.
	if errors.Is(err, unix.EIO) || err == nil && info.Proc.P_stat == zombie {
		return Process{}, errGone
	} else if err != nil {
		return Process{}, err
	}
	session, _ := unix.Getsid(pid)
	return Process{
		Session: session,
		ID:      ID{PID: pid, Started: info.Proc.P_starttime.Nano()},
		Name:    unix.ByteSliceToString(info.Proc.P_comm[:]),
		Parent:  int(info.Eproc.Ppid),
	}, nil
}
