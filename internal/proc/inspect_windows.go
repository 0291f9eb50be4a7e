package proc

import (
	"errors"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

func space() string { return "" }

func inspect(pid int) (Process, error) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if errors.Is(err, windows.ERROR_INVALID_PARAMETER) {
		return Process{}, errGone
	} else if err != nil {
		return Process{}, err
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // it was only read

	const stillActive = 259
	var (
		created, unused windows.Filetime
		basics          windows.PROCESS_BASIC_INFORMATION
		image           [windows.MAX_PATH]uint16
		imageLength     = uint32(len(image))
	)
	if err := errors.Join(
		windows.GetProcessTimes(handle, &created, &unused, &unused, &unused),
		windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basics), uint32(unsafe.Sizeof(basics)), nil),
	); err != nil {
		return Process{}, err
	}
	if basics.ExitStatus != stillActive {
		return Process{}, errGone
	}
	_ = windows.QueryFullProcessImageName(handle, 0, &image[0], &imageLength) // a nameless process still has an ID
	return Process{
		ID:     ID{PID: pid, Started: created.Nanoseconds()},
		Name:   strings.TrimSuffix(strings.ToLower(filepath.Base(windows.UTF16ToString(image[:]))), ".exe"),
		Parent: int(basics.InheritedFromUniqueProcessId),
	}, nil
}
