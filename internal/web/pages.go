package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/feed"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

// A page is read by a function, and drawn by the template of its name.
type page struct {
	section string
	// hears is what makes it worth reading again.
	hears feed.Kind
	read  func(*visit) (any, error)
}

func pageOf[T any](section string, hears feed.Kind, read func(*visit) (T, error)) page {
	return page{section, hears, func(v *visit) (any, error) { return read(v) }}
}

// work is what the state of tasks and trains comes from.
const work = feed.Records | feed.Posts | feed.Node

var pages = map[string]page{
	"needs":          pageOf("needs", spoilsNeeds|feed.Settings, needsPage),
	"alerts":         pageOf("needs", 0, func(*visit) (any, error) { return nil, nil }), // all that a hidden tab asks for
	"chat":           pageOf("chat", work|feed.Memory|feed.Settings, chatPage),
	"agents":         pageOf("agents", work|feed.Agents|feed.Mail|feed.Settings, agentsPage),
	"agent":          pageOf("agents", work|feed.Output|feed.Own, agentPage),
	"spawn":          pageOf("agents", work|feed.Settings, spawnPage),
	"clean":          pageOf("agents", work, cleanPage),
	"train":          pageOf("train", work, trainPage),
	"change":         pageOf("train", work, changePage),
	"timeline":       pageOf("timeline", work, timelinePage),
	"usage":          pageOf("usage", work|feed.Settings, usagePage),
	"mail":           pageOf("mail", feed.Mail, mailPage),
	"thread":         pageOf("mail", feed.Mail|feed.Context, threadPage),
	"files":          pageOf("mail", feed.Context, filesPage),
	"file":           pageOf("mail", feed.Context, filePage),
	"search":         pageOf("mail", 0, searchPage),
	"machines":       pageOf("machines", work|feed.Settings|feed.Mail, machinesPage),
	"standing":       pageOf("standing", work|feed.Drafts|feed.Own|feed.Settings, standingPage),
	"standing-agent": pageOf("standing", work|feed.Settings, standingAgentPage),
	"draft":          pageOf("standing", feed.Drafts, draftPage),
	"prompts":        pageOf("settings", feed.Records|feed.Own, promptsPage),
	"prompt":         pageOf("settings", feed.Records|feed.Own, promptPage),
	"instructions":   pageOf("settings", feed.Records|feed.Own, instructionsPage),
	"memory":         pageOf("settings", feed.Memory|feed.Settings, memoryPage),
	"turns":          pageOf("settings", feed.Settings, turnsPage),
	"profiles":       pageOf("settings", feed.Settings, profilesPage),
}

// A visit is one request for a page. Its exported fields are for the frame.
type visit struct {
	*ops.Session
	*reader
	ctx    context.Context
	server *server

	Page, Section, Title, Topic string
	Query                       url.Values
	Topics                      []string
	Needs                       []ops.FleetNeed
	Notes                       []string
	Failure                     error
	Unlocked                    bool
	// These tell the tab when to ask again for the page, and when only for the needs.
	Hears, Alerts feed.Kind
	Every         time.Duration
}

func (s *server) servePage(w http.ResponseWriter, r *http.Request) {
	v := &visit{ctx: r.Context(), server: s, Page: r.PathValue("page"), Topic: r.PathValue("fleet"), Query: r.URL.Query(), Topics: s.fleets.topics(), Every: time.Minute}
	if v.Topic == noFleet && len(v.Topics) > 0 {
		http.Redirect(w, r, "/"+cmp.Or(s.fleets.opening(), v.Topics[0])+"/page/"+url.PathEscape(v.Page), http.StatusSeeOther)
		return
	}
	_, v.Unlocked = s.keyring.passphrase(r.Header.Get(unlockHeader))
	html, err := v.draw()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write([]byte(view.Block(html))) // which shows any character that would hide or reorder others
}

func (v *visit) draw() (string, error) {
	v.reader, v.Failure = v.server.fleets.reader(v.Topic, v.Topics)
	defer v.begin(v.note)()
	p, known := pages[v.Page]
	v.Session, v.Needs, v.Section, v.Hears, v.Alerts = v.session, v.needs, p.section, p.hears|feed.Fleets, spoilsNeeds
	var data any
	name := v.Page
	switch {
	case v.Failure != nil:
	case v.Topic == noFleet:
		name = "welcome"
	case !known:
		v.Failure = errors.New("there is no such page")
	default:
		data, v.Failure = p.read(v)
	}
	if v.Failure != nil {
		name, data, v.Hears = "failure", v.Failure, feed.Everything
	}
	var html bytes.Buffer
	err := errors.Join(templates().ExecuteTemplate(&html, "frame", v), templates().ExecuteTemplate(&html, name, data))
	return html.String() + "</main></div>", err
}

func (v *visit) note(text string) {
	const most = 5
	if len(v.Notes) < most && !slices.Contains(v.Notes, text) {
		v.Notes = append(v.Notes, text)
	}
}

// choice returns the query's value for a key if it is one of some, else the first of those.
func (v *visit) choice(key string, values ...string) string {
	return values[max(0, slices.Index(values, v.Query.Get(key)))]
}

// A filter is what was typed to narrow a list.
type filter string

func (v *visit) filter() filter { return filter(strings.TrimSpace(v.Query.Get("q"))) }

func (f filter) matches(words ...string) bool {
	return f == "" || strings.Contains(strings.ToLower(strings.Join(words, " ")), strings.ToLower(string(f)))
}

// A pager says which stretch of a long list is shown.
type pager struct {
	First, Last, Of int    // Of is 0 if it is not known
	Before, After   string // addresses
}

func (v *visit) from() int {
	from, _ := strconv.ParseInt(v.Query.Get("from"), 10, 31)
	return max(0, int(from))
}

func paged[T any](v *visit, all []T, size int) ([]T, pager) {
	from := max(0, min(v.from(), (len(all)-1)/size*size))
	p := pager{First: from + 1, Last: min(from+size, len(all)), Of: len(all)}
	if from > 0 {
		p.Before = v.with("from", strconv.Itoa(max(0, from-size)))
	}
	if p.Last < p.Of {
		p.After = v.with("from", strconv.Itoa(p.Last))
	}
	return all[from:p.Last], p
}

// with returns this page's address, with one value changed.
func (v *visit) with(key, value string) string {
	query, _ := url.ParseQuery(v.Query.Encode())
	query.Set(key, value)
	return v.Page + "?" + query.Encode()
}
