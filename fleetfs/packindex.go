package fleetfs

import (
	"fmt"
	"iter"
	"slices"
	"sort"
	"strconv"
)

// window is how many lines of an index are read at once.
const window = 32

// lookUp yields the offsets of the entries that may match, the last first.
func (p *pack) lookUp(q query) iter.Seq2[int64, error] {
	term := indexTerm(q.key, q.value)
	if !q.prefix {
		term = fmt.Sprintf("%-*s", termWidth, term)
	}
	return func(yield func(int64, error) bool) {
		var buffer [window * indexWidth]byte
		for end := p.windowAfter(term); end > 0; end -= window {
			lines := buffer[:min(end, window)*indexWidth]
			if err := p.readIndex(lines, max(0, end-window)); err != nil {
				yield(0, err)
				return
			}
			for at := len(lines) - indexWidth; at >= 0; at -= indexWidth {
				if line := lines[at:]; string(line[:len(term)]) < term {
					return
				} else if string(line[:len(term)]) == term && !yield(parseOffset(line)) {
					return
				}
			}
		}
	}
}

// windowAfter returns the end of the window in which a term's lines would end.
// The searches of one pack begin with the same probes, so those are kept.
func (p *pack) windowAfter(term string) int {
	past := sort.Search(p.lines/window, func(i int) bool {
		line := (i+1)*window - 1
		if p.probed[line] == "" {
			var probe [termWidth]byte
			_ = p.readIndex(probe[:], line) // open checked the size
			p.probed[line] = string(probe[:])
		}
		return p.probed[line][:len(term)] > term
	})
	return min(p.lines, (past+1)*window)
}

func parseOffset(line []byte) (int64, error) {
	offset, err := strconv.ParseUint(string(line[termWidth+1:indexWidth-1]), 10, 40)
	if err != nil {
		return 0, errBadPack
	}
	return int64(offset), nil
}

func (p *pack) readIndex(into []byte, line int) error {
	_, err := p.file.ReadAt(into, int64(headerWidth+line*indexWidth))
	return err
}

// eachTerm passes on every term of the index, with its padding.
func (p *pack) eachTerm(do func(term []byte)) error {
	lines := make([]byte, p.lines*indexWidth)
	err := p.readIndex(lines, 0)
	for line := range slices.Chunk(lines, indexWidth) {
		do(line[:termWidth])
	}
	return err
}
