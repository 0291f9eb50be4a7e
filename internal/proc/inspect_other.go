//go:build !linux && !darwin && !windows

package proc

import "errors"

func space() string { return "" }

func inspect(int) (Process, error) { return Process{}, errors.ErrUnsupported }
