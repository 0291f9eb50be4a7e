package top

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
)

// A page is what fills the screen.
type page int

const (
	overview page = iota
	zoomed        // the chosen row alone
	chatting
	helping
)

type model struct {
	ctx    context.Context
	wanted chan focus
	asked  focus
	dir    string

	world world
	// shown is the world's detail, unless the person has scrolled back in it.
	shown  detail
	loaded bool

	items  []item
	cursor int
	// placed is set once the person has pressed a key; until then the cursor stays on the first row.
	placed bool
	// slid is when another row last came under the cursor by itself.
	slid   time.Time
	filter string

	page   page
	scroll int // lines from the pane's start, or from its end if it follows output
	prompt *prompt
	drafts map[string]string
	status outcome

	width, height int
	theme         theme
}

func newModel(ctx context.Context, first focus, wanted chan focus) *model {
	return &model{ctx: ctx, wanted: wanted, asked: first, dir: first.dir, drafts: map[string]string{}, theme: plainTheme()}
}

func (m *model) Init() tea.Cmd { return tea.RequestBackgroundColor }

func (m *model) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		m.theme = themeFor(msg.IsDark())
	case world:
		m.see(msg)
	case outcome:
		m.conclude(msg)
	case approval:
		m.offer(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	}
	m.settle()
	return m, cmd
}

func (m *model) see(w world) {
	if w.problem != "" && w.problem != m.world.problem && m.status.text == "" {
		m.status = outcome{text: w.problem, failed: true}
	}
	if w.askedDir == m.dir {
		m.dir = w.dir
	}
	m.world, m.loaded = w, true
	m.list()
}

// list makes the rows again, and keeps the cursor on its row if that is still there.
func (m *model) list() {
	before := m.chosen()
	m.items = m.world.items(m.filter)
	i := slices.IndexFunc(m.items, func(it item) bool { return it.id == before.id })
	switch {
	case i >= 0 && m.placed:
		m.cursor = i
	case m.placed:
		m.cursor = max(0, min(m.cursor, len(m.items)-1))
	default:
		m.cursor = 0
	}
	if m.chosen().id == before.id {
		return
	}
	if m.slid = time.Now(); m.page == zoomed {
		m.page = overview
	}
	if m.page == overview {
		m.scroll = 0
	}
	if m.prompt != nil && before.need != nil && m.prompt.about == before.id && !m.prompt.busy {
		m.prompt.orphaned = true
	}
}

func (m *model) chosen() item {
	if m.cursor < len(m.items) {
		return m.items[m.cursor]
	}
	return item{}
}

func (m *model) moveTo(row int) {
	m.cursor, m.scroll, m.slid = max(0, min(row, len(m.items)-1)), 0, time.Time{}
}

func (m *model) turnTo(p page) { m.page, m.scroll = p, 0 }

// settle makes the rest of the model agree with what an event has changed.
func (m *model) settle() {
	want := focus{dir: m.dir}
	switch it := m.chosen(); {
	case m.page == chatting:
		want.chat = true
	case it.task != nil:
		want.task = it.name
	case it.change != nil:
		want.repo, want.branch = it.change.Repo, it.change.Branch
	}
	if want != m.asked {
		m.asked = want
		select {
		case <-m.wanted:
		default:
		}
		m.wanted <- want
	}
	if m.prompt != nil {
		m.prompt.fit(m.width, m.height, m.theme)
	}
	if m.scroll > 0 {
		m.scroll = min(m.scroll, m.hidden())
	}
	if m.scroll == 0 || m.shown.focus != want {
		if m.shown = m.world.detail; m.shown.focus != want {
			m.shown = detail{}
		}
	}
}
