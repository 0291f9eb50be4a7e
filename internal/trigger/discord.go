package trigger

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
)

type discordBot struct{ login account }

func newDiscord(login account) discordBot { return discordBot{login} }

func (discordBot) longest() int { return 1000 } // Discord takes 2,000, and counts some characters twice

func (b discordBot) session() *discordgo.Session {
	session, _ := discordgo.New("Bot " + b.login.token) // it never fails
	if b.login.api != "" {
		session.Client.Transport = redirect(b.login.api)
	}
	return session
}

// A redirect sends requests to another address. The library's own are global.
type redirect string

func (to redirect) RoundTrip(request *http.Request) (_ *http.Response, err error) {
	moved := request.Clone(request.Context())
	if moved.URL, err = url.Parse(strings.TrimSuffix(string(to), "/") + request.URL.RequestURI()); err != nil {
		return nil, err
	}
	moved.Host = moved.URL.Host
	return http.DefaultTransport.RoundTrip(moved)
}

func (b discordBot) listen(ctx context.Context, hear func(remark) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	session, dropped := b.session(), make(chan struct{}, 1)
	// A bot gets the text of its mentions and direct messages with no privileged intent.
	session.Identify.Intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages
	session.SyncEvents = true // remarks keep their order
	// The library's reader and heartbeat would each reconnect, and close each other's connection for ever.
	session.ShouldReconnectOnError = false
	session.AddHandler(func(*discordgo.Session, *discordgo.Disconnect) {
		select {
		case dropped <- struct{}{}:
		default:
		}
	})
	session.AddHandler(func(_ *discordgo.Session, m *discordgo.MessageCreate) {
		if r, said := discordRemark(session, m.Message); said && ctx.Err() == nil {
			if err := hear(r); err != nil {
				fail(err)
			}
		}
	})
	for {
		// A session that opens again resumes, and Discord sends what it missed.
		if err := session.Open(); err != nil && !errors.Is(err, discordgo.ErrWSAlreadyOpen) {
			return err
		}
		select {
		case <-dropped:
		case <-ctx.Done():
		}
		// The pause lets both of those finish with the old connection.
		if !sleep(ctx, time.Second) {
			return errors.Join(context.Cause(ctx), session.Close())
		}
	}
}

func discordRemark(session *discordgo.Session, m *discordgo.Message) (r remark, said bool) {
	session.State.RLock()
	self := session.State.User
	session.State.RUnlock()
	mentions := self != nil && slices.ContainsFunc(m.Mentions, func(user *discordgo.User) bool { return user.ID == self.ID })
	if m.Author == nil || m.Author.Bot || !mentions && m.GuildID != "" {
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

// post starts a thread on the message, which then has the message's id. Where the
// bot may not, it replies in the channel.
func (b discordBot) post(ctx context.Context, channel, thread, text string) error {
	const idleMinutes = 1440
	session := b.session()
	message := &discordgo.MessageSend{Content: text, AllowedMentions: &discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}}, Flags: discordgo.MessageFlagsSuppressEmbeds}
	if thread != "" {
		_, err := session.MessageThreadStart(channel, thread, "fleet", idleMinutes, discordgo.WithContext(ctx))
		refusal, refused := errors.AsType[*discordgo.RESTError](err)
		if err == nil || refused && refusal.Message != nil && refusal.Message.Code == discordgo.ErrCodeThreadAlreadyCreatedForThisMessage {
			channel = thread
		} else {
			message.Reference = &discordgo.MessageReference{MessageID: thread, ChannelID: channel}
		}
	}
	_, err := session.ChannelMessageSendComplex(channel, message, discordgo.WithContext(ctx))
	return err
}
