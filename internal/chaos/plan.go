package main

import "time"

// A plan says how much a run does. Its seed decides the rest.
type plan struct {
	size, mailers             int
	messages, tasks, commands int
	// span is the time over which the mail is spread. Faults and load stretch it,
	// and all else keeps step with the mail.
	span time.Duration
	// rounds is how often each fault strikes, and longestFault the most that one lasts.
	rounds       int
	longestFault time.Duration
	// patience bounds each wait.
	patience time.Duration
}

var plans = map[string]plan{
	"full": {
		size: 5, mailers: 50, messages: 20000, tasks: 200, commands: 30, span: 6 * time.Minute,
		rounds: 12, longestFault: 25 * time.Second, patience: 10 * time.Minute,
	},
	"short": {
		size: 3, mailers: 6, messages: 600, tasks: 12, commands: 3, span: 20 * time.Second,
		rounds: 2, longestFault: 3 * time.Second, patience: 5 * time.Minute,
	},
	"soak": {size: 3, mailers: 6, messages: 3600, tasks: 180, commands: 30, span: time.Hour, patience: 5 * time.Minute},
}

// over returns the plan for another span, at the same pace.
func (p plan) over(span time.Duration) plan {
	for _, count := range []*int{&p.messages, &p.tasks, &p.commands} {
		*count = max(1, int(float64(*count)*float64(span)/float64(p.span)))
	}
	p.span, p.rounds = span, min(p.rounds, 1+int(float64(p.rounds)*float64(span)/float64(p.span)))
	return p
}
