package control

import (
	"time"

	"github.com/fleetfs/fleet/internal/pairing"
)

// The verbs of a node.
const (
	Configure     Verb[Options, Status]           = "configure" // also waits until the node is ready
	Stop          Verb[Nothing, Nothing]          = "stop"
	Invite        Verb[InviteRequest, Invitation] = "invite"
	Pair          Verb[PairRequest, Paired]       = "pair"
	ListMachines  Verb[Nothing, []Machine]        = "machines"
	AddStock      Verb[StockRequest, Added]       = "add-stock"
	Remove        Verb[string, Machine]           = "remove"
	SetEverywhere Verb[Setting, Nothing]          = "set-everywhere"
	Check         Verb[Nothing, []Problem]        = "check"
	TuneSyncthing Verb[Nothing, Nothing]          = "tune-syncthing"
)

// Nothing is the input or result of a verb that has none.
type Nothing struct{}

// Options change how the node is reached, and are remembered. What is left out
// stays as it is.
type Options struct {
	Listen   string `json:"listen,omitempty"`
	Internet *bool  `json:"internet,omitempty"`
}

// An InviteRequest asks for a code.
type InviteRequest struct {
	Fleet     string        `json:"fleet,omitempty"` // for a guest
	For       time.Duration `json:"for"`
	Addresses []string      `json:"addresses,omitempty"` // ones that the node cannot see for itself
}

// An Invitation is a code to hand over.
type Invitation struct {
	Code      string    `json:"code"`
	Expires   time.Time `json:"expires"`
	Fleet     string    `json:"fleet,omitempty"`
	Addresses []string  `json:"addresses"`
}

// A PairRequest accepts a code.
type PairRequest struct {
	Code string `json:"code"`
	// Merge names the fleet of a guest's code, to agree that the one of that name
	// which is already here is shared too.
	Merge   string        `json:"merge,omitempty"`
	Timeout time.Duration `json:"timeout"` // for reaching the inviter, and for any stall after that
}

// Paired is the outcome of a pairing.
type Paired struct {
	Name   string   `json:"name"`
	Device string   `json:"device"`
	Guest  bool     `json:"guest"`
	Fleets []string `json:"fleets"`
	// Clashes are the agents that both machines had, each its own.
	Clashes []pairing.Agent `json:"clashes,omitempty"`
}

// A StockRequest shares a fleet with a stock Syncthing.
type StockRequest struct {
	Device    string   `json:"device"`
	Name      string   `json:"name,omitempty"`
	Fleet     string   `json:"fleet"`
	Addresses []string `json:"addresses,omitempty"`
}

// Added says what was shared, and what to enter in the stock Syncthing.
type Added struct {
	Name          string   `json:"name"`
	Device        string   `json:"device"`
	Fleet         string   `json:"fleet"`
	FolderID      string   `json:"folder_id"`
	HostDevice    string   `json:"host_device"`
	HostAddresses []string `json:"host_addresses"`
}

// A Setting is a key of `fleet config` and its value.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// A Problem is something that keeps the node from its work.
type Problem struct {
	Subject string `json:"subject"`
	Cause   string `json:"problem"`
	Fix     string `json:"fix"`
	Tunable bool   `json:"tunable,omitempty"` // TuneSyncthing does the fix
}
