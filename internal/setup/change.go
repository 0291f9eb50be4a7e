package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func installIn(file settingsFile, was content) (Change, error) {
	text, err := file.edits.install(was.text)
	now, before := content{true, was.mark, text}, loadReceipt(file.path)
	if !file.edits.survey(was.text).present {
		before = receipt{Path: file.path, Existed: was.exists, Original: was.text}
	}
	if codex, ok := file.edits.(codexEdits); ok {
		before.Roots = slices.Compact(append(before.Roots, codex.roots...))
	}
	return Change{actionFrom(was, now), file.path, file.holds, func() error {
		if err := before.save(); err != nil {
			return err
		}
		return file.blame(file.replace(was, now))
	}}, err
}

func (t Target) removeFrom(file settingsFile, was content) (Change, error) {
	now, before := was, loadReceipt(file.path)
	_, recorded := os.Stat(receiptPath(file.path))
	if !was.exists || recorded != nil && !file.edits.survey(was.text).present {
		return Change{Action: Keep, Path: file.path, Holds: file.holds}, nil
	}
	var err error
	if untouched, _ := file.edits.install(before.Original); untouched == was.text {
		now.text = before.Original
	} else {
		now.text, err = file.edits.remove(was.text, before)
	}
	if rest := strings.TrimSpace(now.text); !before.Existed && (rest == "" || rest == "{}") {
		now = content{}
	}
	return Change{actionFrom(was, now), file.path, file.holds, func() error {
		if err := file.replace(was, now); err != nil {
			return file.blame(err)
		}
		before.discard()
		t.removeEmptyDirs(file.path)
		return nil
	}}, err
}

func actionFrom(was, now content) Action {
	switch {
	case was == now:
		return Keep
	case !was.exists:
		return Create
	case !now.exists:
		return Delete
	}
	return Update
}

// removeEmptyDirs clears away what held a file, short of the home or project.
func (t Target) removeEmptyDirs(path string) {
	for dir := filepath.Dir(path); strings.HasPrefix(dir, t.top+string(filepath.Separator)); dir = filepath.Dir(dir) {
		// Codex refuses to start without its $CODEX_HOME, and a link is not ours.
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || dir == os.Getenv("CODEX_HOME") || os.Remove(dir) != nil {
			return
		}
	}
}
