package input

import (
	"io"

	"github.com/fleetfs/fleet/protocol"
)

// Text decodes a file, or stdin for "-".
func Text(stdin io.Reader, path, what string, limit int) (string, error) {
	if path == "-" {
		return decode(stdin, "standard input", what, limit)
	}
	file, err := open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return decode(file, path, what, limit)
}

// decode is All for text. The limit holds for the text once it is decoded,
// so that it does not depend on how the file was saved.
func decode(source io.Reader, name, what string, limit int) (string, error) {
	const widest = 4 // a line's end, as CRLF in UTF-16
	most := widest * (limit + 1)
	data, err := io.ReadAll(io.LimitReader(source, int64(most)))
	text := protocol.Text(data)
	if len(data) == most || len(text) > limit {
		return "", tooLarge(name, what, limit)
	}
	return text, err
}
