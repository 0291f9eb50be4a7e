// Package syncer runs Syncthing inside the node. It is the only importer of
// Syncthing, and knows nothing of fleets or pairing: it is handed a Plan.
package syncer

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/syncthing/syncthing/lib/logger"

	"github.com/fleetfs/fleet/internal/syncer/workaround"
)

// A Host is the program around the engine.
type Host interface {
	// Knock hears of a device that is not in the plan, and what it called
	// itself. The device is let in only if Knock applies a plan that has it.
	Knock(device, greeting string)
	// Answer replies to a peer's Ask.
	Answer(device string, question []byte) []byte
	// Changed says that a folder, or a peer's copy of it, has changed; or, with
	// no folder, that a connection or the engine has. It must not block.
	Changed(folder string)
}

// Options say where an engine keeps its state.
type Options struct {
	Identity Identity
	Index    string // a directory, which may be deleted while the engine is stopped
	Lock     string // a file that is locked for as long as this engine's process lives
	Host     Host
	Log      *slog.Logger
}

// ErrStopped is returned while the engine is not running.
var ErrStopped = errors.New("the sync engine is not running")

// An Engine keeps folders in sync with peers. Serve may be called again after
// it fails, and goes on with the last plan.
type Engine struct {
	options Options
	running atomic.Pointer[session]
	failure atomic.Pointer[error]

	planning sync.Mutex
	plan     Plan
}

// New returns an engine with the zero Plan.
func New(options Options) *Engine { return &Engine{options: options} }

// LogTo sends Syncthing's own messages to log. Call it once in a process.
func LogTo(log *slog.Logger) error {
	return workaround.LogTo(func(level logger.LogLevel, message string) {
		if level >= logger.LevelWarn {
			log.Warn(message)
		} else if !isRoutine(message) {
			log.Info(message)
		}
	})
}

// isRoutine picks out the messages that read like trouble, and are none. Those about
// one file can come by the thousand, and their count has a line of its own.
func isRoutine(message string) bool {
	return slices.ContainsFunc([]string{
		"isn't making sync progress",                   // three rounds in a row have each fetched something
		"no connected device has the required version", // its holder is away
		"delete file: file modified but not rescanned", // it was deleted here too, a moment ago
		"pull: connection closed",                      // the loss of the link has its line
		"at database commit: lstat",                    // it was handled as soon as it came
		"pull: no such file",                           // it was handled before we could fetch it
	}, func(routine string) bool { return strings.Contains(message, routine) })
}

// Serve runs the engine until ctx ends or the engine fails.
func (e *Engine) Serve(ctx context.Context) error {
	err := e.serve(ctx)
	e.failure.Store(&err)
	e.options.Host.Changed("")
	return err
}

func (e *Engine) serve(ctx context.Context) error {
	s, err := startSession(ctx, e.options)
	if err != nil {
		return err
	}
	e.planning.Lock()
	s.apply(e.plan)
	e.running.Store(s)
	e.failure.Store(nil)
	e.planning.Unlock()
	e.options.Host.Changed("")

	<-s.ctx.Done()
	e.planning.Lock()
	e.running.Store(nil)
	e.planning.Unlock()
	return s.stop()
}

// Apply makes the engine follow a plan. It also checks that each folder is
// still the one that was indexed, so call it now and then with the same plan.
func (e *Engine) Apply(plan Plan) {
	e.planning.Lock()
	defer e.planning.Unlock()
	e.plan = plan
	if s := e.running.Load(); s != nil {
		s.apply(plan)
	}
}

// Err returns why the engine is not running, if it is not.
func (e *Engine) Err() error {
	if e.running.Load() != nil {
		return nil
	}
	if failure := e.failure.Load(); failure != nil {
		return *failure
	}
	return ErrStopped
}

func (*Engine) String() string { return "sync engine" }
