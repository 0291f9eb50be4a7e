package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/train"
)

// A transport keeps to GitHub's rules for clients: one request at a time, a
// pause between writes, conditional requests for polls, and silence during a
// rate limit.
type transport struct {
	host  string
	pause time.Duration
	login func(context.Context) (string, error)
	turn  chan struct{} // held while the fields below are in use

	token     string
	nextWrite time.Time
	silence   time.Time
	penalty   time.Duration
	answers   map[string]answer // by address
}

type answer struct {
	header http.Header
	body   []byte
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
	if time.Now().Before(t.silence) {
		return nil, t.delay()
	}
	if request.Method != http.MethodGet {
		if !pace.Sleep(request.Context(), time.Until(t.nextWrite)) {
			return nil, context.Cause(request.Context())
		}
		defer func() { t.nextWrite = time.Now().Add(t.pause) }()
	}
	response, body, err := t.exchange(request)
	if err != nil {
		return nil, err
	}
	if t.limited(response, body) {
		return nil, t.delay()
	}
	const mostAnswers = 512
	switch address := request.URL.String(); {
	case response.StatusCode == http.StatusUnauthorized:
		t.token = "" // the user may log in again
		return nil, errors.New("GitHub refuses the token, which may have expired or been revoked: run `gh auth login` on the train's machine, or give its node another")
	case response.StatusCode == http.StatusNotModified:
		pages := response.Header.Get("Link") // these may have changed though this one has not
		response.StatusCode, response.Header, body = http.StatusOK, t.answers[address].header.Clone(), t.answers[address].body
		if pages != "" && response.Header != nil {
			response.Header.Set("Link", pages)
		}
	case response.StatusCode == http.StatusOK && request.Method == http.MethodGet && !mayGainAPage(response, body):
		if t.answers == nil || len(t.answers) >= mostAnswers {
			t.answers = map[string]answer{}
		}
		t.answers[address] = answer{response.Header.Clone(), body}
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// mayGainAPage reports a last page that is full. An ETag covers only the body, so
// a 304 with no Link would hide the way to a new one.
func mayGainAPage(response *http.Response, body []byte) bool {
	var items []struct{}
	return !strings.Contains(response.Header.Get("Link"), `rel="next"`) && json.Unmarshal(body, &items) == nil && len(items) >= perPage
}

func (t *transport) exchange(request *http.Request) (_ *http.Response, body []byte, err error) {
	ctx, cancel := context.WithTimeout(request.Context(), time.Minute)
	defer cancel()
	if t.token == "" {
		if t.token, err = t.login(ctx); err != nil {
			return nil, nil, err
		}
	}
	if request = request.Clone(ctx); request.URL.Host == t.host { // not after a redirect elsewhere
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	if tag := t.answers[request.URL.String()].header.Get("ETag"); tag != "" && request.Method == http.MethodGet {
		request.Header.Set("If-None-Match", tag)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, 64<<20))
	return response, body, err
}

// limited notes how long to be silent, and reports whether that cost this request.
func (t *transport) limited(response *http.Response, body []byte) bool {
	denied := response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusTooManyRequests
	var wait time.Duration
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil && denied {
		wait = time.Duration(seconds) * time.Second
	} else if reset, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && response.Header.Get("X-RateLimit-Remaining") == "0" {
		now, err := http.ParseTime(response.Header.Get("Date")) // by GitHub's clock
		if err != nil {
			now = time.Now()
		}
		wait = time.Unix(reset, 0).Sub(now)
	} else if response.StatusCode == http.StatusTooManyRequests || denied && bytes.Contains(body, []byte("rate limit")) {
		t.penalty = min(max(time.Minute, 2*t.penalty), time.Hour)
		wait = t.penalty
	} else {
		t.penalty = 0
		return false
	}
	t.silence = time.Now().Add(max(wait, time.Second))
	return denied
}

func (t *transport) delay() error {
	return &train.Delay{Reason: "GitHub's rate limit lasts until " + t.silence.UTC().Format("15:04:05 UTC"), Until: t.silence}
}
