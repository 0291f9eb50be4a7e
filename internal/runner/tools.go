package runner

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// RelayCommand is the command of fleetd that joins its standard streams to a socket.
const RelayCommand = "relay"

// self is found once: an upgrade may later replace the file.
var self = sync.OnceValues(os.Executable)

// offerTools serves the agent's MCP tools on a socket that only this run can
// see. Who the agent is comes from the socket, and never from what it says.
func (r *run) offerTools(ctx context.Context, spec *harness.Spec) (stop func(), err error) {
	a := r.actor
	program, err := self()
	if err != nil {
		return nil, err
	}
	dir, err := socketDir(a.files)
	if err != nil {
		return nil, err
	}
	socket := filepath.Join(dir, "s")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	spec.Servers = []harness.Server{{Name: "fleet", Command: program, Args: []string{RelayCommand, socket}}}
	spec.Confine = spec.Confine.Reading(dir, filepath.Dir(program))
	agent := ops.Supervised{
		Fleet: a.ledger.Fleet.Dir(), Name: a.name, Kind: r.task.Spawn.Kind, Inspects: r.task.Inspects(),
		Role: r.task.Spawn.Role, Conversation: r.task.Spawn.Conversation, Worktree: spec.Dir, Prompts: r.words,
		State: r.state,
	}
	agent.Keeper, agent.Described, agent.Grant = r.keeper, r.describe, r.grant
	if agent.Role.Leads() {
		agent.Name = state.Lead
	}
	ctx, cancel := context.WithCancel(ctx)
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() {
				defer conn.Close()
				_ = a.parts.Serve(ctx, conn, agent) // it ends when the tool hangs up
			})
		}
	})
	return func() {
		cancel()
		_ = listener.Close()
		serving.Wait()
		_ = os.RemoveAll(dir)
	}, nil
}

// socketDir makes an empty directory that other sandboxes cannot see, and whose
// path is short enough for a socket.
func socketDir(files tasks.Files) (string, error) {
	const longest = 96
	dir := files.Path("mcp")
	if len(dir) > longest && runtime.GOOS == "windows" {
		dir = filepath.Join(os.TempDir(), "fleet-"+protocol.DerivedID(dir))
	} else if len(dir) > longest {
		dir = "/tmp/fleet-" + protocol.DerivedID(dir)
	}
	_ = os.RemoveAll(dir) // left by a node that was killed
	return dir, os.Mkdir(dir, 0o700)
}
