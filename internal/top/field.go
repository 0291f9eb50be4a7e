package top

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/fleetfs/fleet/internal/lead"
)

const (
	// The text area would turn a tab into spaces, and drop the lines beyond its limit.
	shownTab  = "␉"
	mostLines = 9999
)

// A field holds what is being typed.
type field struct {
	oneLine bool
	// hidden text is kept apart, byte for byte: it may be a key file.
	hidden bool
	secret string
	area   textarea.Model
}

func (f *field) open(text string) {
	f.area, f.secret = textarea.New(), ""
	f.area.ShowLineNumbers, f.area.Prompt = false, " ┃ "
	f.area.DynamicHeight, f.area.MaxWidth, f.area.MaxContentHeight = true, 0, 1<<20
	f.area.KeyMap.Paste.SetEnabled(false) // the terminal pastes, even over ssh
	f.area.KeyMap.CopySelection.SetEnabled(false)
	f.area.SetVirtualCursor(false) // the terminal's own blinks at no cost
	f.area.Focus()
	f.area.SetValue(strings.ReplaceAll(text, "\t", shownTab))
}

func (f *field) fit(width, height int, t theme) {
	f.area.MaxHeight = max(1, height/4)
	f.area.SetStyles(textarea.Styles{
		Focused: textarea.StyleState{Prompt: t.accent, Selection: t.plain.Reverse(true)},
		Cursor:  textarea.CursorStyle{Shape: tea.CursorBar, Blink: true},
	})
	f.area.SetWidth(width - 1)
	f.area, _ = f.area.Update(nil) // scrolls to the cursor
}

func (f *field) value() string {
	if f.hidden {
		return f.secret
	}
	return strings.ReplaceAll(f.area.Value(), shownTab, "\t")
}

func (f *field) press(key tea.KeyPressMsg) {
	switch name := key.String(); {
	case !f.hidden:
		f.area, _ = f.area.Update(key)
	case name == "backspace" || name == "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(f.secret)
		f.secret = f.secret[:len(f.secret)-size]
	case name == "ctrl+u":
		f.secret = ""
	default:
		f.secret += key.Text
	}
}

func (f *field) insert(text string) error {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) // terminals paste a line's end as CR
	all := f.value() + text
	switch {
	case utf8.RuneCountInString(all) > lead.MaxMessage || strings.Count(all, "\n") > mostLines:
		return fmt.Errorf("nothing was pasted: the limit is %d characters in %d lines, so name a file instead", lead.MaxMessage, mostLines)
	case f.hidden:
		f.secret += text
	case f.oneLine:
		f.area.InsertString(strings.Join(strings.Fields(text), " "))
	default:
		f.area, _ = f.area.Update(tea.PasteMsg{Content: strings.ReplaceAll(text, "\t", shownTab)})
	}
	return nil
}
