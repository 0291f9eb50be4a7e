package runner

import (
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
)

// An event is something that happened to one attempt: a harness.Event, or one
// of the types below.
type event struct {
	attempt string
	what    any
}

type (
	// restarted is the first event after a node starts.
	restarted struct{}
	// prepared says that the worktree is in place.
	prepared struct{ worktree, branch, base, head, lost string }
	started  struct{ session string }
	// turnEnded and exited come with what the worktree then held.
	turnEnded struct {
		harness.TurnEnded
		work
	}
	exited struct {
		harness.Exited
		work
	}
	// recalled says whether the tool gave a steer back.
	recalled struct {
		request string
		ok      bool
	}
	// pushed says that a later try has put a head on the remote.
	pushed struct{ head string }
	// cleaned answers a clean-up. kept says why it removed nothing.
	cleaned struct{ request, kept string }
)

// work is what a writer has to show.
type work struct {
	collected   bool
	head        string // "" while the branch has no commit of its own
	uncommitted []string
	pushed      bool
	pushDue     bool // the push failed
	keep        string
	trouble     string // what went wrong in collecting it
}

// An effect is one of the types below. Those that end in an event say so.
type effect any

type (
	// launch ends in started and then exited, or in exited alone.
	launch struct{}
	// halt ends in exited.
	halt struct{}
	send struct {
		id    string
		parts []part
		now   bool
	}
	// recall ends in recalled.
	recall struct{ request, message string }
	answer struct {
		need string
		harness.Answer
	}
	// mailTaken notes that the agent has been shown the mail that was sent.
	mailTaken   struct{}
	refreshBase struct{}
	// pushAgain ends in pushed, if it works.
	pushAgain struct{}
	// cleanUp ends in cleaned.
	cleanUp struct{ request state.Asked }
)

// A part is one prompt of a message. Its sender adds the values that describe
// the machine, the mail and the transcript.
type part struct {
	prompt string
	values prompts.Values
}
