package top

import (
	"cmp"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// A prompt asks for some text, or for a yes. It is bound to its target when it
// opens, whatever the lists do afterwards.
type prompt struct {
	field
	title string
	verb  string // what Enter does, if not "send"
	about string // the id of the need that it settles
	draft string // the name under which its text is kept when it is left
	signs string // the command that it approves

	yesOrNo  bool
	optional bool // it may be sent empty
	mayHurry bool // it is a steer, which may be marked now
	stays    bool // it stays open for the next message
	now      bool

	dir     string
	send    func(text string, now bool) verb
	changed func(text string)

	busy     bool
	orphaned bool // its need was settled elsewhere
}

func (m *model) ask(p *prompt) {
	p.open(m.drafts[p.draft])
	m.prompt = p
}

func (m *model) promptKeys() []binding {
	p := m.prompt
	leave := plainly(m.leavePrompt)
	submit := m.submit
	if p.signs != "" {
		submit = m.onceRead(m.submit)
	}
	switch {
	case p.busy || p.orphaned:
		return []binding{{"esc", "close", leave}}
	case p.yesOrNo:
		return []binding{{"y", "yes", submit}, {"n esc", "no", leave}}
	case p.changed != nil:
		return []binding{{"enter", p.verb, plainly(func() { m.prompt = nil })}, {"esc", "show all", plainly(func() { m.prompt = nil; m.setFilter("") })}}
	}
	keys := []binding{{"enter", cmp.Or(p.verb, "send"), submit}}
	if p.mayHurry {
		keys = append(keys,
			binding{"tab", map[bool]string{false: "make it now", true: "not now"}[p.now], plainly(func() { p.now = !p.now })},
			binding{"ctrl+enter", "", func() tea.Cmd { p.now = true; return m.submit() }})
	}
	if !p.hidden {
		keys = append(keys, binding{"ctrl+j alt+enter shift+enter", "new line", plainly(func() { p.area.InsertRune('\n') })})
	}
	return append(keys, binding{"esc", "back", leave})
}

func (p *prompt) edit(key tea.KeyPressMsg) {
	if !p.busy && !p.yesOrNo {
		p.press(key)
	}
	if p.changed != nil {
		p.changed(p.value())
	}
}

func (m *model) paste(text string) {
	p := m.prompt
	if p == nil || p.busy || p.yesOrNo {
		m.status = outcome{text: "there is nowhere to paste: first press s to steer, or c to chat"}
	} else if err := p.insert(text); err != nil {
		m.status = outcome{text: err.Error(), failed: true}
	} else if p.changed != nil {
		p.changed(p.value())
	}
}

func (m *model) submit() tea.Cmd {
	p := m.prompt
	typed := p.value()
	if p.send == nil || strings.TrimSpace(typed) == "" && !p.optional && !p.yesOrNo {
		return nil
	}
	call := m.call(p.dir, p.send(typed, p.now))
	p.open("")
	delete(m.drafts, p.draft)
	if p.busy = !p.stays; p.stays {
		p.now, m.scroll = false, 0
	}
	return func() tea.Msg {
		result := call()
		if result.from = p; !p.hidden {
			result.typed = typed
		}
		return result
	}
}

// conclude gives back the text of a verb that failed.
func (m *model) conclude(result outcome) {
	p := result.from
	m.status = outcome{text: result.text, failed: result.failed}
	switch {
	case p == nil:
	case p != m.prompt:
		if result.failed && p.draft != "" {
			m.drafts[p.draft] = result.typed + m.drafts[p.draft]
		}
	case result.failed && p.send != nil && !p.yesOrNo:
		p.busy = false
		p.open(result.typed + p.value())
	case !p.stays:
		m.leavePrompt()
	}
}

func (m *model) leavePrompt() {
	if p := m.prompt; p.draft != "" {
		m.drafts[p.draft] = p.value()
	}
	if m.page == chatting || m.prompt.verb == "approve" {
		m.turnTo(overview)
	}
	m.prompt = nil
}
