package claims

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A Place turns what is typed in some directory into targets that mean the same
// in every checkout, on every machine.
type Place struct {
	dir  string
	repo func(top string) string
}

// At returns the place for a working directory.
func At(ctx context.Context, dir string) Place {
	known := map[string]string{} // asking git costs more than the rest of a claim
	return Place{dir: dir, repo: func(top string) string {
		if _, asked := known[top]; !asked {
			known[top] = git.RemoteName(ctx, top)
		}
		return known[top]
	}}
}

// Claim returns a claim with the target and the repository that typed means.
// A word that names no file here, or anything with a colon, is a piece of work.
func (p Place) Claim(typed string) (state.Claim, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return state.Claim{}, errors.New("a claim needs a path, a glob or the name of a piece of work")
	}
	if len(typed) > state.MaxTarget {
		return state.Claim{}, fmt.Errorf("a claim's target is limited to %d bytes", state.MaxTarget)
	}
	path := p.abs(typed)
	info, err := os.Stat(path)
	if err != nil && !filepath.IsAbs(typed) && (strings.Contains(typed, ":") || !strings.ContainsAny(filepath.ToSlash(typed), "/.*?{")) {
		return state.Claim{Target: protocol.CleanGlob(typed)}, nil
	}
	if err == nil && info.IsDir() || strings.HasSuffix(filepath.ToSlash(typed), "/") {
		path = filepath.Join(path, "**")
	}
	top, target := p.split(path)
	if target == "" {
		return state.Claim{}, fmt.Errorf("%s is in no checkout, and outside the working directory", typed)
	}
	return state.Claim{Target: target, Repo: p.repo(top)}, nil
}

func (p Place) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.dir, path)
}

// split returns the checkout that holds a path, else the working directory, and
// the path from there. That is "" if the path is in neither.
func (p Place) split(path string) (top, relative string) {
	top, inCheckout := git.Top(filepath.Dir(path))
	if !inCheckout {
		top = p.dir
	}
	relative, err := filepath.Rel(top, path)
	if err != nil || !filepath.IsLocal(relative) {
		return top, ""
	}
	return top, filepath.ToSlash(relative)
}

// Holding returns the claims that agents other than asker hold on a file.
func (p Place) Holding(fleet *fleetfs.Fleet, asker, path string) []state.Claim {
	top, target := p.split(p.abs(path))
	return slices.DeleteFunc(Open(fleet), func(claim state.Claim) bool {
		if target == "" || claim.State != state.ClaimHeld || claim.Holder == asker || !claim.Overlaps(state.Claim{Target: target}) {
			return true
		}
		return claim.Repo != "" && !claim.Overlaps(state.Claim{Target: target, Repo: p.repo(top)})
	})
}
