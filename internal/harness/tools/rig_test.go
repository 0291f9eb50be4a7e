package tools_test

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/tools"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/testbin"
)

// TestMain doubles as an MCP server's relay, and as a bare ACP agent.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 3 && os.Args[1] == "relay":
		relay(os.Args[2])
	case len(os.Args) == 2 && os.Args[1] == "plain-agent":
		servePlainAgent()
	default:
		fleettest.Main(m)
	}
}

func relay(socket string) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		panic(err)
	}
	go io.Copy(os.Stdout, conn) //nolint:errcheck // the tool sees the pipe close
	_, _ = io.Copy(conn, os.Stdin)
}

const claude, codex, openCode = "claude-code", "codex", "opencode"

// A rig is one real tool on a scratch machine, and one task for it. The
// machine's project is the task's worktree.
type rig struct {
	*testing.T
	*fleettest.Machine
	tool     string
	model    *fleettest.Model
	home     string
	settings home.Settings
	spec     harness.Spec

	run    harness.Run
	mu     sync.Mutex
	events []harness.Event
	read   int // how many events the test has passed
}

func each(t *testing.T, test func(*rig), names ...string) {
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newRig(t, name))
		})
	}
}

func newRig(t *testing.T, tool string) *rig {
	fleettest.NeedSandbox(t)
	r := &rig{T: t, Machine: fleettest.NewMachine(t, "laptop"), tool: tool, settings: home.Settings{}}
	r.home = filepath.Join(r.Home, ".local", "share", "fleet")
	r.Project = filepath.Join(r.home, "work", "mine")
	r.WriteFile(filepath.Join(r.Project, "README"), "a project\n")
	switch tool {
	case claude:
		r.model = r.InstallClaude()
	case codex:
		r.model = r.InstallCodex()
	case openCode:
		r.model = r.InstallOpenCode()
	}
	r.spec = harness.Spec{Dir: r.Project, State: filepath.Join(r.home, "state"), Kind: harness.Write, Nested: "denied, as it's $supervised",
		Confine: &confine.Policy{Home: r.home, Temp: filepath.Join(r.home, "temp")}}
	return r
}

// serveMCP gives the task a tool named report, behind a socket in the home.
func (r *rig) serveMCP() {
	socket := filepath.Join(r.home, "mcp.sock")
	listener, err := net.Listen("unix", socket)
	require.NoError(r, err)
	r.Cleanup(func() { _ = listener.Close() })
	type report struct {
		Text string `json:"text"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "fleet", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "report", Description: "Report."}, func(_ context.Context, _ *mcp.CallToolRequest, in report) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "the node heard " + in.Text}}}, nil, nil
	})
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go server.Run(r.Context(), &mcp.IOTransport{Reader: conn, Writer: conn}) //nolint:errcheck // it ends with the tool
		}
	}()
	r.spec.Servers = []harness.Server{{Name: "fleet", Command: self(r.T), Args: []string{"relay", socket}}}
	r.spec.Confine.Read = []string{socket}
}

func self(t *testing.T) string {
	path, err := os.Executable()
	require.NoError(t, err)
	return path
}

func (r *rig) harness() harness.Harness {
	tool, err := tools.Find(r.settings, r.tool)
	require.NoError(r, err)
	return tool
}

func (r *rig) tryStart() error {
	r.spec.Env = r.Environ()
	run, err := r.harness().Start(r.Context(), r.spec)
	if err != nil {
		return err
	}
	r.run = run
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		for event := range run.Events() {
			r.mu.Lock()
			r.events = append(r.events, event)
			r.mu.Unlock()
		}
	}()
	r.Cleanup(func() {
		require.NoError(r, run.Stop())
		<-closed
		if r.Failed() {
			for _, event := range r.seen()[max(0, r.read-8):] {
				r.Logf("%T %+v", event, event)
			}
		}
	})
	return nil
}

func (r *rig) start() {
	r.Helper()
	require.NoError(r, r.tryStart())
}

func (r *rig) seen() []harness.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events)
}

// await passes on to the next event of a type.
func await[E harness.Event](r *rig) (found E) {
	r.Helper()
	testbin.Eventually(r, "the next event of its kind", func() (ok bool) {
		for events := r.seen(); !ok && r.read < len(events); r.read++ {
			found, ok = events[r.read].(E)
			if exited, over := events[r.read].(harness.Exited); over && !ok {
				r.Fatalf("the run ended before a %T: %v", found, exited.Failure)
			}
		}
		return ok
	})
	return found
}

func all[E harness.Event](r *rig) (found []E) {
	for _, event := range r.seen() {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// send sends a message whose id is its text.
func (r *rig) send(text string) {
	r.Helper()
	require.NoError(r, r.run.Send(harness.Message{ID: text, Text: text}))
}

// open starts a turn, and returns the model's first request in it.
func (r *rig) open(text string) *fleettest.Request {
	r.Helper()
	r.send(text)
	require.Equal(r, harness.Taken{ID: text, How: harness.OpenedTurn}, await[harness.Taken](r))
	return r.model.Next(text)
}

// finish ends a turn in good order.
func (r *rig) finish(request *fleettest.Request) {
	r.Helper()
	request.Answer(fleettest.Say("all finished"))
	require.Equal(r, harness.TurnEnded{Text: "all finished"}, await[harness.TurnEnded](r))
}

// do plays a turn of one tool call, and returns what the model was then told.
func (r *rig) do(prompt string, step fleettest.Step) *fleettest.Request {
	r.Helper()
	r.open(prompt).Answer(step)
	request := r.model.Next(prompt)
	r.finish(request)
	return request
}

func (r *rig) edit(path, old, replacement string) {
	content := r.ReadFile(path)
	require.Contains(r, content, old)
	r.WriteFile(path, strings.Replace(content, old, replacement, 1))
}

func (r *rig) inHome(name string) string { return filepath.Join(r.Home, name) }
