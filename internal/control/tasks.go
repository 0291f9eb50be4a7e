package control

import "github.com/fleetfs/fleet/internal/state"

// The verbs of the runner.
const (
	// Offer posts what the machine offers, after looking again for its tools.
	Offer Verb[Nothing, state.Offer] = "offer"
	// CanConfine fails, with the way forward, if the node has no sandbox.
	CanConfine Verb[Nothing, Nothing] = "can-confine"
)

// Aside has a model with no tools answer one message, in private. Each line of
// its progress is a [Passage], as JSON.
const Aside Verb[AsideInput, Nothing] = "aside"

// AsideInput holds rendered prompts, and says what is to answer them.
type AsideInput struct {
	state.Profile
	Instructions string `json:"instructions"`
	Text         string `json:"text"`
}

// A Passage is some of an answer, or some of its cost.
type Passage struct {
	Text     string `json:"text,omitempty"`
	Nanos    int64  `json:"nanos,omitempty"`
	Unpriced bool   `json:"unpriced,omitempty"`
}
