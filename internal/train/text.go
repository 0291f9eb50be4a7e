package train

import (
	"strings"

	"github.com/fleetfs/fleet/internal/excerpt"
)

// LastLines returns the end of some output as valid text, within a size.
func LastLines(output string, size int) string {
	output = strings.ToValidUTF8(strings.ReplaceAll(output, "\x00", ""), "?")
	if len(output) <= size {
		return output
	}
	output = strings.ToValidUTF8(output[len(output)-size:], "")
	if _, rest, _ := strings.Cut(output, "\n"); len(rest) > size/2 {
		return rest
	}
	return output
}

// Brief makes one short line of a reason.
func Brief(text string) string {
	const longest = 400
	return excerpt.Start(strings.Join(strings.Fields(LastLines(text, len(text))), " "), longest)
}
