package durable

import (
	"fmt"
	"os"
)

// ReadFile reads a file that a person may have replaced with anything. It refuses
// a device, a pipe or a file of over limit bytes, without opening it.
func ReadFile(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > limit {
		return nil, fmt.Errorf("%s must be a regular file of up to %d KiB", path, limit>>10)
	}
	return Read(path)
}
