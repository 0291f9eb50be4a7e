package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

func (t *talk) takeTerminal() (restore func(), err error) {
	fd := int(t.stdin.(*os.File).Fd())
	was, err := term.MakeRaw(fd)
	if err != nil {
		return nil, err
	}
	stderr := t.stderr
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{t.stdin, stderr}, "> ")
	if width, height, err := term.GetSize(fd); err == nil && width > 0 {
		_ = terminal.SetSize(width, height)
	}
	terminal.SetBracketedPasteMode(true)
	t.screen, t.stderr, t.read = terminal, terminal, func() (string, error) { return readMessage(terminal) }
	view.Printf(terminal, "%s", chatHelp)
	return func() {
		terminal.SetBracketedPasteMode(false)
		_ = term.Restore(fd, was)
		t.stderr = stderr
		view.Printf(stderr, "\n")
	}, nil
}

// readMessage joins the lines of a paste, and those that end in a backslash.
func readMessage(terminal *term.Terminal) (string, error) {
	const longestLine = 4096 // the editor drops what is typed beyond it
	var lines []string
	for cut := false; ; {
		line, err := terminal.ReadLine()
		pasted := errors.Is(err, term.ErrPasteIndicator)
		if err != nil && !pasted {
			return "", err
		}
		cut = cut || len([]rune(line)) == longestLine
		if !pasted && strings.HasSuffix(line, `\`) {
			line, pasted = strings.TrimSuffix(line, `\`), true
		}
		lines = append(lines, line)
		if !pasted && cut {
			view.Printf(terminal, "not sent: a line was too long to edit here; use `fleet chat - < FILE`\n")
			return "", nil
		}
		if !pasted {
			return strings.Join(lines, "\n"), nil
		}
	}
}

// bursts reads a pipe. Whole lines that come together are one message.
func bursts(input io.Reader) func() (string, error) {
	const together = 100 * time.Millisecond
	chunks := sync.OnceValue(func() chan []byte {
		chunks := make(chan []byte)
		go func() {
			defer close(chunks)
			for err := error(nil); err == nil; {
				var n int
				chunk := make([]byte, 32<<10)
				n, err = input.Read(chunk)
				chunks <- chunk[:n]
			}
		}()
		return chunks
	})
	return func() (string, error) {
		var data []byte
		for len(data) <= longestChat {
			select {
			case chunk, open := <-chunks():
				if data = append(data, chunk...); !open && len(data) == 0 {
					return "", io.EOF
				}
				if !open {
					return protocol.Text(data), nil
				}
			case <-time.After(together):
				if bytes.HasSuffix(data, []byte("\n")) {
					return protocol.Text(data), nil
				}
			}
		}
		return "", errors.New("the message is too long: attach it as a file")
	}
}
