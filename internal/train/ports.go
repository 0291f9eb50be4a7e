package train

import (
	"context"
	"errors"
	"time"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/plan"
	"github.com/fleetfs/fleet/internal/train/settings"
)

// A Repo is a repository and its remote.
type Repo interface {
	// Look fetches the base and the named branches.
	Look(ctx context.Context, branches []string) (View, error)
	// Squash makes one commit, on the base commit onto, of all that head adds.
	Squash(ctx context.Context, head, onto string) (Patch, error)
	// Couple replays a patch on a commit. It returns "" if the patch conflicts
	// there, or changes nothing. With merge, the head is a parent too, so that the
	// result fast-forwards the change's own branch.
	Couple(ctx context.Context, patch Patch, parent string, merge bool) (string, error)
	// Difference returns what a patch holds that an inspected one did not. With
	// no earlier inspection, that is all of it.
	Difference(ctx context.Context, earlier *state.Inspection, patch Patch) (Difference, error)
	// Push fast-forwards the base to a commit, only if it is still at from.
	Push(ctx context.Context, from, to string) error
	SameTree(ctx context.Context, a, b string) (bool, error)
}

// A View is the remote at one moment.
type View struct {
	Base     string
	Heads    map[string]string // by branch
	Settings []byte            // nil if the base has no such file
	// Misplaced names, if there are no settings, a file that seems meant as them.
	Misplaced string
	// Landed holds the commits that a train added since the last look, by head.
	Landed map[string]string
	// Outside, if set, is how others moved the base since the last look.
	Outside *state.BaseMove
}

// A Patch is a change as it is reviewed and tested. At most one of Commit,
// Landed and Flaw is set.
type Patch struct {
	Head, Onto string
	Commit     string
	Landed     string // the commit in the base that holds it already
	Flaw       *Flaw
	// Title and Body are the message that it lands with, less the Trailer.
	Title, Body   string
	Author        string
	EditsSettings bool
	// Commits are those of the branch that it squashes.
	Commits []string
}

// Trailer starts the line of a commit message that names a change, by the head
// of its branch. It is how any train knows what has landed.
const Trailer = "Fleet-Change: "

// Message returns the body of the patch's commit message.
func (p Patch) Message() string {
	if p.Body == "" {
		return Trailer + p.Head
	}
	return p.Body + "\n\n" + Trailer + p.Head
}

// A Flaw is why a branch cannot be made into a patch.
type Flaw struct {
	Cause  state.Cause
	Reason string
}

// A Difference is what a reviewer is shown.
type Difference struct {
	Same  bool // as the earlier patch, but for a clean rebase
	Whole bool
	// Commit has the patch's tree, the difference as its own diff, and nothing
	// that the author said of it.
	Commit string
	Text   string
	// Conflicts are the files in which the earlier patch no longer applied.
	Conflicts []string
}

// A Refusal is the remote's own no, as against a failure to reach it.
type Refusal struct {
	Reason string
	// Protected means that the base takes changes only through pull requests.
	Protected bool
}

func (r *Refusal) Error() string { return r.Reason }

// ErrMoved means that the base is no longer where a push expected it.
var ErrMoved = errors.New("the base has moved")

// A Delay is an error that ends by itself, such as a rate limit.
type Delay struct {
	Reason string
	Until  time.Time
}

func (d *Delay) Error() string { return d.Reason }

// A Checker tests commits.
type Checker interface {
	// Start returns at once. It reports from any goroutine, and last of all an
	// outcome or an error, unless it is cancelled first.
	Start(trial Trial, report func(Result)) (cancel func())
}

// A Trial is one check of one commit.
type Trial struct {
	Commit   string
	Settings settings.Settings
	Again    bool // the commit has just failed
	// Merging means that changes land through pull requests. Branch, if set, is
	// that of the request, and goes from Head to Commit.
	Merging      bool
	Branch, Head string
}

// A Result is how a trial stands.
type Result struct {
	Outcome plan.Outcome
	Summary string
	Log     string // the end of the output
	// Err means that the check could not be run, which is no fault of the commit.
	Err error
}

// Records is one repository's part of the ledger.
type Records interface {
	Host() state.TrainHost
	Branches() []*state.Branch
	Branch(name string) *state.Branch
	// Write adds a record about a branch. It is on disk when Write returns.
	Write(branch string, payload state.Payload) error
	NoteMove(move state.BaseMove) error
	Post(status state.TrainStatus) error
}

// Reviewers starts reviewers and hears from them.
type Reviewers interface {
	// Start does nothing if the inspection has its reviewer already.
	Start(ctx context.Context, change *state.Change, inspection state.Inspected, difference Difference) error
	Progress(inspection state.Inspected) Progress
}

// Progress is how far a reviewer is.
type Progress struct {
	Started bool
	// Waits is why it is not at work. That time does not count against it.
	Waits   string
	Verdict *state.Verdict
}

// A Forge is the host of the remote, with its pull requests.
type Forge interface {
	// Required counts the checks that the host must pass on a commit.
	Required(ctx context.Context, rules settings.GitHub) (int, error)
	// Pulls returns the open requests to the base, by branch.
	Pulls(ctx context.Context) (map[string]Pull, error)
	Pull(ctx context.Context, number int) (pull Pull, open bool, err error)
	Open(ctx context.Context, branch, title, body string) (Pull, error)
	Close(ctx context.Context, pull Pull, comment string) error
	// Merge squashes a request whose head is still the given commit.
	Merge(ctx context.Context, pull Pull, head, title, body string) (commit string, err error)
}

// A Pull is an open pull request.
type Pull struct {
	Number    int
	URL, Head string
	Held      bool
}
