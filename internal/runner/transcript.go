package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

const (
	tailBytes   = 32 << 10
	replayBytes = 24 << 10
	toolOutput  = 2 << 10
	// tailPause keeps a talkative agent from flooding the sync.
	tailPause = time.Second
)

// A transcript is a task's conversation as text, in its host's home. A failure
// to write it stops no work.
type transcript struct {
	files tasks.Files
	grew  pace.Cue
	mu    sync.Mutex
	// unposted is set when more was told than the other machines know.
	unposted atomic.Bool
}

func (t *transcript) write(who, text string) {
	entry := tasks.Entry{At: time.Now(), Who: who, Text: clip(text, tasks.MaxPrompt*2)}
	if t.append(t.files.Transcript(), []byte(entry.String())) == nil {
		t.grew.Give()
	}
}

func (t *transcript) append(path string, data []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := os.MkdirAll(string(t.files), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func (t *transcript) recordTelling(telling tasks.Telling) error {
	line, _ := json.Marshal(telling) // text always encodes
	defer t.grew.Give()
	defer t.unposted.Store(true)
	return t.append(t.files.Told(), append(line, '\n'))
}

func (t *transcript) event(e harness.Event) {
	switch e := e.(type) {
	case harness.Text:
		t.write("agent", e.Text)
	case harness.ToolStarted:
		t.write("tool", e.Name+" "+clip(e.Input, toolOutput))
	case harness.ToolEnded:
		who := "output"
		if e.Failed {
			who = "tool failed"
		}
		t.write(who, excerpt.End(e.Output, toolOutput))
	case harness.Asked:
		t.write("asks", needOf("", e).Text)
	case harness.Retrying:
		t.write("retrying", e.Reason)
	case harness.TurnEnded:
		if e.Failure != nil {
			t.write("error", e.Failure.Message)
		}
	}
}

// step notes a change of state.
func (t *transcript) step(before *state.Task, progress state.Progress) {
	if progress.State != before.State && progress.State != state.Running && progress.Attempt != "" {
		t.write("node", strings.TrimSuffix(string(progress.State)+": "+progress.Reason, ": "))
	}
}

// tail returns at most the last so many bytes, in whole lines, and where they start.
func (t *transcript) tail(limit int64) (text string, start int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	file, err := os.Open(t.files.Transcript())
	if err != nil {
		return "", 0
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	data, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-limit), limit))
	text = string(data)
	if size > limit {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text, size - int64(len(text))
}

func (t *transcript) replay() string {
	text, _ := t.tail(replayBytes)
	return text
}

// postTail lets the other machines follow the transcript.
func (a *actor) postTail(ctx context.Context) {
	for shown := ""; ; {
		select {
		case <-ctx.Done():
			return
		case <-a.transcript.grew:
		}
		// The pause lets a burst travel as one, and a steer's record go first.
		if !pace.Sleep(ctx, tailPause/10) {
			return
		}
		text, start := a.transcript.tail(tailBytes)
		a.warn("cannot post its transcript", a.ledger.Post(a.id, state.Tail{Task: a.id, Start: start, Text: text}))
		if a.transcript.unposted.Swap(false) {
			a.warn("cannot post what it was told", tasks.PostTold(a.ledger, a.files, a.id))
		}
		if s := a.writesIn.Load(); s != nil {
			if tip := s.tree.Tip(); tip != "" && tip != cmp.Or(shown, s.start) {
				shown = tip
				a.warn("cannot post its diff", tasks.PostDiff(ctx, a.ledger, s.tree, a.id, tip))
			}
		}
		select {
		case <-ctx.Done():
		case <-a.rested:
		case <-time.After(tailPause):
		}
	}
}
