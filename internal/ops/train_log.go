package ops

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// TrainLogInput names a branch, or none for the checks of the train as a whole.
type TrainLogInput struct {
	Branch string `json:"branch,omitempty"`
	Repo   string `json:"repo,omitempty"`
}

// A CheckLog is the output of one check.
type CheckLog struct {
	Commit   string   `json:"commit"`
	Branches []string `json:"branches"`
	Outcome  string   `json:"outcome"`
	Summary  string   `json:"summary"`
	// Text is the end of the output. File holds all of it, on the train's machine.
	Text string `json:"text"`
	File string `json:"file,omitempty"`
}

// A TrainLog is what the checks and the review said of a change.
type TrainLog struct {
	Checks   []CheckLog      `json:"checks"`
	Findings []state.Finding `json:"findings"`
}

// TrainLog returns the check that ended a branch's change, or those that hold it now.
func (s *Session) TrainLog(in TrainLogInput) (TrainLog, error) {
	l, err := s.Ledger()
	if err != nil {
		return TrainLog{}, err
	}
	repo, names, err := onTrain(l, in.Repo, strings.Fields(in.Branch))
	if err != nil {
		return TrainLog{}, err
	}
	var logs []CheckLog
	rows := queue.List(l, repo, false)
	if len(names) == 0 || queue.Branch(l, repo, names[0]).Latest().Open() {
		status, _ := queue.Status(l, queue.Host(l, repo))
		for _, check := range status.Checks {
			log := CheckLog{Commit: check.Commit, Branches: []string{}, Outcome: check.Outcome, Summary: check.Summary, Text: check.Log}
			for _, row := range rows {
				if slices.Contains(check.Changes, row.ID) {
					log.Branches = append(log.Branches, row.Branch)
				}
			}
			if len(names) == 0 || slices.Contains(log.Branches, names[0]) {
				logs = append(logs, log)
			}
		}
	} else if e := queue.Branch(l, repo, names[0]).Latest().Ending; e.Checked != "" {
		logs = []CheckLog{{Commit: e.Checked, Branches: names, Outcome: "passed", Summary: e.Reason, Text: e.Log}}
		if e.Cause != "" || e.Flaky {
			logs[0].Outcome = "failed"
		}
	} else {
		s.notify("no check decided %s: %s", names[0], cmp.Or(e.Reason, "it was found in the base"))
	}
	dir, _ := home.Dir()
	for i, log := range logs {
		file := filepath.Join(queue.Dir(dir, l.Fleet.Topic(), repo), queue.LogsDir, filepath.Base(log.Commit))
		if _, err := os.Stat(file); err == nil {
			logs[i].File = file
		}
	}
	var findings []state.Finding
	for _, row := range queue.Rows(l, repo, names) {
		findings = row.Findings
	}
	return TrainLog{orEmpty(logs), orEmpty(findings)}, nil
}
