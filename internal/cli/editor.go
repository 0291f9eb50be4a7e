package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

func fileFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("file", "", "save the text in `FILE` (- for standard input), with no editor and no question")
}

func thisFleetFlag(cmd *cobra.Command, thisFleet *bool) {
	cmd.Flags().BoolVar(thisFleet, "this-fleet", false, "for this fleet alone, not for all your fleets")
}

// edit opens text in the person's editor, lets preview show what saving would
// do, and asks whether to save. A text that is not saved is left in its file.
func (a *app) edit(name, text string, preview func(text string) (changed bool, err error), save func(text string) error) error {
	dir, path, err := fileToEdit(name+".md", text)
	if err != nil {
		return err
	}
	editorErr := a.runEditor(path)
	edited, err := input.Text(nil, path, "the text", protocol.MaxBody)
	untouched, changed := err == nil && strings.TrimSpace(edited) == strings.TrimSpace(text), false
	if err = cmp.Or(editorErr, err); err == nil {
		changed, err = preview(edited)
	}
	if err == nil && changed && !a.agrees("Save? [Y/n] ") {
		err = errors.New("not saved")
	}
	if err == nil {
		err = save(edited)
	}
	if err != nil && !untouched && (edited == "" || strings.TrimSpace(edited) != "") {
		return fmt.Errorf("%w; your text is in %s, which --file takes", err, path)
	}
	return errors.Join(err, os.RemoveAll(dir))
}

// fileToEdit puts a text in a private directory, which the caller removes.
func fileToEdit(name, text string) (dir, path string, err error) {
	if dir, err = os.MkdirTemp("", "fleet-edit-"); err != nil {
		return "", "", err
	}
	path = filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(strings.TrimLeft(text+"\n", "\n")), 0o600); err != nil {
		return "", "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, path, nil
}

func (a *app) runEditor(path string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if editor == "" && !isTerminal(a.stdin) {
		return errors.New("there is no terminal, and neither $VISUAL nor $EDITOR is set: give the text with --file")
	}
	cmd := exec.Command("/bin/sh", "-c", cmp.Or(editor, "vi")+` "$@"`, "editor", path)
	if _, err := exec.LookPath(editor); err == nil { // a path with spaces in it
		cmd = exec.Command(editor, path)
	} else if runtime.GOOS == "windows" {
		cmd = proc.Command(cmp.Or(editor, "notepad") + ` "` + path + `"`)
	}
	// Results own standard output, and piped input holds the answer to the question.
	cmd.Stdout, cmd.Stderr = a.stderr, a.stderr
	if isTerminal(a.stdin) {
		cmd.Stdin = a.stdin
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor %q failed (%w), so nothing was saved: set $VISUAL or $EDITOR", editor, err)
	}
	return nil
}

// editGuidance is edit for a prompt or for instructions, or else saves a file.
func (a *app) editGuidance(name, file string, dryRun bool, draft func() (ops.Draft, error), set func(ops.Draft, bool) (ops.Edited, error)) error {
	if file != "" {
		text, err := input.Text(a.stdin, file, "the text", ops.MaxGuidance)
		if err != nil {
			return err
		}
		return a.showEdited(set(ops.Draft{Text: text}, dryRun))
	}
	start, err := draft()
	if err != nil {
		return err
	}
	return a.edit(name, start.Text, func(text string) (bool, error) {
		would, err := set(ops.Draft{Text: text}, true)
		if !dryRun {
			view.Printf(a.stderr, "%s", view.Block(would.Diff))
		}
		view.Warnings(a.stderr, would.Warnings)
		return would.Changed && !dryRun, err
	}, func(text string) error {
		return show(a, view.Edited)(set(ops.Draft{Text: text, Seen: start.Seen}, dryRun))
	})
}

func (a *app) showEdited(edited ops.Edited, err error) error {
	view.Warnings(a.stderr, edited.Warnings)
	return show(a, view.Edited)(edited, err)
}
