package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"

	"golang.org/x/term"
)

// agrees takes an empty line, or the end of the input, for yes.
func (a *app) agrees(question string) bool {
	reply := a.askLine(question)
	return reply == "" || reply == "y" || reply == "yes"
}

// confirms takes nothing but a yes for yes.
func (a *app) confirms(question string) bool {
	reply := a.askLine(question)
	return reply == "y" || reply == "yes"
}

func (a *app) askLine(question string) string {
	const longest = 100
	view.Printf(a.stderr, "%s", question)
	line, _ := readLine(a.stdin, longest)
	if !isTerminal(a.stdin) {
		view.Printf(a.stderr, "\n")
	}
	return strings.ToLower(strings.TrimSpace(line))
}

// readLine reads byte by byte, to leave the next line for whoever asks next. It
// stops once it has more than longest.
func readLine(source io.Reader, longest int) (text string, err error) {
	var line []byte
	for next := make([]byte, 1); len(line) <= longest; line = append(line, next[0]) {
		if _, err = io.ReadFull(source, next); err != nil || next[0] == '\n' {
			break
		}
	}
	return protocol.Text(line), err
}

// hidden reads what a terminal must not show, or else the next line of the input.
func (a *app) hidden(what, prompt string) (text string, err error) {
	if isTerminal(a.stdin) {
		text, err = a.readUnseen(prompt + ": ")
	} else {
		text, err = a.nextLine()
	}
	if err == nil && text == "" {
		err = fmt.Errorf("no %s was given: type it at a terminal, or pipe it in as a line of standard input", what)
	}
	return text, err
}

// readUnseen takes a paste of several lines whole, so that none of it is left for
// the shell, and restores the terminal even after Ctrl+C.
func (a *app) readUnseen(prompt string) (string, error) {
	fd := int(a.stdin.(*os.File).Fd())
	was, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	const pasteOn, pasteOff, pasteStart, pasteEnd = "\x1b[?2004h", "\x1b[?2004l", "\x1b[200~", "\x1b[201~"
	view.Printf(a.stderr, "%s%s", pasteOn, prompt)
	defer view.Printf(a.stderr, "%s\n", pasteOff)
	defer func() { _ = term.Restore(fd, was) }()
	var typed []rune
	for input, pasting := bufio.NewReader(a.stdin), false; ; {
		r, _, err := input.ReadRune()
		switch {
		case err != nil || r == 3 || r == 4: // Ctrl+C, Ctrl+D
			return "", errors.New("interrupted")
		case (r == '\r' || r == '\n') && !pasting && input.Buffered() == 0:
			return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(typed)), nil
		case r == '\b' || r == 0x7f:
			typed = typed[:max(0, len(typed)-1)]
		case r == 21: // Ctrl+U
			typed = nil
		default:
			typed = append(typed, r)
		}
		if n := len(typed) - len(pasteStart); n >= 0 && (string(typed[n:]) == pasteStart || string(typed[n:]) == pasteEnd) {
			typed, pasting = typed[:n], string(typed[n:]) == pasteStart
		}
	}
}

// nextLine reads piped input, which may hold several answers.
func (a *app) nextLine() (string, error) {
	if a.piped == nil {
		text, err := input.Text(a.stdin, "-", "a list of answers", protocol.MaxHeader)
		if err != nil {
			return "", err
		}
		a.piped = strings.Split(text, "\n")
	}
	if len(a.piped) == 0 {
		return "", nil
	}
	line := a.piped[0]
	a.piped = a.piped[1:]
	return line, nil
}
