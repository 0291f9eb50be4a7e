package stage

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// Enclose has a command start as the first process of a world of its own: its
// mounts, network and processes are private, and all end with it.
func Enclose(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWPID | unix.CLONE_NEWNET, Unshareflags: unix.CLONE_NEWNS}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
}

// Init does the work of a system's first process while a command runs, and
// returns that command's exit code.
func Init(cmd *exec.Cmd) (int, error) {
	if os.Getpid() != 1 {
		return 0, errors.New("this process is not enclosed")
	}
	if err := errors.Join(unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0), unix.Mount("proc", "/proc", "proc", 0, ""), raiseLoopback()); err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	for {
		var status unix.WaitStatus
		if pid, err := unix.Wait4(-1, &status, 0, nil); pid == cmd.Process.Pid {
			return status.ExitStatus(), nil
		} else if err != nil && !errors.Is(err, unix.EINTR) {
			return 0, err
		}
	}
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, _ := unix.NewIfreq("lo") // the name fits
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// A network is a network namespace that has only its loopback. A thread that
// lives in it does what it is sent.
type network chan func()

func newNetwork() (network, error) {
	n, made := make(network), make(chan error)
	go func() {
		runtime.LockOSThread()
		err := unix.Unshare(unix.CLONE_NEWNET)
		if err == nil {
			err = raiseLoopback()
		}
		if made <- err; err == nil {
			for do := range n {
				do()
			}
		}
	}()
	return n, <-made
}

func mountDisk(dir string, size int64) error {
	return unix.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprint("size=", size))
}

func resizeDisk(dir string, size int64) error {
	return unix.Mount("", dir, "", unix.MS_REMOUNT, fmt.Sprint("size=", size))
}

func usedSpace(dir string) (int64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return int64(stat.Blocks-stat.Bfree) * int64(stat.Bsize), err //nolint:unconvert // its type differs between processors
}
