package mcp

import (
	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/view"
)

// addGranted offers a standing agent the tools that its Definition lists.
func (s *server) addGranted() {
	for _, tool := range definition.Tools() {
		if !s.supervised.Grant.Def.Allows(tool) {
			continue
		}
		switch tool {
		case definition.MemoryRecall:
			add(s, "memory_recall", bare(call.RecallNotes), view.Notes)
		case definition.MemoryStore:
			add(s, "memory_store", quick(call.StoreNote), view.NotesChanged)
		case definition.MemoryForget:
			add(s, "memory_forget", quick(call.ForgetNote), view.NotesChanged)
		case definition.ApprovedRun:
			add(s, "approved_run", slow(call.ApprovedRun), view.Execution)
		default: // one of the coding tool's own
		}
	}
}
