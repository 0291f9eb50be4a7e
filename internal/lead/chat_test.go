package lead

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/ledger/ledgertest"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

func TestTheEndOfALongChatIsTheSameWhateverTheClocksSaid(t *testing.T) {
	t.Parallel()
	m := ledgertest.Machines(t, "desk")[0]
	l := m.Fleet("shop")
	const perPack, packs = KeptMessages, 8
	for pack := range packs {
		var entries []state.Entry
		for seq := pack*perPack + 1; seq <= (pack+1)*perPack; seq++ {
			at := time.Date(2030, 1, 2, 0, seq, 0, 0, time.UTC)
			if pack == 5 {
				at = at.AddDate(-1, 0, 0)
			}
			id, remark := protocol.NewID(), state.Remark{Seq: seq, Voice: state.PersonVoice, Text: fmt.Sprint(seq)}
			record := protocol.Record{Kind: remark.RecordKind(), ID: id, By: state.Person, Created: protocol.At(at), Fields: state.Encode(remark)}
			entries = append(entries, state.Entry{Record: record, Subject: state.ChatPrefix + id})
		}
		require.NoError(t, l.Import(entries, pack < packs-1))
	}
	ledger.NewHub(m.Home, m.Root, slog.Default()).Look()

	l = m.Fleet("shop")
	all := Chat(l, 0)
	require.Len(t, all, perPack*packs)
	for _, n := range []int{1, 41, 80, 81, 140, 320, 1000} {
		require.Equal(t, all[max(0, len(all)-n):], Chat(l, n), n)
	}
	require.Len(t, chatBackTo(l, 70), 80, "it stops at the pack that it needs")
}
