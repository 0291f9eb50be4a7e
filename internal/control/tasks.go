package control

import "github.com/fleetfs/fleet/internal/state"

// The verbs of the runner.
const (
	// Offer posts what the machine offers, after looking again for its tools.
	Offer Verb[Nothing, state.Offer] = "offer"
	// CanConfine fails, with the way forward, if the node has no sandbox.
	CanConfine Verb[Nothing, Nothing] = "can-confine"
)
