package trigger

import (
	"context"
	"time"
)

// A platform is a connection to Slack or Discord.
type platform interface {
	// listen passes on what is said to the bot, until ctx ends or the login fails.
	listen(ctx context.Context, hear func(remark) error) error
	// post answers in a thread, and can ping no one.
	post(ctx context.Context, channel, thread, text string) error
	// longest is the most characters in one post.
	longest() int
}

// A remark is a mention of the bot, or a direct message to it.
type remark struct {
	id, user, text string
	// channel is what a trigger lists. place and thread say where the answer goes.
	channel, place, thread string
}

// A refusal is a platform's no, which asking again soon will not change.
type refusal struct {
	error
	// final means that not even asking later will, with this login.
	final bool
}

// A delay is a rate limit, with the wait that the platform asks for.
type delay struct {
	error
	wait time.Duration
}
