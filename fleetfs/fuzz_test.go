package fleetfs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/fleetfs"
)

func FuzzWhatIsLeftOnADeskBlocksNothing(f *testing.F) {
	const message = `"message":{"id":"1f","from":"tx","created":"2027-01-02T06:40:42.076Z"}`
	f.Add(`{"parcels":[{` + message + `,"to":["rx"]}]}`)
	f.Add(`{"parcels":[{` + message + `,"to":["../agents"]}],"handle":["../../PROTOCOL.md"],"receipt":{}}`)
	f.Fuzz(func(t *testing.T, content string) {
		r := newRig(t)
		require.NoError(t, r.Close())
		r.Fleet = must(fleetfs.Open(r.Dir())) // with no one to tell of a damaged file
		defer r.Close()
		outside := func() []string { return append(r.glob("agents/*"), r.glob("*.md")...) }
		before := outside()
		r.write(".fleet-local/agents/tx/outbox-1", []byte(content))
		r.write("seen/rx.txt", []byte(content))
		_, err := must(r.Agent("tx")).Send(fleetfs.Draft{To: []string{"rx"}, Subject: "next"})
		require.NoError(t, err)
		mail, _ := must(r.Agent("rx")).Inbox(fleetfs.Filter{})
		require.NotEmpty(t, mail)
		require.Equal(t, before, outside())
	})
}
