package top

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/fleetfs/fleet/internal/ops"
)

// A binding is what some keys do at present. The footer shows those that have a label.
type binding struct {
	keys  string // separated by spaces; the first is the one shown
	label string
	do    func() tea.Cmd
}

func plainly(do func()) func() tea.Cmd {
	return func() tea.Cmd { do(); return nil }
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	if name == "ctrl+c" {
		return tea.Quit
	}
	if m.status, m.placed = (outcome{}), true; m.unsteady() {
		m.slid = time.Now() // the rest of a word is no more meant for this row than its start
	}
	for _, b := range m.bindings() {
		if slices.Contains(strings.Fields(b.keys), name) {
			return b.do()
		}
	}
	if m.prompt != nil {
		m.prompt.edit(key)
	}
	return nil
}

func (m *model) bindings() []binding {
	paging := []binding{
		{"pgup", "", plainly(func() { m.scrollBy(-m.pageSize()) })},
		{"pgdown", "", plainly(func() { m.scrollBy(m.pageSize()) })},
	}
	if m.prompt != nil {
		return append(m.promptKeys(), paging...)
	}
	var own []binding
	if m.page != helping {
		own = m.rowKeys(m.chosen())
	}
	return slices.Concat(own, m.pageKeys(), paging, []binding{
		{"/", "", plainly(m.openFilter)},
		{"c", "chat", plainly(m.openChat)},
		{"?", "keys", plainly(func() { m.turnTo(helping) })},
		{"q", "quit", func() tea.Cmd { return tea.Quit }},
		{"ctrl+z", "", func() tea.Cmd { return tea.Suspend }},
	})
}

func (m *model) rowKeys(it item) []binding {
	switch {
	case it.need != nil:
		return m.needKeys(it)
	case it.task != nil:
		return m.taskKeys(it)
	case it.change != nil:
		return m.changeKeys(it)
	}
	return nil
}

func (m *model) pageKeys() []binding {
	const far = 1 << 20
	if m.page != overview {
		return []binding{
			{"esc", "back", plainly(func() { m.turnTo(overview) })},
			{"up k", "", plainly(func() { m.scrollBy(-1) })},
			{"down j", "", plainly(func() { m.scrollBy(1) })},
			{"space", "", plainly(func() { m.scrollBy(m.pageSize()) })},
			{"home g", "", plainly(func() { m.scrollBy(-far) })},
			{"end G", "", plainly(func() { m.scrollBy(far) })},
		}
	}
	keys := []binding{
		{"up k", "", plainly(func() { m.moveTo(m.cursor - 1) })},
		{"down j", "", plainly(func() { m.moveTo(m.cursor + 1) })},
		{"home g", "", plainly(func() { m.moveTo(0) })},
		{"end G", "", plainly(func() { m.moveTo(far) })},
		{"tab", "", plainly(func() { m.jump(1) })},
		{"shift+tab", "", plainly(func() { m.jump(sections - 1) })},
		{"esc", "", plainly(func() { m.setFilter(""); m.scroll = 0 })},
	}
	if m.chosen().id != "" {
		keys = append(keys, binding{"o enter", "open", plainly(func() { m.turnTo(zoomed) })})
	}
	if len(m.world.fleets) > 1 {
		keys = append(keys, binding{"f", "fleet", plainly(m.nextFleet)})
	}
	return keys
}

// jump goes to the first row of the next list that has one.
func (m *model) jump(by section) {
	for to, tried := m.chosen().section, section(0); tried < sections; tried++ {
		to = (to + by) % sections
		if i := slices.IndexFunc(m.items, func(it item) bool { return it.section == to }); i >= 0 {
			m.moveTo(i)
			return
		}
	}
}

// scrollBy moves down the text, or up it if lines is negative.
func (m *model) scrollBy(lines int) {
	if m.pane(0).follows {
		lines = -lines
	}
	m.scroll = max(0, m.scroll+lines)
}

func (m *model) nextFleet() {
	fleets := m.world.fleets
	i := slices.IndexFunc(fleets, func(f ops.FleetSummary) bool { return f.Dir == m.dir })
	m.dir, m.placed = fleets[(i+1)%len(fleets)].Dir, false
}

func (m *model) openFilter() {
	m.turnTo(overview)
	m.ask(&prompt{title: "Show rows with", verb: "keep", field: field{oneLine: true}, changed: m.setFilter})
	m.prompt.area.SetValue(m.filter)
}

func (m *model) setFilter(text string) {
	m.filter = strings.TrimSpace(text)
	m.list()
	m.slid = time.Time{}
}

// help is the page of keys.
const help = `Anywhere
  ↑ ↓ j k      choose a row            tab          next list
  o            open the row, full size esc          back
  PgUp PgDn    scroll the text         g G          first, last
  /            filter the rows         f            next fleet
  c            chat with the lead      q            quit
What needs you
  enter        answer, approve a command, or give a secret
  y            allow, or take the recommendation
  n            deny, with a reason     1 to 9       take that option
An agent
  s            steer it at its next step
  S            steer it now, cutting short what it is doing
  w            withdraw the last steer that is still queued
  x            stop it                 r            resume it
A change on the train
  h            hold or release it
While you type
  enter        send                    tab          switch "now" on or off
  ctrl+j       new line                esc          leave, and keep the draft`
