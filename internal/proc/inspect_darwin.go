package proc

import (
	"errors"
	"strconv"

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
	return Process{
		ID:     ID{PID: pid, Started: strconv.FormatInt(info.Proc.P_starttime.Nano(), 10)},
		Name:   unix.ByteSliceToString(info.Proc.P_comm[:]),
		parent: int(info.Eproc.Ppid),
	}, nil
}
