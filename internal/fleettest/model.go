package fleettest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/testbin"
)

// Model is a model server on loopback that says what a test tells it to. It
// speaks the Anthropic Messages and OpenAI Responses APIs.
//
// A request stays open until it is answered, by hand ([Model.Next]) or by a
// [Model.Script], so a test decides exactly what happens between two steps.
type Model struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	received []*Request
	open     []*Request
	scripts  []*script
}

type script struct {
	marker string
	steps  []Step
}

// NewModel starts a model that stops with the test.
func NewModel(t testing.TB) *Model {
	m := &Model{t: t}
	routes := http.NewServeMux()
	routes.Handle("POST /v1/messages", m.handler(anthropic{}))
	routes.Handle("POST /v1/responses", m.handler(openAI{}))
	routes.Handle("POST /opencode/v1/messages", m.handler(openCode{}))
	server := httptest.NewServer(routes)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.URL = server.URL
	return m
}

// Script answers the requests that contain marker with steps, in order, and
// with "ok" after the last. A word of the first prompt picks one conversation
// out of several; an empty marker matches all. The newest script wins.
func (m *Model) Script(marker string, steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts = slices.Insert(m.scripts, 0, &script{marker, steps})
}

// Next waits for a request that no script answered and that contains every
// marker. The caller owes it a [Request.Answer].
func (m *Model) Next(markers ...string) *Request {
	m.t.Helper()
	var next *Request
	testbin.Eventually(m.t, "the model is called "+strings.Join(markers, ", "), func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		i := slices.IndexFunc(m.open, func(r *Request) bool { return r.Contains(markers...) })
		if i >= 0 {
			next = m.open[i]
			m.open = slices.Delete(m.open, i, i+1)
		}
		return i >= 0
	})
	return next
}

// Requests returns every request of a conversation so far, oldest first.
func (m *Model) Requests() []*Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.received)
}

func (m *Model) handler(api api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		arrived := time.Now()
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		request, err := parseRequest(m.t, body, arrived)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		m.route(request)
		select {
		case step := <-request.answer:
			step.write(w, api, request)
		case <-r.Context().Done():
		}
	}
}

func (m *Model) route(request *Request) {
	if request.aside {
		request.Answer(Say("A title"))
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.received = append(m.received, request)
	for _, s := range m.scripts {
		if !request.Contains(s.marker) {
			continue
		}
		step := Say("ok")
		if len(s.steps) > 0 {
			step, s.steps = s.steps[0], s.steps[1:]
		}
		request.Answer(step)
		return
	}
	m.open = append(m.open, request)
}
