// Package mcp offers the verbs of package ops as tools, over the Model Context
// Protocol. A model pays for every word here on every turn, so there are few.
package mcp

import (
	"context"
	"encoding/json"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleetfs/fleet"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/protocol"
)

// Options say where the server acts and as whom, as the command's flags do.
type Options struct {
	Dir, Topic, As string
	// Person offers a person's own verbs, in place of an agent's.
	Person bool
}

type server struct {
	*sdk.Server
	options    Options
	supervised *ops.Supervised // nil unless a node runs the client
	prompts    prompts.Set
	offered    []*sdk.Tool
	directs    sync.Once // adds the orchestrator's tools

	mu sync.Mutex
	// joined remembers each thread's last join, for a client whose conversation
	// cannot be tied to a name. Most clients have one thread, named "".
	joined map[string]Options
}

// longestRequest holds the largest message with every byte escaped. The SDK hangs
// up on a longer one, where a verb would have named its limit.
const longestRequest = len(`\u0000`) * protocol.MaxMessage

func newServer() *sdk.Server {
	return sdk.NewServer(&sdk.Implementation{Name: "fleet", Version: fleet.Version}, &sdk.ServerOptions{
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{ListChanged: true}},
		// The tools follow the role, and their descriptions are the owner's prompts.
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { c.CacheScope = "private" },
	})
}

// Serve answers one client until it hangs up or ctx ends.
func Serve(ctx context.Context, options Options, transport sdk.Transport) error {
	s := &server{
		Server:  newServer(),
		options: options,
		joined:  map[string]Options{},
	}
	s.prompts = promptsFor(options)
	s.addTools()
	return s.Run(ctx, transport)
}

// ServeStdio is Serve on standard input and output.
func ServeStdio(ctx context.Context, options Options) error {
	if err := Serve(ctx, options, &sdk.StdioTransport{MaxLineLength: longestRequest}); ctx.Err() == nil {
		return err
	}
	return nil // a signal is how clients stop a server
}

// promptsFor returns the fleet's prompts if it is known which is meant, else the owner's.
func promptsFor(options Options) prompts.Set {
	session := &ops.Session{Dir: options.Dir, Topic: options.Topic}
	defer session.Close()
	fleet, _ := session.Fleet()
	return prompts.For(fleet)
}

// addTools offers what the caller's role may use.
func (s *server) addTools() {
	if s.options.Person {
		s.addPersonTools()
		return
	}
	s.addMemberTools()
	s.offerDirecting()
	// The list follows the folder, wherever the role was taken.
	s.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if method == "tools/list" {
				s.offerDirecting()
			}
			return next(ctx, method, request)
		}
	})
}

func (s *server) offerDirecting() {
	if s.orchestratesHere() {
		s.directs.Do(s.addDirecting)
	}
}

func (s *server) addMemberTools() {
	s.addMembership()
	s.addMail()
	s.addClaims()
}

// A call is one use of a tool.
type call struct {
	*ops.Session
	thread string
}

func (s *server) newCall(request *sdk.CallToolRequest) call {
	if agent := s.supervised; agent != nil {
		return call{Session: &ops.Session{Dir: agent.Fleet, As: agent.Name, Supervised: agent, LocalFilesOnly: true}}
	}
	thread, _ := request.Params.Meta["threadId"].(string) // Codex serves many conversations with one server
	s.mu.Lock()
	options, joined := s.joined[thread]
	s.mu.Unlock()
	caller := conversation.OfServer(thread)
	if !joined || caller.Lost(options.Dir, options.As) {
		options = s.options
	}
	var common struct {
		Fleet string `json:"fleet"`
	}
	_ = json.Unmarshal(request.Params.Arguments, &common) // the SDK has validated them
	session := &ops.Session{Dir: options.Dir, Topic: options.Topic, As: options.As, Conversation: caller, LocalFilesOnly: true}
	if s.options.Person {
		session.Conversation, session.ForPerson = conversation.Conversation{}, true
	}
	if common.Fleet != "" {
		session.ChooseTopic(common.Fleet)
	}
	return call{session, thread}
}

func (s *server) remember(thread string, options Options) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.joined[thread] = options
}
