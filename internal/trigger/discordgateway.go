package trigger

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"github.com/fleetfs/fleet/internal/pace"
)

func (b discordBot) listen(ctx context.Context, hear func(remark) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	session, dropped := b.session(), pace.NewCue()
	// A bot gets the text of its mentions and direct messages with no privileged intent.
	session.Identify.Intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages
	listening, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	session.Dialer = dialerUntil(listening)
	session.SyncEvents = true // remarks keep their order
	// The library's reader and heartbeat would each reconnect, and close each other's connection for ever.
	session.ShouldReconnectOnError = false
	session.AddHandler(func(*discordgo.Session, *discordgo.Disconnect) { dropped.Give() })
	session.AddHandler(func(_ *discordgo.Session, m *discordgo.MessageCreate) {
		if r, said := discordRemark(session, m.Message); said && ctx.Err() == nil {
			if err := hear(r); err != nil {
				fail(err)
			}
		}
	})
	for {
		// A session that opens again resumes, and Discord sends what it missed.
		if err := open(ctx, session); err != nil && !errors.Is(err, discordgo.ErrWSAlreadyOpen) {
			return discordError(err)
		}
		select {
		case <-dropped:
		case <-ctx.Done():
		}
		// The pause lets both of those finish with the old connection.
		if !pace.Sleep(ctx, time.Second) {
			return errors.Join(context.Cause(ctx), session.Close())
		}
	}
}

// open gives up on a session that hangs. The library waits for the greeting with no
// deadline, and locks itself up if a request to reconnect comes in its place.
func open(ctx context.Context, session *discordgo.Session) error {
	const patience = 15 * time.Second
	opened := make(chan error, 1)
	go func() { opened <- session.Open() }()
	select {
	case err := <-opened:
		return err
	case <-time.After(patience):
		return errors.New("the gateway did not finish its greeting")
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// dialerUntil makes connections that close when ctx ends.
func dialerUntil(ctx context.Context) *websocket.Dialer {
	dialer := *websocket.DefaultDialer
	dialer.NetDial = func(network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}
	return &dialer
}

func discordRemark(session *discordgo.Session, m *discordgo.Message) (r remark, said bool) {
	session.State.RLock()
	self := session.State.User
	session.State.RUnlock()
	mentions := self != nil && slices.ContainsFunc(m.Mentions, func(user *discordgo.User) bool { return user != nil && user.ID == self.ID })
	typed := m.Type == discordgo.MessageTypeDefault || m.Type == discordgo.MessageTypeReply // no notice of a pin or a thread
	if !typed || m.Author == nil || m.Author.Bot || !mentions && m.GuildID != "" {
		return r, false
	}
	r = remark{id: m.ID, user: m.Author.ID, text: m.Content, channel: m.ChannelID, place: m.ChannelID}
	if m.GuildID == "" {
		return r, true
	}
	channel, err := session.State.Channel(m.ChannelID)
	if err != nil {
		channel, err = session.Channel(m.ChannelID)
	}
	if err == nil && channel.IsThread() {
		r.channel = channel.ParentID
	} else {
		r.thread = m.ID
	}
	return r, true
}
