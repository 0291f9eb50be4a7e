package traintest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"time"
)

// Token is the one that the mock accepts.
const Token = "mock-token"

// GitHub is a mock of the REST API for acme/shop, over a real bare repository.
// Its fields may be changed only through Do.
type GitHub struct {
	URL string
	// CI says how each check ends on a commit that was pushed to a branch. The
	// attempt counts from 1. A name that starts with "status/" is a commit status,
	// and the conclusion "pending" never ends.
	CI func(commit string, attempt int) map[string]string
	// Required is set by branch protection, and Ruleset by a ruleset.
	Required, Ruleset []string
	// Lax lets a request merge that is not up to date. BeforeMerge runs first.
	Lax         bool
	BeforeMerge func()
	// NoSquash is a setting of the repository, and NoSquashRule of a ruleset.
	NoSquash, NoSquashRule bool
	// PageSize is the most that a page holds.
	PageSize int
	// Remaining is what is left of the primary rate limit, which lifts a second
	// after it runs out. Throttle refuses that many requests by the secondary one.
	Remaining, Throttle int

	Pulls []*Pull
	// Requests counts those that were answered, and Unchanged the 304s among them.
	Requests, Unchanged int

	remote  Repo
	mu      sync.Mutex
	suites  []*suite
	silence time.Time
}

// NewGitHub serves a mock until the test ends. A request that comes during a rate
// limit fails the test.
func NewGitHub(remote Repo) *GitHub {
	g := &GitHub{remote: remote, PageSize: 100, Remaining: 5000}
	routes := http.NewServeMux()
	for pattern, handler := range map[string]func(*exchange){
		"GET %s":                                      g.repository,
		"GET %s/branches/main":                        g.branch,
		"GET %s/rules/branches/main":                  g.rules,
		"GET %s/pulls":                                g.listPulls,
		"POST %s/pulls":                               g.openPull,
		"GET %s/pulls/{number}":                       g.withPull(func(e *exchange, p *Pull) { e.send(http.StatusOK, g.wire(p)) }),
		"PATCH %s/pulls/{number}":                     g.withPull(g.editPull),
		"PUT %s/pulls/{number}/merge":                 g.withPull(g.merge),
		"POST %s/issues/{number}/comments":            g.withPull(g.comment),
		"GET %s/commits/{commit}/check-runs":          g.checkRuns,
		"GET %s/commits/{commit}/status":              g.statuses,
		"GET %s/actions/runs":                         g.workflowRuns,
		"POST %s/actions/runs/{id}/rerun-failed-jobs": g.rerun,
		"GET %s/actions/jobs/{id}/logs":               g.jobLog,
		"GET %s/check-runs/{id}/annotations":          func(e *exchange) { e.send(http.StatusOK, []string{}) },
	} {
		routes.HandleFunc(fmt.Sprintf(pattern, "/repos/acme/shop"), func(w http.ResponseWriter, r *http.Request) {
			g.mu.Lock()
			defer g.mu.Unlock()
			if e := (&exchange{w, r, g}); e.admit() {
				handler(e)
			}
		})
	}
	routes.HandleFunc("GET /blob/{id}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			remote.t.Error("the token was sent to the store of logs")
		}
		_, _ = fmt.Fprintln(w, "the output of the job")
	})
	server := httptest.NewServer(routes)
	remote.t.Cleanup(server.Close)
	g.URL = server.URL + "/"
	return g
}

// Do runs a function while no request is served.
func (g *GitHub) Do(f func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	f()
}

// Protect has main refuse pushes, in GitHub's words.
func (g *GitHub) Protect() {
	g.remote.Hook("update", `[ "$1" != refs/heads/main ] && exit
echo "error: GH006: Protected branch update failed for refs/heads/main." >&2
echo "error: Changes must be made through a pull request." >&2
exit 1`)
}

// object is any JSON object. The mock shares no types with the client under test.
type object map[string]any

type exchange struct {
	http.ResponseWriter
	request *http.Request
	g       *GitHub
}

func (e *exchange) admit() bool {
	g := e.g
	if time.Now().Before(g.silence) {
		g.remote.t.Errorf("%s came during a rate limit", e.request.URL)
	} else if g.Remaining == 0 && !g.silence.IsZero() {
		g.Remaining, g.silence = 5000, time.Time{}
	}
	switch {
	case e.request.Header.Get("Authorization") != "Bearer "+Token:
		e.refuse(http.StatusUnauthorized, "Bad credentials")
	case g.Remaining == 0:
		e.refuse(http.StatusForbidden, "API rate limit exceeded for user ID 1.")
	case g.Throttle > 0:
		g.Throttle--
		g.silence = time.Now().Add(time.Second)
		e.Header().Set("Retry-After", "1")
		e.refuse(http.StatusTooManyRequests, "You have exceeded a secondary rate limit.")
	default:
		g.Requests++
		return true
	}
	return false
}

func (e *exchange) refuse(status int, message string) { e.send(status, object{"message": message}) }

func (e *exchange) read(body any) { _ = json.NewDecoder(e.request.Body).Decode(body) }

// send answers a conditional request with 304, which costs nothing of the limit.
func (e *exchange) send(status int, value any) {
	body, _ := json.Marshal(value)
	tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(body))
	if status == http.StatusOK && e.request.Header.Get("If-None-Match") == tag {
		status, body = http.StatusNotModified, nil
		e.g.Unchanged++
	} else if e.g.Remaining > 0 {
		e.g.Remaining--
	}
	reset := time.Now().Add(time.Hour)
	if e.g.Remaining == 0 {
		reset = time.Now().Add(2 * time.Second).Truncate(time.Second)
		e.g.silence = reset
	}
	e.Header().Set("ETag", tag)
	e.Header().Set("Content-Type", "application/json")
	e.Header().Set("X-RateLimit-Remaining", strconv.Itoa(e.g.Remaining))
	e.Header().Set("X-RateLimit-Reset", strconv.FormatInt(reset.Unix(), 10))
	e.WriteHeader(status)
	_, _ = e.Write(body)
}

// page returns the page that was asked for, and links to the next.
func (e *exchange) page(all []object) []object {
	query := e.request.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		size = 30
	}
	number, size = max(number, 1), min(size, e.g.PageSize)
	if number*size < len(all) {
		query.Set("page", strconv.Itoa(number+1))
		e.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, e.request.Host, e.request.URL.Path, query.Encode()))
	}
	return append([]object{}, all[min((number-1)*size, len(all)):min(number*size, len(all))]...)
}
