package durable

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/fleetfs/fleet/protocol"
)

// OpenIn opens a regular file of up to limit bytes, where others can write. It does
// not wait for the writer of a named pipe.
func OpenIn(root *os.Root, name string, limit int64) (*os.File, fs.FileInfo, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	return Regular(file, limit)
}

// Regular is OpenIn's check. It closes a file that it refuses.
func Regular(file *os.File, limit int64) (*os.File, fs.FileInfo, error) {
	info, err := file.Stat()
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > limit:
		err = fmt.Errorf("it is over the limit of %s", protocol.Size(int(limit)))
	default:
		return file, info, nil
	}
	return nil, nil, errors.Join(file.Close(), err)
}

// ReadIn reads what OpenIn opens.
func ReadIn(root *os.Root, name string, limit int64) ([]byte, fs.FileInfo, error) {
	file, info, err := OpenIn(root, name, limit)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	read, err := io.ReadFull(file, data)
	return data[:read], info, err
}
