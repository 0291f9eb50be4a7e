// Package fleet holds the program's version and the text of PROTOCOL.md, which
// Go can embed only from the directory that it is in. The API is in the
// packages protocol and fleetfs.
package fleet

import _ "embed"

// Version is the version of the fleet and fleetd programs. `make dist` sets it.
var Version = "0.2.0"

// ProtocolText is PROTOCOL.md, as it is written into each fleet.
//
//go:embed PROTOCOL.md
var ProtocolText string
