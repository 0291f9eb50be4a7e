package trigger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"
)

type slackBot struct{ api *slack.Client }

func newSlack(login account) slackBot {
	address := strings.TrimSuffix(cmp.Or(login.api, slack.APIURL), "/") + "/"
	return slackBot{slack.New(login.token, slack.OptionAppLevelToken(login.appToken), slack.OptionAPIURL(address))}
}

func (slackBot) longest() int { return 3500 }

func (b slackBot) listen(ctx context.Context, hear func(remark) error) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	client, ended := socketmode.New(b.api), make(chan error, 1)
	go func() { ended <- client.RunContext(ctx) }()
	for {
		select {
		case err := <-ended:
			return slackError(err)
		case event := <-client.Events:
			// Slack sends again whatever is not acknowledged, so that comes last.
			switch data := event.Data.(type) {
			case slackevents.EventsAPIEvent:
				if r, said := slackRemark(data.InnerEvent.Data); !said || hear(r) == nil {
					_ = client.AckCtx(ctx, event.Request.EnvelopeID, nil)
				}
			case *socketmode.ErrorBadMessage: // an event of a kind that the library does not know
				if envelope := (socketmode.Request{}); json.Unmarshal(data.Message, &envelope) == nil && envelope.EnvelopeID != "" {
					_ = client.AckCtx(ctx, envelope.EnvelopeID, nil)
				}
			case *slack.ConnectionErrorEvent: // the library would try for ever, and tell no one
				err := slackError(data.ErrorObj)
				if _, limited := errors.AsType[delay](err); !limited {
					return err
				}
			}
		}
	}
}

// slackError sorts an error. Slack says no with a status of 200, and a word.
func slackError(err error) error {
	passing := []string{"ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable", "request_timeout", "team_added_to_org"}
	if limit, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return delay{err, limit.RetryAfter}
	} else if answer, ok := errors.AsType[slack.SlackErrorResponse](err); ok && !slices.Contains(passing, answer.Err) {
		return refusal{error: err}
	}
	return err
}

// slackEscapes undoes what Slack does to the three characters of its markup.
var slackEscapes = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")

// typedByAPerson are the subtypes of a message that is no edit, deletion or notice.
var typedByAPerson = []string{"", "file_share", "thread_broadcast", "me_message"}

func slackRemark(event any) (r remark, said bool) {
	from := func(user, text, channel, stamp, thread string) remark {
		return remark{id: channel + "/" + stamp, user: user, text: slackEscapes.Replace(text), channel: channel, place: channel, thread: cmp.Or(thread, stamp)}
	}
	switch e := event.(type) {
	case *slackevents.AppMentionEvent:
		return from(e.User, e.Text, e.Channel, e.TimeStamp, e.ThreadTimeStamp), e.BotID == ""
	case *slackevents.MessageEvent:
		return from(e.User, e.Text, e.Channel, e.TimeStamp, e.ThreadTimeStamp), e.ChannelType == "im" && e.BotID == "" && slices.Contains(typedByAPerson, e.SubType)
	}
	return r, false
}

// post escapes <, with which every ping starts, and has Slack make none from a bare @.
func (b slackBot) post(ctx context.Context, channel, thread, text string) error {
	_, _, err := b.api.PostMessageContext(ctx, channel, slack.MsgOptionText(text, true), slack.MsgOptionTS(thread),
		slack.MsgOptionParse(false), slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
	return slackError(err)
}
