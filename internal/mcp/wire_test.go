package mcp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/protocol"
)

// A wire is a client with no library, which sees just what the server writes.
type wire struct {
	*testing.T
	server *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
}

func dial(t *testing.T, machine nodetest.Machine) wire {
	server := machine.Command("mcp", "--as", "api")
	input, err := server.StdinPipe()
	require.NoError(t, err)
	output, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _, _ = input.Close(), server.Wait() })
	return wire{t, server, input, bufio.NewReader(output)}
}

func (w wire) send(id int, method, params string) {
	_, err := fmt.Fprintf(w.input, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s}}`+"\n", id, method, params)
	require.NoError(w, err)
}

// ask returns the answer's line, and passes over notifications.
func (w wire) ask(method, params string) string {
	w.send(1, method, params)
	for {
		line, err := w.output.ReadString('\n')
		require.NoError(w, err)
		var message struct{ Method string }
		if require.NoError(w, json.Unmarshal([]byte(line), &message)); message.Method == "" {
			return line
		}
	}
}

func TestEachRevisionOfTheProtocolIsSpoken(t *testing.T) {
	t.Parallel()
	machine := nodetest.New(t, "laptop")
	machine.Fleet("init", "shop")
	machine.Fleet("join", "--as", "api")
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		w := dial(t, machine)
		greeting := w.ask("initialize", `"protocolVersion":"`+revision+`","capabilities":{},"clientInfo":{"name":"test","version":"1"}`)
		require.Contains(t, greeting, `"protocolVersion":"`+revision+`"`)
		require.Contains(t, greeting, `"capabilities":{"tools":{"listChanged":true}}`)
		require.Contains(t, w.ask("tools/call", `"name":"who"`), "api")
	}

	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	w := dial(t, machine)
	require.Contains(t, w.ask("server/discover", strings.Replace(meta, "2026", "2099", 1)), `"code":-32022`)
	require.Contains(t, w.ask("tools/call", meta+`,"name":"unknown"`), `"code":-32602`)
	listed := w.ask("tools/list", meta)
	require.Contains(t, listed, `"cacheScope":"private"`)
	require.NotContains(t, listed, `"name":"spawn"`)
	machine.Fleet("join", "--as", "api", "--orchestrator")
	require.Contains(t, w.ask("tools/list", meta), `"name":"spawn"`)

	// On the wire, this is longer than the SDK's own limit.
	tooLong := strings.Repeat(`\u003c`, protocol.MaxBody+1)
	require.Contains(t, w.ask("tools/call", meta+`,"name":"send","arguments":{"to":["api"],"subject":"x","body":"`+tooLong+`"}`), `"isError":true`)

	w.send(2, "tools/call", meta+`,"name":"wait"`)
	machine.AwaitOutput("listening", "who")
	require.NoError(t, w.input.Close())
	require.NoError(t, w.server.Wait(), "the end of its input stops a server, even in a wait")
}
