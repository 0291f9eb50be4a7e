// Package draft keeps the Definitions that a person is working on, each with its
// chat. They are files in the machine's home: nothing syncs them, and no agent reads them.
package draft

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/definition"
)

// A Draft is a Definition in the making.
type Draft struct {
	ID      string    `json:"draft"`
	Title   string    `json:"title"`
	Changed time.Time `json:"changed"`
	// Closed means that all of it has been saved.
	Closed bool `json:"closed"`

	Definition definition.Definition `json:"definition"`
	// Version counts the changes, and Reviewed is the digest of the last review.
	Version  int    `json:"version"`
	Reviewed string `json:"reviewed,omitempty"`
	// Rival is an edit by hand that collided with another change.
	Rival *definition.Definition `json:"rival,omitempty"`
	// On is the machine that is to host it, or "" for this one.
	On string `json:"on,omitempty"`
	// Edits is the saved agent that it stands for, and Base that one's revision.
	Edits string `json:"edits,omitempty"`
	Base  string `json:"base,omitempty"`

	Chat  []Turn `json:"chat"`
	Model string `json:"model,omitempty"`
	Nanos int64  `json:"cost_nanos"`
	// Unpriced means that some of the chat's cost is unknown.
	Unpriced bool `json:"unpriced,omitempty"`
}

// A Turn is one message of a chat, and as much of its reply as came.
type Turn struct {
	Message string `json:"message"`
	Reply   string `json:"reply"`
	// Failure is why the reply is not whole.
	Failure string `json:"failure,omitempty"`
}

// TitleOf returns a text's first line, cut to 100 characters.
func TitleOf(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.100s", strings.TrimSpace(line))
}

// Set changes the Definition, which voids any review.
func (d *Draft) Set(next definition.Definition) {
	if next.JSON() != d.Definition.JSON() {
		d.Definition = next
		d.Touch()
	}
}

// Touch notes a change to what would be saved.
func (d *Draft) Touch() { d.Version, d.Closed = d.Version+1, false }

// ErrCollision means that a draft holds two Definitions.
var ErrCollision = errors.New("an edit by hand and a change from the chat collide, and both are kept: choose with /pick mine or /pick chat, or with --pick")

// Edit takes a person's edit of what was base. If it collides with a change made
// since then, both are kept.
func (d *Draft) Edit(base, edited definition.Definition) {
	if merged, ok := definition.Merge(base, edited, d.Definition); ok && merged.Check() == nil {
		d.Set(merged)
	} else {
		d.Rival = &edited
		d.Touch()
	}
}

// Accept takes the chat's change to what was base. If it collides with an edit made
// since then, both are kept.
func (d *Draft) Accept(base, proposed definition.Definition) {
	if merged, ok := definition.Merge(base, proposed, d.Definition); ok && merged.Check() == nil {
		d.Set(merged)
	} else if d.Rival == nil {
		d.Rival, d.Definition = new(d.Definition), proposed
		d.Touch()
	} else {
		d.Set(proposed)
	}
}

// Pick settles a collision.
func (d *Draft) Pick(side string) error {
	switch {
	case d.Rival == nil:
		return errors.New("nothing collides, so there is nothing to pick")
	case side == "mine":
		d.Set(*d.Rival)
	case side != "chat":
		return errors.New("pick mine or chat")
	}
	d.Rival = nil
	return nil
}

// Proposal finds the Definition in a model's words: its last fenced block of JSON.
func Proposal(text string) (prose, block string, found bool) {
	const opening, closing = "```json\n", "\n```"
	start := strings.LastIndex(text, opening)
	if start < 0 {
		return text, "", false
	}
	block, after, found := strings.Cut(text[start+len(opening):], closing)
	if !found {
		return text, "", false
	}
	return strings.TrimSpace(strings.TrimSpace(text[:start]) + "\n" + strings.TrimSpace(after)), block, true
}
