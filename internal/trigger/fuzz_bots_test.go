package trigger

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/bwmarrin/discordgo"
	"github.com/slack-go/slack/slackevents"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/protocol"
)

// requireStorable matters because a remark that cannot be stored is never
// acknowledged, and comes again for ever.
func requireStorable(t *testing.T, r remark) {
	require.NoError(t, protocol.CheckText("text", fit(r.text), standing.MaxText))
	require.NoError(t, protocol.CheckText("sender", label(r.user), protocol.MaxLine))
}

func FuzzSlackEvents(f *testing.F) {
	f.Add(`{"type":"app_mention","user":"U1","channel":"C1","ts":"1.2","text":"hi\u0000"}`, "a <b> &lt; c")
	f.Add(`{"type":"message","channel_type":"im","subtype":"message_changed","message":{"text":"x"}}`, "&amp;amp;")
	f.Add(`{"type":"message","channel_type":"im","bot_id":"B1","blocks":[null]}`, "")
	hear := func(event string) (remark, bool) {
		parsed, _ := slackevents.ParseEvent([]byte(`{"type":"event_callback","event":`+event+`}`), slackevents.OptionNoVerifyToken())
		return slackRemark(parsed.InnerEvent.Data)
	}
	f.Fuzz(func(t *testing.T, event, typed string) {
		var plain struct {
			Type  string
			Bot   string `json:"bot_id"`
			Where string `json:"channel_type"`
		}
		if r, said := hear(event); said && json.Unmarshal([]byte(event), &plain) == nil {
			require.Empty(t, plain.Bot, "two bots would answer each other for ever")
			require.True(t, plain.Type == "app_mention" || plain.Where == "im")
			requireStorable(t, r)
		}

		typed = strings.ToValidUTF8(typed, "")
		sent, _ := json.Marshal(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(typed))
		r, _ := hear(`{"type":"app_mention","text":` + string(sent) + `}`)
		require.Equal(t, typed, r.text)
	})
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) { return nil, errors.New("offline") }

func FuzzDiscordEvents(f *testing.F) {
	f.Add(`{"id":"1","guild_id":"g","channel_id":"thread","author":{"id":"u"},"mentions":[{"id":"me"}],"content":"hi\u0000"}`)
	f.Add(`{"id":"2","guild_id":"g","channel_id":"c","author":{"id":"u"},"mentions":[null,{"id":"me"}],"type":19}`)
	f.Add(`{"id":"3","channel_id":"c","author":{"id":"u","bot":true}}`)
	session := newDiscord(account{}).session()
	session.Client.Transport, session.State.User = offline{}, &discordgo.User{ID: "me"}
	thread := &discordgo.Channel{ID: "thread", GuildID: "g", ParentID: "parent", Type: discordgo.ChannelTypeGuildPublicThread}
	require.NoError(f, session.State.GuildAdd(&discordgo.Guild{ID: "g", Threads: []*discordgo.Channel{thread}}))
	f.Fuzz(func(t *testing.T, event string) {
		var message discordgo.Message
		var plain struct {
			Guild    string `json:"guild_id"`
			Channel  string `json:"channel_id"`
			Author   struct{ Bot bool }
			Mentions []struct{ ID string }
		}
		if json.Unmarshal([]byte(event), &message) != nil || json.Unmarshal([]byte(event), &plain) != nil {
			return
		}
		if r, said := discordRemark(session, &message); said {
			require.False(t, plain.Author.Bot, "two bots would answer each other for ever")
			require.True(t, plain.Guild == "" || slices.Contains(plain.Mentions, struct{ ID string }{"me"}))
			require.Equal(t, plain.Channel, r.place, "the answer goes where the question was")
			require.Equal(t, plain.Guild != "" && plain.Channel == "thread", r.channel != r.place)
			requireStorable(t, r)
		}
	})
}
