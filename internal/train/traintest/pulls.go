package traintest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

// A Pull is a pull request to main.
type Pull struct {
	Branch, Title    string
	Labels, Comments []string
	Fork             bool
	Closed, Merged   bool
}

func (g *GitHub) head(branch string) string {
	commit, _ := g.remote.Try("rev-parse", "--verify", "--quiet", "refs/heads/"+branch)
	return commit
}

func (g *GitHub) wire(p *Pull) object {
	number, state, repo, labels := slices.Index(g.Pulls, p)+1, "open", 1, []object{}
	if p.Closed {
		state = "closed"
	}
	if p.Fork {
		repo = 2
	}
	for _, label := range p.Labels {
		labels = append(labels, object{"name": label})
	}
	return object{
		"number": number, "state": state, "labels": labels, "html_url": fmt.Sprint("https://github.com/acme/shop/pull/", number),
		"head": object{"ref": p.Branch, "sha": g.head(p.Branch), "repo": object{"id": repo}},
		"base": object{"ref": "main", "repo": object{"id": 1}},
	}
}

func (g *GitHub) withPull(handle func(*exchange, *Pull)) func(*exchange) {
	return func(e *exchange) {
		if number, _ := strconv.Atoi(e.request.PathValue("number")); number < 1 || number > len(g.Pulls) {
			e.refuse(http.StatusNotFound, "Not Found")
		} else {
			handle(e, g.Pulls[number-1])
		}
	}
}

func (g *GitHub) repository(e *exchange) {
	e.send(http.StatusOK, object{"id": 1, "allow_squash_merge": !g.NoSquash, "allow_merge_commit": true})
}

func (g *GitHub) listPulls(e *exchange) {
	var open []object
	for _, p := range g.Pulls {
		if !p.Closed {
			open = append(open, g.wire(p))
		}
	}
	e.send(http.StatusOK, e.page(open))
}

func (g *GitHub) openPull(e *exchange) {
	var asked struct{ Title, Head string }
	e.read(&asked)
	invalid := func(detail object) {
		e.send(http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{detail}})
	}
	switch {
	case g.head(asked.Head) == "":
		invalid(object{"resource": "PullRequest", "field": "head", "code": "invalid"})
	case slices.ContainsFunc(g.Pulls, func(p *Pull) bool { return p.Branch == asked.Head && !p.Closed && !p.Fork }):
		invalid(object{"resource": "PullRequest", "code": "custom", "message": "A pull request already exists for acme:" + asked.Head + "."})
	default:
		g.Pulls = append(g.Pulls, &Pull{Branch: asked.Head, Title: asked.Title})
		e.send(http.StatusCreated, g.wire(g.Pulls[len(g.Pulls)-1]))
	}
}

func (g *GitHub) editPull(e *exchange, p *Pull) {
	var asked struct{ State string }
	e.read(&asked)
	p.Closed = asked.State == "closed"
	e.send(http.StatusOK, g.wire(p))
}

func (g *GitHub) comment(e *exchange, p *Pull) {
	var asked struct{ Body string }
	e.read(&asked)
	p.Comments = append(p.Comments, asked.Body)
	e.send(http.StatusCreated, object{"id": len(p.Comments)})
}

func (g *GitHub) merge(e *exchange, p *Pull) {
	var asked struct {
		Title   string `json:"commit_title"`
		Message string `json:"commit_message"`
		Method  string `json:"merge_method"`
		SHA     string `json:"sha"`
	}
	if e.read(&asked); g.BeforeMerge != nil {
		g.BeforeMerge()
	}
	base, head := g.head("main"), g.head(p.Branch)
	_, behind := g.remote.Try("merge-base", "--is-ancestor", base, head)
	tree, conflict := g.remote.Try("merge-tree", "--write-tree", base, head)
	switch {
	case asked.SHA != "" && asked.SHA != head:
		e.refuse(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	case p.Closed || conflict != nil:
		e.refuse(http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	case asked.Method == "squash" && (g.NoSquash || g.NoSquashRule):
		e.refuse(http.StatusMethodNotAllowed, "Squash merges are not allowed on this repository.")
	case behind != nil && !g.Lax || !g.passed(head):
		e.refuse(http.StatusMethodNotAllowed, "Required status checks are expected.")
	default:
		args := []string{"commit-tree", tree, "-m", asked.Title, "-m", asked.Message, "-p", base}
		if asked.Method != "squash" {
			args = append(args, "-p", head)
		}
		commit, _ := g.remote.Try(args...)
		if _, err := g.remote.Try("update-ref", "refs/heads/main", commit, base); err != nil {
			e.refuse(http.StatusMethodNotAllowed, "Base branch was modified. Review and try the merge again.")
			return
		}
		p.Closed, p.Merged = true, true
		e.send(http.StatusOK, object{"sha": commit, "merged": true, "message": "Pull Request successfully merged"})
	}
}
