package proctree

import (
	"errors"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// start puts the command in a job, which Windows ends when its last handle
// closes, whether we close it or die. The command runs only once it is in, or
// what it started first would be outside.
func start(cmd *exec.Cmd, _ string, options Options) (end func() error, err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	end = func() error { return errors.Join(endJob(job), windows.CloseHandle(job)) }
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	if !options.Spare {
		limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	}
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	if cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED; err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, end())
	}
	held := cmd.Process.WithHandle(func(process uintptr) {
		if err = windows.AssignProcessToJobObject(job, windows.Handle(process)); err == nil {
			err = resume(process)
		}
	})
	if err := errors.Join(held, err); err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait(), end())
	}
	return end, nil
}

// resume goes by the process, since os/exec does not keep the handle of its thread.
func resume(process uintptr) error {
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(process); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// endJob returns once the members are gone: until then, their files cannot be removed.
func endJob(job windows.Handle) error {
	err := windows.TerminateJobObject(job, 1)
	for began := time.Now(); err == nil; time.Sleep(5 * time.Millisecond) {
		var accounts struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
			times                             [4]int64
			faults, total, active, terminated uint32
		}
		err = windows.QueryInformationJobObject(job, windows.JobObjectBasicAccountingInformation, uintptr(unsafe.Pointer(&accounts)), uint32(unsafe.Sizeof(accounts)), nil)
		if accounts.active == 0 {
			break
		} else if time.Since(began) > patience {
			return errors.New("a process was killed but has not ended")
		}
	}
	return err
}

// End has nothing to do: a tree's job ends with the process that started it.
func End(string) error { return nil }
