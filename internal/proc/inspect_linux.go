package proc

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
)

var space = sync.OnceValue(func() string {
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return namespace
})

// inspect reads "PID (NAME) STATE PARENT ...", as proc_pid_stat(5) describes.
func inspect(pid int) (Process, error) {
	const state, parent, session, threads, started = 0, 1, 3, 17, 19
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if errors.Is(err, fs.ErrNotExist) {
		return Process{}, errGone
	} else if err != nil {
		return Process{}, err
	}
	_, line, _ := strings.Cut(string(data), "(")
	nameEnd := strings.LastIndexByte(line, ')')
	fields := strings.Fields(line[nameEnd+1:])
	// A zombie with other threads has lost only its first.
	if len(fields) <= started || fields[state] == "Z" && fields[threads] == "1" {
		return Process{}, errGone
	}
	process := Process{ID: ID{PID: pid, Space: space()}, Name: line[:nameEnd]}
	process.Parent, _ = strconv.Atoi(fields[parent])
	process.Session, _ = strconv.Atoi(fields[session])
	process.ID.Started, err = strconv.ParseInt(fields[started], 10, 64)
	return process, err
}
