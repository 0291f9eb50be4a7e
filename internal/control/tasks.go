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

// StopAside interrupts the aside that has an ID, which then ends with its cost.
const StopAside Verb[string, Nothing] = "stop-aside"

// Survey is Offer for a fleet in which the machine may take no work yet.
const Survey Verb[string, state.Offer] = "survey"

// AsideInput holds rendered prompts, and says what is to answer them.
type AsideInput struct {
	state.Profile
	ID           string `json:"id"`
	Instructions string `json:"instructions"`
	Text         string `json:"text"`
}

// A Passage is some of an answer, or some of its cost.
type Passage struct {
	Text string `json:"text,omitempty"`
	// PartOf names the unfinished passage that Text continues, if it is not whole.
	PartOf   string `json:"part_of,omitempty"`
	Nanos    int64  `json:"nanos,omitempty"`
	Unpriced bool   `json:"unpriced,omitempty"`
}
