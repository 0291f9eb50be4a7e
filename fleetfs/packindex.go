package fleetfs

import (
	"fmt"
	"iter"
	"math"
	"slices"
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
func (p *pack) windowAfter(term string) int {
	const mostGuesses = 5 // ids from another program may not be random
	low, high := 0, p.lines/window
	var earlier, latest sample
	for guesses := 0; low < high; {
		next := (low + high) / 2
		if guess, ok := earlier.extend(latest, term); ok && guesses < mostGuesses {
			next, guesses = min(max(guess, low), high-1), guesses+1
		}
		last := p.lastTermIn(next)
		if last[:len(term)] > term {
			high = next
		} else {
			low = next + 1
		}
		if value, ok := idValue(last); ok && last[0] == term[0] {
			earlier, latest = latest, sample{next + 1, value}
		}
	}
	return min(p.lines, (low+1)*window)
}

// lastTermIn keeps what it reads, as the searches of one pack begin alike.
func (p *pack) lastTermIn(number int) string {
	if p.probed[number] == "" {
		var probe [termWidth]byte
		_ = p.readIndex(probe[:], (number+1)*window-1) // open checked the size
		p.probed[number] = string(probe[:])
	}
	return p.probed[number]
}

// A sample is the id that comes after so many windows of an index. Ids are spread
// evenly, so two samples say about where any other is.
type sample struct {
	windows int
	value   float64
}

func (s sample) extend(to sample, term string) (number int, ok bool) {
	value, ok := idValue(term)
	if !ok || s.windows == 0 || s.value == to.value {
		return 0, false
	}
	return to.windows + int(math.Floor((value-to.value)/(to.value-s.value)*float64(to.windows-s.windows))), true
}

func idValue(term string) (value float64, ok bool) {
	const start, digits = len("i:"), 6
	if len(term) < start+digits {
		return 0, false
	}
	number, err := strconv.ParseUint(term[start:start+digits], 16, 32)
	return float64(number), err == nil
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
