// Package standin is a real node whose coding tool is a stand-in with no model,
// for tests and the benchmark. The stand-in obeys the lines of a message that
// start with @, and says "ok" to a message that has none:
//
//	@say TEXT         say it
//	@sh COMMAND       run it in the worktree, as a tool
//	@gate FILE        run a tool that lasts until the file exists
//	@hold FILE        show no sign of life until the file exists
//	@call TOOL JSON   call one of fleet's MCP tools, and say its answer
//	@ask KIND TEXT    ask for a permission, a plan's approval or an answer
//	@fail CAUSE TIME  fail the turn; a usage limit lifts after TIME
//	@die TEXT         exit abnormally
//	@more FILE        once the file exists, begin a turn unasked
//	@once LINE        obey @LINE, unless the task has obeyed one such
//	@socket FILE      write the address of its MCP server to the file
//	@stamp            write the time, as for a message that arrives
//	@always LINE      obey @LINE at the start of every later turn, in any run
package standin

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/fake"
)

// Obey plays one turn, by the lines of its messages.
func Obey(turn *fake.Turn) {
	turn.Run.Emit(harness.Usage{Input: 1000, Output: 200, Nanos: 20e6, Priced: true})
	turn.Run.Emit(harness.ContextFill{Used: 1200, Size: 10000})
	always, _ := os.ReadFile(filepath.Join(turn.Run.Spec.State, "always"))
	hear(turn, append([]harness.Message{{Text: string(always)}}, turn.Messages...))
}

func hear(turn *fake.Turn, messages []harness.Message) {
	obeyed := false
	for _, message := range messages {
		for line := range strings.Lines(message.Text) {
			if order, ok := strings.CutPrefix(strings.TrimLeft(strings.TrimSpace(line), "| "), "@"); ok {
				obeyed = true
				obey(turn, order)
			}
		}
	}
	if !obeyed && len(messages) > 0 {
		turn.Say("ok")
	}
}

func obey(turn *fake.Turn, order string) {
	run := turn.Run
	verb, rest, _ := strings.Cut(order, " ")
	first, second, _ := strings.Cut(rest, " ")
	switch verb {
	case "say":
		turn.Say(rest)
	case "sh":
		hear(turn, turn.Tool(rest, func() {
			cmd := exec.CommandContext(turn.Context, "sh", "-c", rest)
			cmd.Dir, cmd.Env = run.Spec.Dir, run.Spec.Env
			output, err := cmd.CombinedOutput()
			run.Emit(harness.ToolEnded{Output: string(output), Failed: err != nil})
		}))
	case "gate":
		hear(turn, turn.Tool(order, func() { await(rest, func() bool { return turn.Context.Err() != nil }) }))
	case "hold":
		await(rest, func() bool { return turn.Context.Err() != nil })
	case "call":
		turn.Say(Call(turn, first, second))
	case "ask":
		ask := harness.Asked{Kind: harness.AskKind(first), Text: second}
		if ask.Kind == harness.AskQuestion {
			ask.Text, ask.Questions = "", []harness.Question{{Text: second, Options: []string{"red", "blue"}}}
		}
		turn.Say(fmt.Sprintf("answered %+v", turn.Ask(ask)))
	case "fail":
		failure := harness.Failure{Cause: harness.Cause(first), Message: "the stand-in failed with " + first}
		if span, err := time.ParseDuration(second); err == nil {
			failure.Resets = time.Now().Add(span)
			run.Emit(harness.Limit{Window: "5h", Used: 1, Resets: failure.Resets})
		}
		turn.Fail(failure)
	case "die":
		run.Exit(&harness.Failure{Cause: harness.AbnormalExit, Message: rest})
	case "more":
		go func() {
			await(rest, run.Exited)
			run.Emit(harness.Text{Text: "there was more"})
			run.Emit(harness.TurnEnded{})
		}()
	case "once":
		if os.Mkdir(filepath.Join(run.Spec.State, "once"), 0o700) == nil {
			obey(turn, rest)
		}
	case "socket":
		_ = os.WriteFile(rest, []byte(run.Spec.Servers[0].Args[1]), 0o600)
	case "stamp":
		fmt.Println(time.Now().UnixNano(), "stamp")
	case "always":
		_ = os.WriteFile(filepath.Join(run.Spec.State, "always"), []byte("@"+rest), 0o600)
	}
}

func await(file string, over func() bool) {
	for !over() {
		if _, err := os.Stat(file); err == nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Call uses one of the MCP tools. It dials the socket that a real tool reaches through the relay.
func Call(turn *fake.Turn, tool, arguments string) string {
	conn, err := net.Dial("unix", turn.Run.Spec.Servers[0].Args[1])
	if err != nil {
		return err.Error()
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "stand-in"}, nil)
	session, err := client.Connect(turn.Context, &sdk.IOTransport{Reader: conn, Writer: conn}, nil)
	if err != nil {
		return err.Error()
	}
	defer session.Close()
	result, err := session.CallTool(turn.Context, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*sdk.TextContent).Text
}
