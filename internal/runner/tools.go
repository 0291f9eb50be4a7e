package runner

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/ledger"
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
	if spec.Confine != nil {
		spec.Confine.Read = append(spec.Confine.Read, dir, filepath.Dir(program))
	}
	agent := ops.Supervised{Fleet: a.ledger.Fleet.Dir(), Name: a.name, Kind: r.task.Spawn.Kind, Inspects: r.task.Inspects(), Role: r.task.Spawn.Role, Conversation: r.task.Spawn.Conversation, Worktree: spec.Dir, Prompts: r.words, State: r.state}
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

// state checks what the agent says through `report` or `ask_lead`, and signs it.
func (r *run) state(ctx context.Context, said state.Statement) error {
	a := r.actor
	if said.Result == state.Ready {
		if err := r.site.checkReady(ctx); err != nil {
			return err
		}
	}
	return a.ledger.Exclusively(func() error {
		task := r.now()
		isVerdict := func(result state.Result) bool { return result == state.Approve || result == state.Block }
		switch {
		case task.Attempt != r.task.Attempt || task.State.Closed():
			return errors.New("this run has ended")
		case said.Result == state.Asks && len(task.Needs) >= mostQuestions:
			return fmt.Errorf("%d of your questions are open: end your turn, and wait for the answers", len(task.Needs))
		case isVerdict(said.Result) && (isVerdict(task.Result) || isVerdict(r.pending(task))):
			return errors.New("you have given your verdict, and only one counts")
		}
		said.Task, said.Attempt, said.Order = task.ID, task.Attempt, len(task.Statements)+1
		_, err := a.ledger.Write(ledger.Draft{Subject: a.subject, By: a.name, Payload: said})
		return err
	})
}

const mostQuestions = 5

// now returns the task as its records stand, which may be ahead of its actor.
func (r *run) now() *state.Task {
	named := state.Tasks(r.actor.ledger.About(r.actor.subject))
	return named[slices.IndexFunc(named, func(t *state.Task) bool { return t.ID == r.task.ID })]
}

// pending returns what this run last reported in the turn that is in progress.
func (r *run) pending(task *state.Task) (result state.Result) {
	for _, said := range task.Statements {
		if !said.Settled && said.Attempt == r.task.Attempt && said.Result != state.Asks {
			result = said.Result
		}
	}
	return result
}

func (r *run) saidReady() bool { return r.pending(r.now()) == state.Ready }

// checkReady gives a writer the chance to mend a branch that is not what it thinks.
func (s *site) checkReady(ctx context.Context) error {
	switch w := s.collect(ctx, false); {
	case !w.collected:
		return errors.New(w.trouble)
	case w.head == "":
		return fmt.Errorf("%s has no commit, so it is not ready: commit your work on it, or report failed and say what stops you", s.tree.Branch)
	case len(w.uncommitted) > 0 && !s.warned.Swap(true):
		return fmt.Errorf("these are not committed, and would not land: %.2000s; commit what belongs to the change, then report again", strings.Join(w.uncommitted, ", "))
	}
	return nil
}
