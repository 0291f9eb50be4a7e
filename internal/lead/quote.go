package lead

import (
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/excerpt"
)

// How much of someone's words a line quotes, in bytes.
const (
	lineQuote  = 120
	shortQuote = 400
	usualQuote = 1500
	longQuote  = 8000
)

// Quote makes someone's words one line of data, of at most about limit bytes.
func Quote(text string, limit int) string {
	return strconv.Quote(excerpt.Start(strings.TrimSpace(text), limit))
}

// quoteEnd is Quote for a command's output, of which the end says most.
func quoteEnd(text string, limit int) string {
	return strconv.Quote(excerpt.End(strings.TrimSpace(text), limit))
}
