package fleetfs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/protocol"
)

// A ContextFile is a file in context/: long material, or an attachment.
type ContextFile struct {
	Path     string    `json:"path"`
	Author   string    `json:"author"`
	Topic    string    `json:"topic"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

// PutContext writes the agent's own text on a topic, and returns its path.
func (a *Agent) PutContext(topic, text string) (string, error) {
	path, err := a.contextPath(topic, text)
	if err != nil {
		return "", err
	}
	return path, a.write(func(w writer) error { return w.putIfChanged(path, []byte(text)) })
}

func (a *Agent) contextPath(topic, text string) (string, error) {
	topic = strings.TrimSuffix(topic, ".md")
	if err := protocol.CheckTopic(topic); err != nil {
		return "", err
	}
	if strings.Contains(topic, "--") {
		return "", fmt.Errorf("bad topic %q: give only the topic, without --; the file is always %s",
			topic, protocol.ContextPath(a.name, "TOPIC"))
	}
	path := protocol.ContextPath(a.name, topic)
	names, _ := a.fleet.Names(protocol.ContextDir) // the write says what is wrong
	return path, cmp.Or(checkSpelling(names, strings.TrimPrefix(path, protocol.ContextDir+"/")), protocol.CheckText("text", text, protocol.MaxAttachment))
}

// putIfChanged spares the other machines a file that they have.
func (w writer) putIfChanged(path string, data []byte) error {
	if old, err := w.ReadFile(path, len(data)); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return w.put(path, data)
}

// ContextFiles lists context/, in order of name.
func (f *Fleet) ContextFiles() ([]ContextFile, error) {
	names, err := f.Names(protocol.ContextDir)
	return collect(names, func(name string) (ContextFile, bool) {
		path := protocol.ContextDir + "/" + name
		info, err := f.root.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || name[0] == '.' || strings.HasPrefix(name, "~syncthing~") {
			return ContextFile{}, false
		}
		file := ContextFile{Path: path, Topic: strings.TrimSuffix(name, ".md"), Size: info.Size(), Modified: info.ModTime().UTC()}
		if last := strings.LastIndex(file.Topic, "--"); last >= 0 {
			file.Author, file.Topic = file.Topic[:last], file.Topic[last+2:]
		}
		return file, true
	}), err
}

// HasContext reports whether a path that a message names has arrived.
func (f *Fleet) HasContext(path string) bool { return f.has(path) || f.has(path+".md") }

// ReadContext returns a context file and its path. The reference is that path,
// the file's name, AUTHOR--TOPIC, or a topic that only one author has used.
func (f *Fleet) ReadContext(ref string) (path string, data []byte, err error) {
	name := strings.TrimPrefix(ref, protocol.ContextDir+"/")
	if name == "" || name[0] == '.' || strings.ContainsAny(name, `/\`) {
		return "", nil, fmt.Errorf("bad context file %.100q: give AUTHOR--TOPIC, as `fleet context list` shows it", ref)
	}
	candidates := []string{protocol.ContextDir + "/" + name, protocol.ContextDir + "/" + name + ".md"}
	if !slices.ContainsFunc(candidates, f.has) {
		files, err := f.ContextFiles()
		if err != nil {
			return "", nil, err
		}
		candidates = collect(files, func(file ContextFile) (string, bool) {
			return file.Path, file.Topic == strings.TrimSuffix(name, ".md")
		})
		if len(candidates) > 1 {
			return "", nil, fmt.Errorf("more than one author has written on %s: give one of %s", name, strings.Join(candidates, ", "))
		}
	}
	for _, path := range candidates {
		if data, err := f.ReadFile(path, protocol.MaxAttachment); err == nil {
			return path, data, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", nil, fmt.Errorf("%s cannot be read: %w", path, err)
		}
	}
	return "", nil, notFound("no context file %.100q here: if a message named it, it is on its way, and --wait waits for it", ref)
}
