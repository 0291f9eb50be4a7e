package trigger

import (
	"cmp"
	"context"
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
	client, ended := socketmode.New(b.api), make(chan error, 1)
	go func() { ended <- client.RunContext(ctx) }()
	for {
		select {
		case err := <-ended:
			return err
		case event := <-client.Events:
			outer, isEvent := event.Data.(slackevents.EventsAPIEvent)
			if !isEvent {
				continue
			}
			// Slack sends again whatever is not acknowledged, so that comes last.
			if r, said := slackRemark(outer.InnerEvent.Data); !said || hear(r) == nil {
				_ = client.AckCtx(ctx, event.Request.EnvelopeID, nil)
			}
		}
	}
}

func slackRemark(event any) (r remark, said bool) {
	from := func(user, text, channel, stamp, thread string) remark {
		return remark{id: channel + "/" + stamp, user: user, text: text, channel: channel, place: channel, thread: cmp.Or(thread, stamp)}
	}
	switch e := event.(type) {
	case *slackevents.AppMentionEvent:
		return from(e.User, e.Text, e.Channel, e.TimeStamp, e.ThreadTimeStamp), e.BotID == ""
	case *slackevents.MessageEvent:
		return from(e.User, e.Text, e.Channel, e.TimeStamp, e.ThreadTimeStamp), e.ChannelType == "im" && e.BotID == "" && e.SubType == ""
	}
	return r, false
}

// post escapes <, with which every ping starts, and has Slack make none from a bare @.
func (b slackBot) post(ctx context.Context, channel, thread, text string) error {
	_, _, err := b.api.PostMessageContext(ctx, channel, slack.MsgOptionText(text, true), slack.MsgOptionTS(thread),
		slack.MsgOptionParse(false), slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
	return err
}
