package ops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/train/settings"
)

// A Proposal is a settings file for a train, written and not committed.
type Proposal struct {
	Path  string `json:"path"`
	Check string `json:"check"` // "" if none could be guessed
	Base  string `json:"base"`
	Text  string `json:"text"`
}

// TrainInit proposes settings in a registered repository, or in the checkout that
// holds the working directory. With no check given, it guesses one.
func TrainInit(ctx context.Context, repo, check string) (Proposal, error) {
	origin, err := checkoutFor(ctx, repo)
	if err != nil {
		return Proposal{}, err
	}
	if check == "" {
		check = settings.GuessCheck(os.DirFS(origin.Dir))
	}
	proposal := Proposal{filepath.Join(origin.Dir, settings.Path), check, origin.Base, settings.Propose(check)}
	root, err := os.OpenRoot(origin.Dir)
	if err != nil {
		return proposal, err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(settings.Path), 0o755); err != nil {
		return proposal, err
	}
	if err = durable.Create(root, settings.Path, []byte(proposal.Text), 0o644); errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("%s exists, and counts once it is committed and pushed to %s: edit it, or delete it for a new proposal",
			proposal.Path, origin.Base)
	}
	return proposal, err
}

func checkoutFor(ctx context.Context, name string) (git.Origin, error) {
	dir, err := home.Dir()
	if err != nil {
		return git.Origin{}, err
	}
	if name == "" {
		origin, err := git.FindOrigin(ctx, ".", "")
		if !errors.Is(err, git.ErrNoRepository) {
			return origin, err
		}
		all, _ := repos.List(dir)
		if len(all) != 1 {
			return origin, errors.New("run this in a checkout, or give --repo")
		}
		name = all[0].Name
	}
	repo, err := repos.Find(dir, name)
	return repo.Origin(), err
}
