// The chaos run lays this file and clock_amd64.s over each main package. They
// put a function of their own between Go's runtime and the kernel's clock, which
// adds the seconds in the file $CHAOS_CLOCK to the time of day. Only the main
// packages are compiled again; a change to package time would rebuild them all.
package main

import (
	"os"
	"syscall"
	"unsafe"
)

//go:linkname chaosVDSO runtime.vdsoClockgettimeSym
var chaosVDSO uintptr

var (
	chaosKernelClock uintptr
	chaosOffset      unsafe.Pointer
)

func chaosClockAddress() uintptr

func init() {
	file, err := os.Open(os.Getenv("CHAOS_CLOCK"))
	if err != nil {
		return
	}
	defer file.Close()
	shared, err := syscall.Mmap(int(file.Fd()), 0, 8, syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil || chaosVDSO == 0 {
		panic("chaos: cannot set this process's clock")
	}
	chaosKernelClock, chaosOffset = chaosVDSO, unsafe.Pointer(&shared[0])
	chaosVDSO = chaosClockAddress()
}
