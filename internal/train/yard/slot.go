package yard

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/proctree"
)

const slotsDir = "slots"

// A slot is a worktree that checks take in turn. Its index and HEAD are in the
// yard's repository, where a check cannot write, so git can be trusted to undo
// whatever the last check did.
type slot struct {
	number int
	dir    string
}

func (s slot) tree() string { return filepath.Join(s.dir, "slot"+strconv.Itoa(s.number)) }
func (s slot) temp() string { return filepath.Join(s.dir, "tmp") }
func (s slot) mark() string { return filepath.Join(s.dir, "mark") }

// take waits for one of the first few slots. A check that was cancelled keeps its
// own for a moment, and a new worktree would cost far more than the wait.
func (y *Yard) take(ctx context.Context, slots int) (slot, error) {
	for ctx.Err() == nil {
		y.mu.Lock()
		for number := range slots {
			if !y.busy[number] {
				y.busy[number] = true
				y.mu.Unlock()
				return slot{number, filepath.Join(y.dir, slotsDir, strconv.Itoa(number))}, nil
			}
		}
		y.mu.Unlock()
		time.Sleep(5 * time.Millisecond)
	}
	return slot{}, ctx.Err()
}

func (y *Yard) release(s slot) {
	y.mu.Lock()
	defer y.mu.Unlock()
	delete(y.busy, s.number)
}

// prepare leaves in a slot the files of a commit, and nothing else. It is not
// cut short, which would leave the next check a whole checkout to do.
func (y *Yard) prepare(ctx context.Context, s slot, commit string) error {
	ctx = context.WithoutCancel(ctx)
	admin := filepath.Join(y.gitDir(), "worktrees", filepath.Base(s.tree()))
	// Git leaves alone what a check put in a submodule's folder.
	if !exists(filepath.Join(s.tree(), ".gitmodules")) && y.reset(ctx, s, admin, commit) == nil {
		return nil
	}
	if err := durable.RemoveAll(s.tree(), admin); err != nil {
		return err
	}
	return y.reset(ctx, s, admin, commit)
}

func (y *Yard) reset(ctx context.Context, s slot, admin, commit string) error {
	link := filepath.Join(s.tree(), ".git")
	if err := errors.Join(durable.RemoveAll(s.temp(), link), os.MkdirAll(s.temp(), 0o700), os.MkdirAll(s.tree(), 0o700), os.MkdirAll(admin, 0o700)); err != nil {
		return err
	}
	// The layout of gitrepository-layout(5). `git worktree add` cannot run twice at once.
	for _, file := range [][2]string{
		{filepath.Join(admin, "HEAD"), commit}, {filepath.Join(admin, "commondir"), "../.."}, {filepath.Join(admin, "gitdir"), link}, {link, "gitdir: " + admin},
	} {
		if old, _ := os.ReadFile(file[0]); string(old) != file[1]+"\n" {
			// A fetch may be reading it.
			if err := errors.Join(os.WriteFile(s.mark()+".new", []byte(file[1]+"\n"), 0o600), durable.Move(s.mark()+".new", file[0])); err != nil {
				return err
			}
		}
	}
	there := call{dir: s.tree(), env: append(sealed(), "GIT_DIR="+admin, "GIT_WORK_TREE="+s.tree())}
	if _, err := there.run(ctx, "read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	_, err := there.run(ctx, "clean", "-ffdxq")
	return err
}

// endLeftovers ends the checks that a killed node left running.
func (y *Yard) endLeftovers() (err error) {
	slots, _ := os.ReadDir(filepath.Join(y.dir, slotsDir))
	for _, entry := range slots {
		if mark, _ := os.ReadFile(slot{dir: filepath.Join(y.dir, slotsDir, entry.Name())}.mark()); len(mark) > 0 {
			err = errors.Join(err, proctree.End(string(mark)))
		}
	}
	return err
}
