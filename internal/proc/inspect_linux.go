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
	const state, parent, started = 0, 1, 19
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if errors.Is(err, fs.ErrNotExist) {
		return Process{}, errGone
	} else if err != nil {
		return Process{}, err
	}
	_, line, _ := strings.Cut(string(data), "(")
	nameEnd := strings.LastIndexByte(line, ')')
	fields := strings.Fields(line[nameEnd+1:])
	if len(fields) <= started || fields[state] == "Z" {
		return Process{}, errGone
	}
	process := Process{ID: ID{pid, fields[started], space()}, Name: line[:nameEnd]}
	process.parent, err = strconv.Atoi(fields[parent])
	return process, err
}
