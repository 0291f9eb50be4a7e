package yard

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/settings"
	"github.com/fleetfs/fleet/protocol"
)

func headRef(branch string) string { return headsRef + protocol.DerivedID(branch) + "/at" }

// Look fetches the base and the named branches.
func (y *Yard) Look(ctx context.Context, branches []string) (train.View, error) {
	wanted := "+" + y.baseRef() + ":" + tipRef + "\n"
	for _, branch := range branches {
		wanted += "+refs/heads/" + branch + "*:" + headRef(branch) + "*\n" // a pattern may match nothing
	}
	if _, err := y.remote(ctx, wanted, "fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags", "--no-recurse-submodules", "--update-shallow", "--stdin", "origin"); err != nil {
		return train.View{}, fmt.Errorf("cannot fetch %s: %w", y.repo.Base, err)
	}
	listing, err := y.git(ctx, "for-each-ref", "--format=%(refname) %(objectname)", "refs/fleet/")
	if err != nil {
		return train.View{}, err
	}
	refs := map[string]string{}
	for line := range strings.SplitSeq(listing, "\n") {
		name, commit, _ := strings.Cut(line, " ")
		refs[name] = commit
	}
	view := train.View{Base: refs[tipRef], Heads: map[string]string{}}
	for _, branch := range branches {
		view.Heads[branch] = refs[headRef(branch)]
	}
	if view.Settings, err = y.settingsAt(ctx, view.Base); err != nil {
		return view, err
	}
	if view.Settings == nil {
		view.Misplaced = y.misplaced(ctx, view.Base)
	}
	seen := refs[y.seenRef()]
	if seen != "" && seen != view.Base {
		if err := y.compare(ctx, seen, &view); err != nil {
			return view, err
		}
	}
	if seen != view.Base || len(branches) > 0 {
		if err := y.recallRemoved(ctx, view.Base); err != nil {
			return view, err
		}
	}
	if seen != view.Base {
		_, err = y.git(ctx, "update-ref", y.seenRef(), view.Base)
	}
	return view, err
}

// settingsAt returns nil if a commit has no settings file.
func (y *Yard) settingsAt(ctx context.Context, commit string) ([]byte, error) {
	listing, err := y.git(ctx, "ls-tree", "--long", commit, settings.Path)
	fields := strings.Fields(listing) // mode, type, id, size, path
	if err != nil || len(fields) != 5 || fields[1] != "blob" {
		return nil, err
	}
	if size, _ := strconv.Atoi(fields[3]); size > 2*settings.MaxSize {
		return []byte(strings.Repeat("#", settings.MaxSize+1)), nil // enough for Parse to say why not
	}
	// The batch form ends in a newline of its own, so the file's last byte is kept.
	batch, err := y.with(fields[2]+"\n").run(ctx, "cat-file", "--batch")
	_, file, _ := strings.Cut(batch, "\n")
	return []byte(file), err
}

func (y *Yard) misplaced(ctx context.Context, base string) string {
	misspelt := strings.TrimSuffix(settings.Path, "yml") + "yaml"
	if listed, _ := y.git(ctx, "ls-tree", base, misspelt); listed != "" || exists(filepath.Join(y.repo.Path, misspelt)) {
		return misspelt
	} else if exists(filepath.Join(y.repo.Path, settings.Path)) {
		return settings.Path
	}
	return ""
}

// compare tells the view what has happened to the base since it was at seen.
func (y *Yard) compare(ctx context.Context, seen string, view *train.View) error {
	const mostListed = 20
	added, err := y.log(ctx, view.Base, "--not", seen)
	if err != nil {
		return err
	}
	_, err = y.git(ctx, "merge-base", "--is-ancestor", seen, view.Base)
	move := state.BaseMove{Repo: y.repo.Name, From: seen, To: view.Base, Rewound: git.SaidNo(err)}
	if move.Rewound {
		_, err = y.git(ctx, "update-ref", y.formerRefs()+seen, seen)
	}
	view.Landed = landedAmong(added)
	for _, commit := range added {
		if len(commit.changes()) == 0 && len(move.Commits) < mostListed {
			move.Commits = append(move.Commits, train.Brief(fmt.Sprintf("%.12s %s (%s)", commit.id, commit.title(), commit.author.name)))
		}
	}
	if move.Rewound || len(move.Commits) > 0 {
		view.Outside = &move
	}
	return err
}

// recallRemoved learns what was once in the base: from the rewinds that the yard
// saw, and from the reflog of the user's checkout for those that it did not.
func (y *Yard) recallRemoved(ctx context.Context, base string) error {
	commits, err := y.log(ctx, "--glob="+y.formerRefs()+"*", "--not", base)
	if err != nil {
		return err
	}
	y.removed, y.gone = map[string]bool{}, map[string]bool{}
	for _, commit := range commits {
		y.removed[commit.id] = true
	}
	for head := range landedAmong(commits) {
		y.gone[head] = true
	}
	// The checkout may have no such ref, or keep no reflog. With no remote, the
	// base can be ahead of this look, but a head that was fetched with it cannot.
	tips, _ := y.checkout(ctx, "rev-list", "--walk-reflogs", "--max-count=200", y.trackingRef(), "--")
	rest, _ := call{dir: y.repo.Path, stdin: tips + "\n"}.run(ctx, "rev-list", "--max-count=10000", "--stdin", "^"+y.trackingRef(), "--")
	for _, commit := range strings.Fields(tips + " " + rest) {
		y.removed[commit] = true
	}
	return nil
}
