package ops

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// A Log is a stretch of a task's transcript.
type Log struct {
	Task    string `json:"task"`
	Machine string `json:"machine"`
	// Start is where Text begins in the transcript, and Skipped how much before it
	// only the host has.
	Start   int64  `json:"start"`
	Skipped int64  `json:"skipped"`
	Text    string `json:"text"`
}

// LogsInput names a task.
type LogsInput struct {
	Name string `json:"name"`
	// From is where in the transcript to begin, and Last the most bytes to take of its end.
	From int64 `json:"-"`
	Last int64 `json:"-"`
}

// LogEnd returns as much of a transcript's end as a model is given, in whole lines
// where it has several.
func (s *Session) LogEnd(in LogsInput) (Log, error) {
	const longest = 8 << 10
	log, err := s.Logs(LogsInput{Name: in.Name, Last: longest})
	if partial, rest, _ := strings.Cut(log.Text, "\n"); log.Start > 0 && strings.TrimSpace(rest) != "" {
		log.Start, log.Text = log.Start+int64(len(partial))+1, rest
	}
	return log, err
}

// Logs returns a task's transcript: all of it on its host, and its end elsewhere.
func (s *Session) Logs(in LogsInput) (Log, error) {
	l, task, err := s.pickTask(in.Name)
	if err != nil {
		return Log{}, err
	}
	log, err := readLog(l, task, max(in.From, 0), in.Last)
	if log.Text == "" && in.From == 0 && task.State.Closed() && task.Attempt != "" {
		s.notify("no transcript of %s is here; it is on %s", in.Name, log.Machine)
	}
	return log, err
}

// FollowLogs passes on the transcript, and then whatever is added, until the task
// or ctx ends.
func (s *Session) FollowLogs(ctx context.Context, in LogsInput, each func(Log) error) error {
	const inTransit = 10 * time.Second // the last words travel after the record of the ending
	l, task, err := s.pickTask(in.Name)
	if err != nil {
		return err
	}
	var next int64
	complete, lastOpen := false, task.Changed.Time()
	return l.Until(ctx, func() (bool, error) {
		if task = refold(l, task); task.Open() {
			lastOpen = time.Now()
		}
		log, err := readLog(l, task, next, 0)
		if err == nil && log.Text != "" {
			next, complete = log.Start+int64(len(log.Text)), tasks.EndsTranscript(log.Text)
			err = each(log)
		}
		return !task.Open() && (complete || task.Attempt == "" || time.Since(lastOpen).Abs() > inTransit), err
	})
}

func readLog(l *ledger.Ledger, task *state.Task, from, last int64) (Log, error) {
	log := Log{Task: task.Name, Machine: task.Spawn.Machine, Start: from}
	file, err := os.Open(tasks.FilesOf(l.Home(), l.Fleet.Topic(), task).Transcript())
	if errors.Is(err, fs.ErrNotExist) {
		if tail, ok := ledger.Posted[state.Tail](l, task.Spawn.Host, task.ID); ok && tail.Start+int64(len(tail.Text)) > from {
			log.Start = max(from, tail.Start)
			log.Skipped = log.Start - from
			err = log.take(strings.NewReader(tail.Text), tail.Start, int64(len(tail.Text)), last)
			return log, err
		}
		return log, nil
	}
	if err != nil {
		return log, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = log.take(file, 0, info.Size(), last)
	}
	return log, err
}

// take reads from the log's start on, or only the last so many bytes, out of a
// stretch of the transcript that begins at an offset.
func (log *Log) take(stretch io.ReaderAt, offset, size, last int64) error {
	from := log.Start
	if last > 0 {
		log.Start = max(from, offset+size-last)
	}
	data, err := io.ReadAll(io.NewSectionReader(stretch, log.Start-offset, max(0, offset+size-log.Start)))
	for log.Start > from && len(data) > 0 && !utf8.RuneStart(data[0]) {
		log.Start, data = log.Start+1, data[1:]
	}
	log.Text = string(data)
	return err
}

// Diff returns what a task's commits change, as its host last posted it. It is
// empty before the first commit, and once the task is archived.
func (s *Session) Diff(name string) (tasks.Diff, error) {
	l, task, err := s.pickTask(name)
	if err != nil {
		return tasks.Diff{}, err
	}
	return tasks.ReadDiff(l, task)
}
