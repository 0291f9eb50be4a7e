package fleetfs

import (
	"bytes"
	"errors"
	"os"
	"path"
	"time"

	"golang.org/x/sys/unix"
)

// A shortcut reads in three system calls what an [os.Root] reads in seven or more,
// and that is most of the time of a command that reads many small files. The
// kernel keeps it inside the folder. It leaves whatever is unusual to the root.
type shortcut struct{ dir *os.File }

func newShortcut(root *os.Root) shortcut {
	dir, _ := root.OpenFile(".", readFlags, 0) // with none, every use fails
	return shortcut{dir}
}

func (s shortcut) close() { _ = s.dir.Close() }

func (s shortcut) open(path string, flags uint64) (fd int, err error) {
	dir, err := s.dir.SyscallConn()
	if err != nil {
		return -1, err
	}
	how := unix.OpenHow{Flags: flags | unix.O_NONBLOCK | unix.O_CLOEXEC, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	if closed := dir.Control(func(dir uintptr) { fd, err = unix.Openat2(int(dir), path, &how) }); closed != nil {
		return -1, closed
	}
	return fd, err
}

// use calls read on a file, and returns its verdict.
func (s shortcut) use(path string, flags uint64, read func(fd int) bool) (ok, missing bool) {
	fd, err := s.open(path, flags)
	if err != nil {
		return false, errors.Is(err, unix.ENOENT)
	}
	defer unix.Close(fd)
	return read(fd), false
}

func (s shortcut) file(path string) *os.File {
	fd, err := s.open(path, unix.O_RDONLY)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), path)
}

func (s shortcut) lacks(path string) bool {
	_, missing := s.use(path, unix.O_RDONLY, func(int) bool { return true })
	return missing
}

// modTime may follow a link out of the folder: it shows nothing but a time.
func (s shortcut) modTime(_ *os.Root, path string) (time.Time, error) {
	var info unix.Stat_t
	dir, err := s.dir.SyscallConn()
	if err == nil {
		if closed := dir.Control(func(dir uintptr) { err = unix.Fstatat(int(dir), path, &info, 0) }); closed != nil {
			err = closed
		}
	}
	return time.Unix(info.Mtim.Unix()), err
}

func (s shortcut) read(path string, limit int) (data []byte, ok bool) {
	ok, _ = s.use(path, unix.O_RDONLY, func(fd int) bool {
		// Most files are small, and need no stat: neither a pipe nor a directory can be read at an offset.
		var small [2048]byte
		if count, err := unix.Pread(fd, small[:], 0); err == nil && count > 0 && count < min(len(small), limit) {
			data = bytes.Clone(small[:count])
			return true
		}
		var info unix.Stat_t
		if unix.Fstat(fd, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG || info.Size > int64(limit) {
			return false
		}
		data = make([]byte, info.Size)
		count, err := unix.Read(fd, data)
		return err == nil && count == len(data)
	})
	return data, ok
}

func (s shortcut) isDir(path string) bool {
	ok, _ := s.use(path, unix.O_DIRECTORY, func(int) bool { return true })
	return ok
}

func (s shortcut) rename(from, to string) (ok bool) {
	s.use(path.Dir(from), unix.O_DIRECTORY, func(source int) bool {
		ok, _ = s.use(path.Dir(to), unix.O_DIRECTORY, func(target int) bool {
			return unix.Renameat(source, path.Base(from), target, path.Base(to)) == nil
		})
		return ok
	})
	return ok
}

func (s shortcut) names(dir string) (names []string, ok bool) {
	ok, missing := s.use(dir, unix.O_DIRECTORY, func(fd int) bool {
		var buffer [4096]byte
		for {
			count, err := unix.Getdents(fd, buffer[:])
			if count <= 0 {
				return err == nil
			}
			_, _, names = unix.ParseDirent(buffer[:count], -1, names)
		}
	})
	return names, ok || missing
}
