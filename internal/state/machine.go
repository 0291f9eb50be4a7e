package state

import (
	"maps"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// An Offer is what a machine posts of itself: the work that it can take.
type Offer struct {
	Name   string      `json:"name"`
	Repos  []string    `json:"repos"`
	Tools  []ToolOffer `json:"tools"`
	Slots  int         `json:"slots"`
	Free   int         `json:"free"`
	Limits []Limit     `json:"limits,omitempty"`
	// Unusable holds, by name, why a tool that is installed or set cannot be used.
	Unusable map[string]string `json:"unusable,omitempty"`
	// Probing means that the machine is still looking for its tools.
	Probing bool `json:"probing,omitempty"`
	// Meters holds, by task id, what running tasks have used so far.
	Meters map[string]Meter `json:"meters,omitempty"`
}

// RecordKind names the record.
func (Offer) RecordKind() string { return "offer" }

// Faults returns why tools cannot be used: the one with a name, or for "" each.
func (o Offer) Faults(tool string) (causes []string) {
	for _, name := range slices.Sorted(maps.Keys(o.Unusable)) {
		if tool == "" || tool == name {
			causes = append(causes, o.Unusable[name])
		}
	}
	return causes
}

// A ToolOffer is a tool that a machine has. With no models or no efforts listed, it takes any.
type ToolOffer struct {
	Name    string   `json:"name"`
	Models  []string `json:"models,omitempty"`
	Efforts []string `json:"efforts,omitempty"`
}

// A Limit is one usage window of a tool, as the tool last told of it.
type Limit struct {
	Tool   string `json:"tool"`
	Window string `json:"window"`
	// UsedPercent is nil when the tool did not say.
	UsedPercent *float64           `json:"used_percent"`
	Reached     bool               `json:"reached"`
	Resets      protocol.Timestamp `json:"resets,omitempty"`
	Seen        protocol.Timestamp `json:"seen"`
}

// A Tail is the end of a task's transcript, as its host posts it.
type Tail struct {
	Task string `json:"task"`
	// Start is where Text begins in the whole transcript.
	Start int64  `json:"start"`
	Text  string `json:"text"`
}

// RecordKind names the record.
func (Tail) RecordKind() string { return "tail" }
