package ops

import (
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
)

// boards spares a session that lives long folding what has not changed.
type boards struct {
	lead.Reader
	packs int
}

func (s *Session) leadBoard(l *ledger.Ledger) *lead.Board {
	if packs := len(l.Packs()); packs != s.boards.packs { // a subject may have changed, and been archived again
		s.boards = boards{packs: packs}
	}
	return s.boards.Read(l)
}
