package fleetfs

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

// SkewAllowance is how far apart two machines' clocks may be unremarked.
const SkewAllowance = 2 * time.Minute

// Check reads the whole fleet, as the named machine, and returns what is wrong.
func (f *Fleet) Check(machine string) ([]Problem, error) {
	var problems []Problem
	checked := f.reportingTo(func(p Problem) { problems = append(problems, p) })
	cards, err := checked.Cards()
	if err != nil {
		return nil, err
	}
	checked.checkLayout()
	checked.checkStrayFiles()
	checked.checkCards(cards, machine)
	checked.checkMail(cards, machine)
	slices.SortStableFunc(problems, func(a, b Problem) int { return strings.Compare(a.Path, b.Path) })
	return problems, nil
}

func (f *Fleet) checkLayout() {
	if missing, err := f.missingIgnores(); err != nil {
		f.report(f.ignoreProblem("cannot be read: " + err.Error()))
	} else if missing != "" {
		f.report(f.ignoreProblem("an ignore rule is missing, so half-written or machine-local files would sync"))
	}
	if version := f.formatVersion(); version > protocol.Version {
		f.report(Problem{
			Path:  formatDir,
			Cause: fmt.Sprintf("another machine uses format %d, and this program knows %d", version, protocol.Version),
			Fix:   "upgrade fleet here",
		})
	} else if f.protocolOutdated() {
		f.report(Problem{
			Path: protocolFile, Cause: "it is missing or older than this program's", Fix: "run `fleet init` on the fleet",
			Repair: func() error { return f.withRoster(writer.layOut) },
		})
	}
}

func (f *Fleet) checkStrayFiles() {
	_ = fs.WalkDir(f.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			f.reportUnreadable(name, err, "check its permissions")
			return nil
		}
		_, isConflict := protocol.ConflictOriginal(entry.Name())
		switch {
		case entry.IsDir() && name != "." && entry.Name()[0] == '.':
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0:
			f.report(Problem{
				Path: name, Cause: "it is a symbolic link, and a fleet holds only regular files",
				Fix: "replace it with the file, or remove it",
			})
		case strings.HasPrefix(entry.Name(), durable.TempPrefix):
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute {
				f.report(Problem{
					Path: name, Cause: "a program died while writing it", Fix: "set it aside",
					Repair: func() error { return f.setAside(name) },
				})
			}
		case isConflict && !strings.HasPrefix(name, inboxDir+"/"): // checkMail judges those
			f.report(f.conflictProblem(name))
		case entry.IsDir() || strings.ContainsAny(entry.Name()[:1], ".~"):
		case path.Dir(name) == agentsDir && path.Ext(name) != ".yml":
			f.report(Problem{Path: name, Cause: "no one reads it", Fix: "a card's name ends in .yml"})
		case path.Dir(path.Dir(name)) == inboxDir && path.Ext(name) != ".md":
			f.report(Problem{Path: name, Cause: "no one reads it", Fix: "a message's name ends in .md"})
		}
		return nil
	})
}

// conflictProblem offers a repair only where no one's words can be lost from
// sight: a context file that differs needs a reader to merge it.
func (f *Fleet) conflictProblem(name string) Problem {
	problem := Problem{Path: name, Cause: "it is a Syncthing conflict copy, from two machines writing one file"}
	original, _ := protocol.ConflictOriginal(name)
	if !strings.HasPrefix(name, inboxDir+"/") {
		kept, err := f.ReadFile(original, maxPackFile)
		copied, _ := f.ReadFile(name, maxPackFile)
		if err != nil || strings.HasPrefix(name, protocol.ContextDir+"/") && !bytes.Equal(kept, copied) {
			problem.Fix = "merge it into " + original + ", then remove it"
			return problem
		}
	}
	problem.Fix, problem.Repair = "it is ignored, and can be set aside", func() error { return f.setAside(name) }
	return problem
}

// setAside moves a file out of the fleet's sight without destroying it.
func (f *Fleet) setAside(name string) error {
	aside := LocalDir + "/set-aside/" + time.Now().UTC().Format("2006-01-02T15-04-05Z") + "/" + name
	return f.inDir(path.Dir(aside), func() error { return durable.Rename(f.root, name, aside) })
}

func (f *Fleet) checkCards(cards []protocol.Card, machine string) {
	holder := f.Orchestrator(cards)
	for _, card := range cards {
		problem := Problem{Path: cardPath(card.Name)}
		switch ahead := time.Until(card.LastSeen.Time()); {
		case card.Orchestrator && card.Name != holder:
			problem.Cause = fmt.Sprintf("two orchestrators: %s claims the role, but %s holds it", card.Name, holder)
			problem.Fix = "any command run as " + card.Name + " gives it up"
			if card.Machine == machine { // only its own machine may write a card
				problem.Repair = (&Agent{fleet: f, name: card.Name}).CheckIn
			}
		case ahead > SkewAllowance:
			problem.Cause = fmt.Sprintf("clock skew: %s was last seen %s in the future", card.Name, ahead.Round(time.Second))
			problem.Fix = "set the clocks of " + card.Machine + " and this machine from the network"
		case card.LastSeen.Time().IsZero() || card.Joined != "" && card.Joined.Time().IsZero():
			problem.Cause = "its `joined` or `last_seen` is not a time"
			problem.Fix = "its owner writes them as 2027-01-02T06:40:42Z"
		case card.Status.Check() != nil:
			problem.Cause, problem.Fix = card.Status.Check().Error(), "its owner mends it with `fleet status`"
		default:
			continue
		}
		f.report(problem)
	}
}
