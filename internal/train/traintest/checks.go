package traintest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const actionsApp = 15368

// A suite is the workflow run of one commit. Each attempt is in progress when it
// is first listed, and a rerun shows the attempt before it once more.
type suite struct {
	id          int
	commit      string
	attempt     int
	listed      int
	conclusions map[string]string
	lagging     []object
}

func (g *GitHub) suiteOf(commit string) *suite {
	if i := slices.IndexFunc(g.suites, func(s *suite) bool { return s.commit == commit }); i >= 0 {
		return g.suites[i]
	}
	if branches, _ := g.remote.Try("for-each-ref", "--points-at", commit, "refs/heads"); branches == "" || g.CI == nil {
		return &suite{}
	}
	g.suites = append(g.suites, &suite{id: len(g.suites) + 1, commit: commit, attempt: 1, conclusions: g.CI(commit, 1)})
	return g.suites[len(g.suites)-1]
}

func (g *GitHub) passed(commit string) bool {
	return !slices.ContainsFunc(slices.Concat(g.Required, g.Ruleset), func(name string) bool {
		return !slices.Contains([]string{"success", "skipped", "neutral"}, g.suiteOf(commit).conclusions[name])
	})
}

func (s *suite) runs() (runs []object) {
	for i, name := range slices.Sorted(maps.Keys(s.conclusions)) {
		run := object{"id": s.id*10000 + s.attempt*100 + i, "name": name, "status": "in_progress", "app": object{"id": actionsApp, "slug": "github-actions"}, "check_suite": object{"id": s.id}}
		if s.listed > 1 && s.conclusions[name] != "pending" {
			run["status"], run["conclusion"] = "completed", s.conclusions[name]
		}
		if !strings.HasPrefix(name, "status/") {
			runs = append(runs, run)
		}
	}
	return runs
}

func (g *GitHub) checkRuns(e *exchange) {
	s := g.suiteOf(e.request.PathValue("commit"))
	if e.request.URL.Query().Get("page") == "" {
		if s.listed++; s.listed > 0 {
			s.lagging = nil
		}
	}
	runs := s.lagging
	if runs == nil {
		runs = s.runs()
	}
	e.send(http.StatusOK, object{"total_count": len(runs), "check_runs": e.page(runs)})
}

func (g *GitHub) statuses(e *exchange) {
	s := g.suiteOf(e.request.PathValue("commit"))
	var statuses []object
	for i, name := range slices.Sorted(maps.Keys(s.conclusions)) {
		if strings.HasPrefix(name, "status/") {
			statuses = append(statuses, object{"id": i + 1, "context": name, "state": s.conclusions[name]})
		}
	}
	e.send(http.StatusOK, object{"total_count": len(statuses), "statuses": e.page(statuses)})
}

func (g *GitHub) workflowRuns(e *exchange) {
	id, _ := strconv.Atoi(e.request.URL.Query().Get("check_suite_id"))
	e.send(http.StatusOK, object{"total_count": 1, "workflow_runs": []object{{"id": id, "status": "completed"}}})
}

func (g *GitHub) rerun(e *exchange) {
	id, _ := strconv.Atoi(e.request.PathValue("id"))
	s := g.suites[id-1]
	s.lagging = s.runs()
	s.attempt, s.listed = s.attempt+1, -1
	s.conclusions = g.CI(s.commit, s.attempt)
	e.send(http.StatusCreated, object{})
}

func (g *GitHub) jobLog(e *exchange) {
	e.Header().Set("Location", fmt.Sprintf("%sblob/%s", g.URL, e.request.PathValue("id")))
	e.WriteHeader(http.StatusFound)
}

func (g *GitHub) branch(e *exchange) {
	checks := []object{}
	for _, name := range g.Required {
		checks = append(checks, object{"context": name, "app_id": actionsApp})
	}
	required := object{"enforcement_level": "everyone", "contexts": append([]string{}, g.Required...), "checks": checks}
	e.send(http.StatusOK, object{"name": "main", "protected": len(checks) > 0, "protection": object{"enabled": len(checks) > 0, "required_status_checks": required}})
}

func (g *GitHub) rules(e *exchange) {
	rules := []object{{"type": "deletion"}}
	if g.NoSquashRule {
		rules = append(rules, object{"type": "pull_request", "parameters": object{"allowed_merge_methods": []string{"merge", "rebase"}}})
	}
	for _, name := range g.Ruleset {
		rules = append(rules, object{"type": "required_status_checks", "parameters": object{"required_status_checks": []object{{"context": name}}}})
	}
	e.send(http.StatusOK, e.page(rules))
}
