package trigger

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A hook is one webhook trigger of one agent.
type hook struct {
	ledger *ledger.Ledger
	agent  *standing.Agent
	definition.Trigger
	key string
}

func (s *Service) receive(w http.ResponseWriter, r *http.Request, unpublished chan<- func() error) {
	answer := func(status int, text string) { http.Error(w, text, status) }
	hooks := s.routes.Load().hooks[r.URL.Path]
	if len(hooks) == 0 {
		answer(http.StatusNotFound, "no agent takes webhooks here: see `fleet standing show NAME`")
		return
	} else if r.Method != http.MethodPost {
		answer(http.StatusMethodNotAllowed, "use POST")
		return
	}
	body, release, err := readBody(w, r)
	defer release()
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		answer(http.StatusRequestEntityTooLarge, "the body is over "+protocol.Size(maxWebhook))
		return
	} else if err != nil {
		answer(http.StatusBadRequest, "the body was cut off")
		return
	}
	keyless := slices.ContainsFunc(hooks, func(h hook) bool { return h.key == "" })
	if hooks = slices.DeleteFunc(slices.Clone(hooks), func(h hook) bool { return !h.signed(r.Header, body) }); len(hooks) == 0 && keyless {
		answer(http.StatusServiceUnavailable, "the secret that checks signatures is not set here yet: send it again")
		return
	} else if len(hooks) == 0 {
		answer(http.StatusUnauthorized, "the signature is missing or wrong")
		return
	}
	if encoded, isForm := bytes.CutPrefix(body, []byte("payload=")); isForm { // as GitHub sends it by default
		if payload, err := url.QueryUnescape(string(encoded)); err == nil {
			body = []byte(payload)
		}
	}
	e := readEvent(r.Header, body)
	i := slices.IndexFunc(hooks, func(h hook) bool { return h.wants(e) })
	if i < 0 {
		answer(http.StatusOK, "ignored: no trigger takes this event")
		return
	}
	h := hooks[i]
	call := state.Call{Cause: state.ByWebhook, From: label(h.Source + " " + e.name()), Text: payloadText(body), Repository: label(e.repository)}
	// Only the body is signed, so only the body can tell a repeat: anyone can change a delivery id.
	switch publish, err := s.store(h.ledger, h.agent, protocol.Hash(body), call); {
	case err != nil:
		s.warn("cannot store a webhook", err)
		answer(http.StatusServiceUnavailable, "it could not be stored: send it again")
	case publish == nil:
		answer(http.StatusOK, "repeated: this body was stored before; a new event needs an id or a time in its body")
	default:
		answer(http.StatusAccepted, "stored")
		select {
		case unpublished <- publish:
		default: // the ledger does it, later
		}
	}
}

func (h hook) signed(header http.Header, body []byte) bool {
	verifier := h.Signature()
	decode := hex.DecodeString
	if verifier.Scheme == definition.Base64Scheme {
		decode = base64.StdEncoding.DecodeString
	}
	given, err := decode(strings.TrimPrefix(header.Get(verifier.Header), "sha256="))
	mac := hmac.New(sha256.New, []byte(h.key))
	mac.Write(body)
	return err == nil && h.key != "" && hmac.Equal(given, mac.Sum(nil))
}

// An event is what a trigger can choose by.
type event struct{ kind, action, repository string }

func readEvent(header http.Header, body []byte) event {
	var payload struct {
		Event, Type, Action string
		Repository          json.RawMessage
	}
	_ = json.Unmarshal(body, &payload) // a field of another type is left empty, and a body need not be JSON
	var repository struct {
		FullName string `json:"full_name"`
	}
	if bytes.HasPrefix(payload.Repository, []byte(`"`)) {
		_ = json.Unmarshal(payload.Repository, &repository.FullName)
	} else {
		_ = json.Unmarshal(payload.Repository, &repository)
	}
	return event{
		kind:   cmp.Or(header.Get("X-GitHub-Event"), header.Get("X-Event-Type"), payload.Event, payload.Type),
		action: payload.Action, repository: repository.FullName,
	}
}

func (e event) name() string { return strings.Trim(e.kind+"."+e.action, ".") }

func (h hook) wants(e event) bool {
	listed := func(list []string, words ...string) bool {
		return slices.ContainsFunc(list, func(entry string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(entry, word) })
		})
	}
	ping := h.Source == "github" && e.kind == "ping" // GitHub's test of a new webhook
	return (h.Events == nil && !ping || listed(h.Events, e.kind, e.name())) && (h.Repositories == nil || listed(h.Repositories, e.repository))
}

// fit makes a stranger's text fit for a record.
func fit(text string) string {
	const mark = "?" // of one byte, so that the text never grows
	text = strings.ReplaceAll(text[:min(len(text), standing.MaxText)], "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return rune(mark[0])
		}
		return r
	}, strings.ToValidUTF8(text, mark))
}

func label(text string) string { return strings.TrimSpace(fit(text[:min(len(text), 200)])) }
