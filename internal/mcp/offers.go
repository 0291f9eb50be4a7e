package mcp

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
)

// An Offer is the tools that one sort of client gets.
type Offer struct {
	To    string
	Tools []*sdk.Tool
}

// Offers lists every offer, in the default words, for the reference.
func Offers() []Offer {
	offer := func(to string, agent *ops.Supervised, add func(*server)) Offer {
		s := &server{Server: newServer(), supervised: agent}
		add(s)
		return Offer{to, s.offered}
	}
	granted := new(standing.Grant)
	granted.Def.Tools = definition.Tools()
	return []Offer{
		offer("An agent in a terminal: `fleet mcp`", nil, (*server).addMemberTools),
		offer("The orchestrator, as well", nil, (*server).addDirecting),
		offer("A person's own client: `fleet mcp --person`", nil, (*server).addPersonTools),
		offer("A supervised writer", &ops.Supervised{Kind: state.Write}, (*server).addRoleTools),
		offer("A train's reviewer", &ops.Supervised{Kind: state.Review, Inspects: true}, (*server).addRoleTools),
		offer("The lead", &ops.Supervised{Role: state.LeadRole}, (*server).addRoleTools),
		offer("A standing agent, if its Definition lists them", &ops.Supervised{Role: state.StandingRole, Grant: granted}, (*server).addRoleTools),
		offer("The nightly refresh of memory", &ops.Supervised{Role: state.RefreshRole}, (*server).addRoleTools),
	}
}
