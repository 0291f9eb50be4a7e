package trigger

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"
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

// post starts a thread on the message, which then has the message's id. Where the
// bot may not, it replies in the channel, and where it may not reply, just writes.
func (b discordBot) post(ctx context.Context, channel, thread, text string) error {
	const idleMinutes, mayNotReply = 1440, 160002
	session := b.session()
	session.ShouldRetryOnRateLimit = false // it would sleep through a shutdown
	message := &discordgo.MessageSend{Content: text, AllowedMentions: &discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}}, Flags: discordgo.MessageFlagsSuppressEmbeds}
	if thread != "" {
		_, err := session.MessageThreadStart(channel, thread, "fleet", idleMinutes, discordgo.WithContext(ctx))
		switch _, refused := errors.AsType[refusal](discordError(err)); {
		case err == nil || discordCode(err) == discordgo.ErrCodeThreadAlreadyCreatedForThisMessage:
			channel = thread
		case refused:
			message.Reference = &discordgo.MessageReference{MessageID: thread, ChannelID: channel, FailIfNotExists: new(false)}
		default:
			return discordError(err)
		}
	}
	_, err := session.ChannelMessageSendComplex(channel, message, discordgo.WithContext(ctx))
	if message.Reference = nil; discordCode(err) == mayNotReply {
		_, err = session.ChannelMessageSendComplex(channel, message, discordgo.WithContext(ctx))
	}
	return discordError(err)
}

func discordCode(err error) int {
	if answer, ok := errors.AsType[*discordgo.RESTError](err); ok && answer.Message != nil {
		return answer.Message.Code
	}
	return 0
}

// discordError sorts an error. Discord bans a client that goes on after a refusal.
func discordError(err error) error {
	const badToken, firstBadSetting, lastBadSetting = 4004, 4010, 4014
	if limit, ok := errors.AsType[*discordgo.RateLimitError](err); ok {
		return delay{err, limit.RetryAfter}
	} else if answer, ok := errors.AsType[*discordgo.RESTError](err); ok && answer.Response.StatusCode < http.StatusInternalServerError {
		return refusal{error: err}
	} else if closed, ok := errors.AsType[*websocket.CloseError](err); ok && (closed.Code == badToken || closed.Code >= firstBadSetting && closed.Code <= lastBadSetting) {
		return refusal{errors.New(strings.TrimSuffix(closed.Text, ".")), true}
	}
	return err
}
