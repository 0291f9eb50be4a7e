package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

var actions = map[string]func(*act) error{
	"init": (*act).initFleet, "up": (*act).startNode,
	"answer": (*act).answer, "approve": (*act).approve, "deny": (*act).deny, "secret": (*act).setSecret, "lock": (*act).lock,
	"chat": (*act).chat, "lead-start": (*act).startLead, "lead-stop": (*act).stopLead,
	"decision": (*act).changeDecision, "checklist": (*act).removeItems,
	"steer": (*act).steer, "withdraw": (*act).withdraw, "spawn": (*act).spawn, "stop": (*act).stop, "resume": (*act).resume, "clean": (*act).clean,
	"board": (*act).board, "hold": (*act).hold, "release": (*act).release, "drop": (*act).drop,
	"draft-new": (*act).newDraft, "draft-say": (*act).sayToDraft, "draft-hush": (*act).hushDraft, "draft-edit": (*act).editDraft,
	"draft-pick": (*act).pickSide, "draft-save": (*act).saveDraft, "draft-delete": (*act).deleteDraft,
	"standing-run": (*act).runStanding, "standing-mode": (*act).setStanding, "refresh": (*act).refreshMemory,
	"prompt": (*act).setPrompt, "instructions": (*act).setInstructions, "memory": (*act).setMemory, "undo": (*act).undoMemory,
	"settings": (*act).setSettings, "profile": (*act).setProfile, "budget": (*act).setBudget,
}

// An act is one submission of a form.
type act struct {
	*ops.Session
	reply
	// ctx outlasts the request, so that closing a tab leaves nothing half done.
	ctx     context.Context
	server  *server
	request *http.Request
	topic   string
	key     string
}

// A reply tells the form what came of it.
type reply struct {
	Error string `json:"error,omitempty"`
	// Said confirms it in passing. Notes and HTML stay beside the form.
	Said  string   `json:"said,omitempty"`
	Notes []string `json:"notes,omitempty"`
	HTML  string   `json:"html,omitempty"`
	// Keep leaves what was typed in the form, and Go is the page to go to.
	Keep   bool   `json:"keep,omitempty"`
	Go     string `json:"go,omitempty"`
	Unlock string `json:"unlock,omitempty"`
}

func (s *server) serveAction(w http.ResponseWriter, r *http.Request) {
	const largest = 256 << 20 // none of it goes to a file, where a secret would stay
	do := actions[r.PathValue("verb")]
	if do == nil {
		http.NotFound(w, r)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, largest)
	var answer reply
	if err := r.ParseMultipartForm(largest); err != nil {
		answer.Error = fmt.Sprintf("that could not be read, and at most %d MB can be sent at once: %v", largest>>20, err)
	} else if key := r.PostFormValue("key"); key == "" {
		answer.Error = "the form has no retry key"
	} else {
		answer = s.replies.once(r.URL.Path+" "+key, func() reply { return s.perform(r, key, do) })
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *server) perform(r *http.Request, key string, do func(*act) error) reply {
	a := &act{Session: s.fleets.session(r.PathValue("fleet")), ctx: s.life, server: s, request: r, topic: r.PathValue("fleet"), key: key}
	defer a.Close()
	defer s.fleets.redraw()
	a.Notify = func(text string) { a.Notes = append(a.Notes, view.Line(text)) }
	if err := do(a); err != nil {
		a.Error, a.Said, a.Go = view.Block(err.Error()), "", ""
	}
	return a.reply
}

// field undoes what a browser does to line ends.
func (a *act) field(name string) string {
	return strings.ReplaceAll(a.request.PostFormValue(name), "\r\n", "\n")
}

func (a *act) word(name string) string { return strings.TrimSpace(a.field(name)) }
func (a *act) on(name string) bool     { return a.field(name) != "" }

func (a *act) say(format string, args ...any) { a.Said = view.Line(fmt.Sprintf(format, args...)) }

// show puts a template's output beside the form.
func (a *act) show(name string, data any, err error) error {
	if err != nil {
		return err
	}
	var html strings.Builder
	err = templates().ExecuteTemplate(&html, name, data)
	a.HTML = view.Block(html.String())
	return err
}

// replies makes a form that is sent twice act once, even at the same instant.
// Across a restart, the key that each verb gets does that.
type replies struct{ byKey sync.Map }

func (r *replies) once(key string, do func() reply) reply {
	const kept = 10 * time.Minute
	first, repeated := r.byKey.LoadOrStore(key, sync.OnceValue(do))
	if !repeated {
		defer time.AfterFunc(kept, func() { r.byKey.Delete(key) })
	}
	return first.(func() reply)()
}

var errNotOffered = errors.New("that is not offered here")
