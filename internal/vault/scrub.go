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

// A Scrubber hides secrets in text: as they are, in the usual encodings, and in part.
type Scrubber struct {
	short     []string // whole forms that are shorter than a fragment
	fragments map[string]bool
}

// NewScrubber returns a scrubber for some values.
func NewScrubber(values []string) Scrubber {
	s := Scrubber{fragments: map[string]bool{}}
	for _, value := range values {
		for _, form := range forms(value) {
			if form != "" && len(form) < fragment {
				s.short = append(s.short, form)
			}
			for i := 0; i+fragment <= len(form); i++ {
				s.fragments[form[i:i+fragment]] = true
			}
		}
	}
	return s
}

func forms(value string) []string {
	quoted, _ := json.Marshal(value) // text always encodes
	digits := hex.EncodeToString([]byte(value))
	all := []string{strings.TrimSpace(value), string(quoted[1 : len(quoted)-1]), url.QueryEscape(value), url.PathEscape(value), digits, strings.ToUpper(digits)}
	// Within longer data, as in a Basic header, base64 depends on the offset.
	const shortestRun = 4
	for offset := range min(3, len(value)) {
		whole := value[offset : len(value)-(len(value)-offset)%3]
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			if run := encoding.EncodeToString([]byte(whole)); len(run) >= shortestRun {
				all = append(all, run)
			}
		}
	}
	return all
}

// Scrub replaces each run of secret text with a mark.
func (s Scrubber) Scrub(text string) string {
	var out strings.Builder
	hiddenTo := -1
	for i := range len(text) {
		end := i
		if i+fragment <= len(text) && s.fragments[text[i:i+fragment]] {
			end = i + fragment
		}
		for _, form := range s.short {
			if strings.HasPrefix(text[i:], form) {
				end = max(end, i+len(form))
			}
		}
		switch {
		case end > i && i > hiddenTo:
			out.WriteString(scrubbed)
		case end == i && i >= hiddenTo:
			out.WriteByte(text[i])
		}
		if end > i {
			hiddenTo = max(hiddenTo, end)
		}
	}
	return out.String()
}
