package yard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/train"
)

const nobody = "fleet@localhost"

type person struct{ name, email string }

func (p person) String() string { return p.name + " <" + p.email + ">" }

type commit struct {
	id      string
	merge   bool
	author  person
	message string
}

func (c commit) title() string {
	title, _, _ := strings.Cut(c.message, "\n")
	return title
}

// changes returns the heads that the commit's trailers name.
func (c commit) changes() (heads []string) {
	for line := range strings.Lines(c.message) {
		if head, ok := strings.CutPrefix(line, train.Trailer); ok {
			heads = append(heads, strings.TrimSpace(head))
		}
	}
	return heads
}

// landedAmong returns the commits that a train made, by head.
func landedAmong(commits []commit) map[string]string {
	landed := map[string]string{}
	for _, commit := range commits {
		for _, head := range commit.changes() {
			landed[head] = commit.id
		}
	}
	return landed
}

// log lists commits, newest first.
func (y *Yard) log(ctx context.Context, revisions ...string) (commits []commit, err error) {
	output, err := y.git(ctx, slices.Concat([]string{"log", "-z", "--topo-order", "--format=%H%n%P%n%an%n%ae%n%B"}, revisions, []string{"--"})...)
	for entry := range strings.SplitSeq(output, "\x00") {
		if fields := strings.SplitN(entry, "\n", 5); len(fields) == 5 {
			commits = append(commits, commit{fields[0], strings.Contains(fields[1], " "), person{fields[2], fields[3]}, strings.TrimSpace(fields[4])})
		}
	}
	return commits, err
}

// describe makes one message and one author of a branch's commits.
func describe(patch *train.Patch, commits []commit) {
	const longestTitle, longestBody = 240, 32 << 10
	commits = slices.Clone(commits)
	if slices.ContainsFunc(commits, func(c commit) bool { return !c.merge }) {
		commits = slices.DeleteFunc(commits, func(c commit) bool { return c.merge })
	}
	slices.Reverse(commits)
	first := commits[0]
	patch.Author = first.author.String()
	paragraphs, credits := []string{strings.TrimPrefix(first.message, first.title())}, ""
	for _, commit := range commits[1:] {
		paragraphs = append(paragraphs, "* "+commit.message)
		if credit := fmt.Sprintf("Co-authored-by: %s\n", commit.author); commit.author.email != first.author.email && !strings.Contains(credits, credit) {
			credits += credit
		}
	}
	// An author's line must never pass for the word of a train.
	tame := func(text string, size int) string {
		text = strings.ToValidUTF8(text[:min(len(text), size)], "") // first, as it can join the halves of one
		return strings.TrimSpace(strings.ReplaceAll(text, train.Trailer, "Fleet change "))
	}
	patch.Title = tame(first.title(), longestTitle)
	if patch.Title == "" {
		patch.Title = "Land " + patch.Head
	}
	patch.Body = tame(tame(strings.Join(paragraphs, "\n\n"), longestBody)+"\n\n"+credits, 2*longestBody)
}

// commitTree makes a commit that is to land.
func (y *Yard) commitTree(ctx context.Context, tree, author, message string, parents ...string) (string, error) {
	name, email, _ := strings.Cut(strings.TrimSuffix(author, ">"), " <")
	if strings.Trim(name, ` .,:;<>"\'`) == "" { // git refuses such a name
		name = "unknown"
	}
	return y.newCommit(ctx, y.with(message+"\n", "GIT_AUTHOR_NAME="+name, "GIT_AUTHOR_EMAIL="+email), tree, parents)
}

// plainCommit makes a commit that says nothing, and is the same on any machine.
func (y *Yard) plainCommit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	var env []string
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=fleet", role+"_EMAIL="+nobody, role+"_DATE=@4000000000 +0000")
	}
	return y.newCommit(ctx, y.with(message+"\n", env...), tree, parents)
}

func (y *Yard) newCommit(ctx context.Context, c call, tree string, parents []string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	id, err := c.run(ctx, args...)
	if err == nil {
		y.trees[id] = tree
	}
	return id, err
}

func (y *Yard) tree(ctx context.Context, commit string) (string, error) {
	if tree, known := y.trees[commit]; known {
		return tree, nil
	}
	tree, err := y.git(ctx, "rev-parse", "--verify", "--quiet", commit+"^{tree}")
	if err == nil {
		y.trees[commit] = tree
	}
	return tree, err
}

// SameTree reports whether two commits hold the same files.
func (y *Yard) SameTree(ctx context.Context, a, b string) (bool, error) {
	first, err := y.tree(ctx, a)
	if err != nil {
		return false, err
	}
	second, err := y.tree(ctx, b)
	return first == second, err
}
