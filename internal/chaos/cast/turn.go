package cast

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/gofrs/flock"

	"github.com/fleetfs/fleet/internal/chaos/diary"
)

// A Job is what a task is to do in each of its turns.
type Job struct {
	Work   time.Duration
	Writes bool
	// Breaks makes it commit what fails the check, until the train sends that back.
	Breaks bool
}

// Assign tells a task's agent its job. That is kept beside the diary, as a
// model's knowledge outlives its process.
func Assign(name string, job Job) error {
	return os.WriteFile(diary.Inherited().Path(name), fmt.Appendln(nil, int64(job.Work), job.Writes, job.Breaks), 0o600)
}

// The words that agents look for in a message.
var (
	steerOrWarning = regexp.MustCompile(`may have reached you before|An earlier steer from|steer-t\d+-\d+`)
	commandWanted  = regexp.MustCompile(`have a command run on (\w+)`)
)

// Broken is the file that fails the check.
const Broken = "broken"

// A turn is an agent's answer to one message.
type turn struct {
	*tool
	name, message string
	session       acp.SessionId
}

func (t turn) play(ctx context.Context) error {
	arrive()
	switch {
	case strings.HasPrefix(t.name, "review-"):
		return t.call(ctx, "report", map[string]string{"result": "approve", "summary": "It will do."})
	case strings.HasPrefix(t.name, "lead"):
		return t.lead(ctx)
	}
	return t.work(ctx)
}

// arrive takes a lock that only the end of the process gives up, and starts a
// process in a session of its own, as a development server would be.
var arrive = sync.OnceFunc(func() {
	name := os.Getenv("FLEET_AS")
	alone = flock.New(diary.Inherited().Path(name + ".lock"))
	if locked, err := alone.TryLock(); err == nil && !locked {
		diary.Inherited().Write(diary.Note{Event: diary.Twin, Who: name})
	}
	_ = exec.Command("setsid", "--fork", "sleep", "86400").Run()
})

var alone *flock.Flock

func (t turn) lead(ctx context.Context) (err error) {
	for _, wanted := range commandWanted.FindAllStringSubmatch(t.message, -1) {
		command := "chaos gated " + rand.Text()
		err = errors.Join(err, t.call(ctx, "gated_run", map[string]string{"command": command, "on": wanted[1], "dir": "/", "class": "irreversible", "reason": "It was asked for."}))
	}
	t.say("(quiet)")
	return err
}

func (t turn) work(ctx context.Context) error {
	var notes []diary.Note
	warning := ""
	for _, found := range steerOrWarning.FindAllString(t.message, -1) {
		if !strings.HasPrefix(found, "steer-") {
			warning = diary.Warned
			continue
		}
		notes, warning = append(notes, diary.Note{Event: diary.Heard, Who: t.name, What: found, Text: warning}), ""
	}
	diary.Inherited().Write(notes...)

	var job Job
	known, _ := os.ReadFile(diary.Inherited().Path(t.name))
	if _, err := fmt.Sscan(string(known), &job.Work, &job.Writes, &job.Breaks); err != nil {
		return err
	}
	t.update(acp.StartToolCall("work", "work", acp.WithStartStatus(acp.ToolCallStatusInProgress)))
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(job.Work):
	}
	t.update(acp.UpdateToolCall("work", acp.WithUpdateStatus(acp.ToolCallStatusCompleted)))
	if t.say("Understood."); !job.Writes {
		return nil
	}
	if strings.Contains(t.message, "Your branch did not land") {
		job.Breaks = false
	}
	if err := errors.Join(Assign(t.name, job), t.commit(job.Breaks)); err != nil {
		return err
	}
	return t.call(ctx, "report", map[string]string{"result": "ready", "summary": "It is written."})
}

// commit adds a line that no other commit has to the task's own file.
func (t turn) commit(breaks bool) error {
	script := `rm -f .git/index.lock; echo "$1" >> "$0.txt"; rm -f "$0.` + Broken + `"; `
	if breaks {
		script += `touch "$0.` + Broken + `"; `
	}
	output, err := exec.Command("sh", "-ec", script+`git add -A; git commit -qm "$0"`, t.name, rand.Text()).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func (t turn) say(text string) { t.update(acp.UpdateAgentMessageText(text)) }

func (t turn) update(update acp.SessionUpdate) {
	_ = t.node.SessionUpdate(context.Background(), acp.SessionNotification{SessionId: t.session, Update: update}) // a node that is gone ends the process
}
