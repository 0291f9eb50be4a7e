package vault

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"strings"
)

const (
	scrubbed = "[secret]"
	// fragment is the shortest part of a secret that is hidden by itself. It takes
	// care of output that is wrapped, cut short or only partly escaped.
	fragment = 8
)

// group is how many characters of base64 stand for three bytes.
const group = 4

// A Scrubber hides secrets in text: as they are, in the usual encodings, and in part.
type Scrubber struct {
	// pieces are the fragments, and the whole forms that are shorter than one.
	pieces map[string]margin
}

// A margin is how much goes with a piece on each side. In base64, a secret's first and
// last bytes may share a group with whatever is next to them.
type margin struct{ before, after int }

// NewScrubber returns a scrubber for some values.
func NewScrubber(values []string) Scrubber {
	s := Scrubber{map[string]margin{}}
	for _, value := range values {
		quoted, _ := json.Marshal(value) // text always encodes
		digits := hex.EncodeToString([]byte(value))
		forms := []string{
			strings.TrimSpace(value), string(quoted[1 : len(quoted)-1]), url.QueryEscape(value),
			url.PathEscape(value), digits, strings.ToUpper(digits),
		}
		for _, form := range forms {
			s.add(form, margin{})
		}
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			// Within longer data, as in a Basic header, base64 depends on the offset.
			for offset := range min(3, len(value)) {
				rest := (len(value) - offset) % 3
				s.add(encoding.EncodeToString([]byte(value[offset:len(value)-rest])), margin{min(offset, 1) * group, min(rest, 1) * group})
			}
		}
	}
	return s
}

func (s Scrubber) add(form string, around margin) {
	size := min(len(form), fragment)
	for i := 0; size > 0 && i+size <= len(form); i++ {
		piece := s.pieces[form[i:i+size]]
		if i == 0 {
			piece.before = max(piece.before, around.before)
		}
		if i+size == len(form) {
			piece.after = max(piece.after, around.after)
		}
		s.pieces[form[i:i+size]] = piece
	}
}

// Scrub replaces each run of secret text with a mark.
func (s Scrubber) Scrub(text string) string {
	hidden := make([]bool, len(text))
	// The second look is past line breaks, as an encoder wraps what it prints.
	for _, skipped := range []string{"", "\r\n"} {
		var kept []byte
		var places []int
		for i := range len(text) {
			if strings.IndexByte(skipped, text[i]) < 0 {
				kept, places = append(kept, text[i]), append(places, i)
			}
		}
		s.find(string(kept), func(i int) { hidden[places[i]] = true })
	}
	var out strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(scrubbed)
		}
	}
	return out.String()
}

func (s Scrubber) find(text string, hide func(index int)) {
	for start := range len(text) {
		for end := start + 1; end <= min(start+fragment, len(text)); end++ {
			around, found := s.pieces[text[start:end]]
			for i := max(0, start-around.before); found && i < min(len(text), end+around.after); i++ {
				if start <= i && i < end || ' ' < text[i] && text[i] <= '~' {
					hide(i)
				}
			}
		}
	}
}
