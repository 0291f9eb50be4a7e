//go:build linux

package standing_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDiscordAsksForANewConnectionBeforeTheFirstHeartbeat(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "desk")
	d.Env = append(d.Env, "GOMAXPROCS=1") // so that the request is read before the heartbeat is sent
	d.Fleet("init", "shop")
	discord := d.up().discord()
	go func() {
		for range 2 {
			select {
			case discord.farewell <- `{"op": 7, "d": null}`:
			case <-t.Context().Done():
			}
		}
		discord.sayOnDiscord("101", "still there?", "42")
	}()
	d.install("gamer", `"triggers": [{"type": "mention", "source": "discord", "channels": ["77"]}]`)
	require.Contains(t, discord.next(discord.posted), " in 101: ")
}
