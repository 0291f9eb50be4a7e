package cast

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"sync"

	acp "github.com/coder/acp-go-sdk"
	mcp "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A tool is a coding tool with no model, which speaks ACP.
type tool struct {
	acp.Agent // what a node never calls

	connected chan struct{}
	node      *acp.AgentSideConnection
	server    *acp.McpServerStdio
	dial      sync.Mutex
	fleet     *mcp.ClientSession
}

// Tool is the coding tool of every supervised agent, until its input ends.
func Tool() {
	t := &tool{connected: make(chan struct{})}
	t.node = acp.NewAgentSideConnection(t, os.Stdout, os.Stdin)
	t.node.SetLogger(slog.New(slog.DiscardHandler))
	close(t.connected)
	<-t.node.Done()
}

func (t *tool) Initialize(context.Context, acp.InitializeRequest) (answer acp.InitializeResponse, _ error) {
	<-t.connected
	answer.ProtocolVersion = acp.ProtocolVersionNumber
	answer.AgentCapabilities.SessionCapabilities.Resume = &acp.SessionResumeCapabilities{}
	return answer, nil
}

func (t *tool) NewSession(_ context.Context, request acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	t.keep(request.McpServers)
	return acp.NewSessionResponse{SessionId: acp.SessionId(rand.Text())}, nil
}

func (t *tool) ResumeSession(_ context.Context, request acp.ResumeSessionRequest) (acp.ResumeSessionResponse, error) {
	t.keep(request.McpServers)
	return acp.ResumeSessionResponse{}, nil
}

func (t *tool) keep(servers []acp.McpServer) {
	if len(servers) > 0 {
		t.server = servers[0].Stdio
	}
}

// Cancel has nothing to do, as the library cancels the prompt's context.
func (t *tool) Cancel(context.Context, acp.CancelNotification) error { return nil }

func (t *tool) Prompt(ctx context.Context, request acp.PromptRequest) (acp.PromptResponse, error) {
	turn := turn{tool: t, name: os.Getenv("FLEET_AS"), session: request.SessionId, message: request.Prompt[0].Text.Text}
	if err := turn.play(ctx); ctx.Err() != nil {
		return acp.PromptResponse{StopReason: acp.StopReasonCancelled}, nil //nolint:nilerr // ACP answers a cancelled turn so
	} else if err != nil {
		turn.say("I could not: " + err.Error())
	}
	return acp.PromptResponse{StopReason: acp.StopReasonEndTurn}, nil
}

// call uses one of fleet's MCP tools, through the program that the node named.
func (t *tool) call(ctx context.Context, name string, arguments map[string]string) (err error) {
	t.dial.Lock()
	defer t.dial.Unlock()
	if t.fleet == nil {
		transport := &mcp.CommandTransport{Command: exec.Command(t.server.Command, t.server.Args...)}
		if t.fleet, err = mcp.NewClient(&mcp.Implementation{Name: "chaos"}, nil).Connect(context.WithoutCancel(ctx), transport, nil); err != nil {
			return err
		}
	}
	result, err := t.fleet.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		t.fleet = nil
		return fmt.Errorf("%s: %w", name, err)
	} else if result.IsError {
		return errors.New(result.Content[0].(*mcp.TextContent).Text)
	}
	return nil
}
