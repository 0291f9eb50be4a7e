package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/suggest"
)

// An Offer is a branch at a commit that the remote has.
type Offer struct {
	Branch, Head string
	Pushed       bool // just now
}

// CheckBranches refuses what git would not take for a branch's name.
func CheckBranches(names []string) error {
	const longest = 250
	for _, name := range names {
		bad := len(name) > longest || name == "HEAD" || strings.HasPrefix(name, "-") || strings.Contains(name, "..") || strings.Contains(name, "@{") ||
			strings.HasSuffix(name, ".") || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || strings.ContainsRune("~^:?*[\\\x7f", r) })
		for part := range strings.SplitSeq(name, "/") {
			bad = bad || part == "" || strings.HasPrefix(part, ".") || strings.HasSuffix(part, ".lock")
		}
		if bad {
			return fmt.Errorf("%.60q cannot name a branch", name)
		}
	}
	return nil
}

// Offer finds the commit that each branch stands for: the remote's, or the local
// one if that is ahead, which it then pushes if it may. It never forces a push.
func (o Origin) Offer(ctx context.Context, names []string, mayPush bool) (offers []Offer, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*remoteTimeout)
	defer cancel()
	local, err := o.heads(ctx, "for-each-ref", "--format=%(objectname)\t%(refname)", "refs/heads")
	remote := local
	if err == nil && o.Remote != "" {
		remote, err = o.heads(ctx, "ls-remote", "--heads", "--", o.Remote)
	}
	if err != nil {
		return nil, err
	}
	var refspecs []string
	for _, name := range names {
		if local[name] == "" && remote[name] == "" {
			name = strings.TrimPrefix(strings.TrimPrefix(name, "refs/heads/"), o.Remote+"/")
		}
		offer := Offer{Branch: name, Head: cmp.Or(remote[name], local[name])}
		switch {
		case name == o.Base:
			return nil, fmt.Errorf("%s is the base: put the commits on a branch of their own", name)
		case offer.Head == "":
			maps.Copy(local, remote)
			return nil, fmt.Errorf("%s has no branch %.60q: %s", o.Dir, name, suggest.Among(name, slices.Sorted(maps.Keys(local))))
		case local[name] == "" || local[name] == remote[name]:
		case remote[name] == "" || o.isAncestor(ctx, remote[name], local[name]):
			if offer.Head, offer.Pushed = local[name], true; !mayPush {
				return nil, fmt.Errorf("%s has commits that are not pushed, and only a person may publish them", name)
			}
			refspecs = append(refspecs, offer.Head+":refs/heads/"+name)
		case o.Fetch(ctx, name) != nil || !o.isAncestor(ctx, local[name], remote[name]):
			return nil, fmt.Errorf("%s differs from %s/%[1]s: push the one that should land, with `git push --force-with-lease %[2]s %[1]s`, or pull", name, o.Remote)
		}
		offers = append(offers, offer)
	}
	if len(refspecs) > 0 {
		slices.Sort(refspecs)
		if _, err := run(ctx, o.Dir, append([]string{"push", "--quiet", "--no-follow-tags", "--", o.Remote}, slices.Compact(refspecs)...)...); err != nil {
			return nil, err
		}
	}
	return offers, nil
}

func (o Origin) isAncestor(ctx context.Context, older, newer string) bool {
	_, err := o.run(ctx, "merge-base", "--is-ancestor", older, newer)
	return err == nil
}

// heads reads lines of a commit and a branch's ref.
func (o Origin) heads(ctx context.Context, args ...string) (map[string]string, error) {
	listing, err := o.run(ctx, args...)
	if err != nil {
		return nil, err
	}
	heads := map[string]string{}
	for _, line := range lines(listing) {
		commit, name, _ := strings.Cut(line, "\trefs/heads/")
		heads[name] = commit
	}
	return heads, nil
}
