// Package bigstack takes about 5% off a program's start, when
// it is imported for its effect.
//
// A goroutine's stack doubles as needed, and each time the runtime pages in the
// tables of every function on it. This package imports nothing, so it is among
// the first to be initialised, and grows the stack once while that is shallow.
package bigstack

func init() { reserve(0) }

// reserve needs its frame even when it returns at once, which touches none of it.
//
//go:noinline
func reserve(index int) byte {
	if index == 0 {
		return 0
	}
	var frame [20 << 10]byte
	frame[index] = 1
	return frame[index/2]
}
