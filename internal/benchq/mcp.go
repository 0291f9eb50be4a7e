package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/skill"
)

// mcp times a tool call, from a client's side of the pipe, beside the same
// operation called in this process.
func (b *bench) mcp() {
	ctx, m := context.Background(), b.newFleet(10)
	m.fill(10)
	client := must(sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(ctx, &sdk.CommandTransport{Command: m.command("mcp", "--as", "rx")}, nil))
	defer client.Close()

	table("MCP", "Median", "The operation", "Through MCP", "Added")
	compare := func(name, tool string, arguments any, operate func(*ops.Session)) {
		samples := race(b.runs, func() time.Duration {
			start, session := time.Now(), &ops.Session{Dir: m.dir, As: "rx"}
			operate(session)
			session.ConfirmShown()
			session.Close()
			return time.Since(start)
		}, func() time.Duration {
			start := time.Now()
			if must(client.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments})).IsError {
				check(errors.New(tool + " was refused"))
			}
			return time.Since(start)
		})
		row(name, ms(samples[0].median()), ms(samples[1].median()), ms(samples[1].median()-samples[0].median()))
	}
	message := ops.SendInput{To: []string{"tx"}, Subject: "Rounding", Content: ops.Content{Body: body}}
	compare("Inbox of 10", "inbox", nil, func(s *ops.Session) { view.Inbox(io.Discard, must(s.Inbox(ops.InboxInput{}))) })
	compare("Who of 10", "who", nil, func(s *ops.Session) { view.Who(io.Discard, must(s.Who())) })
	compare("Send", "send", message, func(s *ops.Session) { view.Sent(io.Discard, must(s.Send(message))) })

	if b.tokenizer != "" {
		tools := must(client.ListTools(ctx, nil)).Tools
		counts := b.tokensIn(string(must(json.Marshal(tools))), string(must(skill.Files.ReadFile("SKILL.md"))))
		fmt.Printf("\nThe %d tools, with their schemas, cost %d tokens, and the skill %d.\n", len(tools), counts[0], counts[1])
	}
}
