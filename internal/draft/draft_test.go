package draft

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/durable"
)

func TestAnEditThatMeetsAChangeFromTheChat(t *testing.T) {
	base := definition.Blank()
	base.Description = "base"
	chat, apart, clash := base, base, base
	chat.Description, apart.Name, clash.Description = "chat", "mine", "mine"
	for _, editFirst := range []bool{true, false} {
		both := func(edit definition.Definition) *Draft {
			d := &Draft{Definition: base}
			if editFirst {
				d.Edit(base, edit)
			}
			if d.Accept(base, chat); !editFirst {
				d.Edit(base, edit)
			}
			return d
		}
		d := both(apart)
		require.Nil(t, d.Rival)
		require.Equal(t, "mine chat", d.Definition.Name+" "+d.Definition.Description)
		for _, side := range []string{"mine", "chat"} {
			d = both(clash)
			require.NoError(t, d.Pick(side))
			require.Equal(t, side, d.Definition.Description)
			require.Error(t, d.Pick(side))
		}
	}
}

func TestOnlyAClosedDraftExpires(t *testing.T) {
	shelf, err := Open(t.TempDir(), "shop")
	require.NoError(t, err)
	for _, d := range []Draft{
		{ID: "open", Changed: time.Now().Add(-3 * KeptClosed)},
		{ID: "recent", Closed: true, Changed: time.Now().Add(time.Hour - KeptClosed)},
		{ID: "old", Closed: true, Changed: time.Now().Add(-time.Hour - KeptClosed)},
	} {
		require.NoError(t, durable.WriteJSON(shelf.path(d.ID), d))
	}
	require.NoError(t, durable.WriteJSON(shelf.path("broken"), "?"))
	drafts, problems := shelf.List()
	require.ErrorContains(t, problems, "broken.json cannot be read")
	require.Len(t, drafts, 2)
	require.NoFileExists(t, shelf.path("old"))
	require.Equal(t, strings.Repeat("é", 100), TitleOf("\n"+strings.Repeat("é", 101)+"\nmore"))
}
