package ops

import (
	"context"
	"errors"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// PutContextInput is long material to share.
type PutContextInput struct {
	Topic string `json:"topic"`
	Text  string `json:"text"`
	Key   string `json:"key,omitempty"`
}

// Stored is the result of PutContext.
type Stored struct {
	Path string `json:"path"`
}

// PutContext writes the caller's own file on a topic.
func (s *Session) PutContext(in PutContextInput) (Stored, error) {
	agent, err := s.Agent()
	if err != nil {
		return Stored{}, err
	}
	return fleetfs.Once(s.fleet, agent.Name(), "context put", in.Key, func() (Stored, error) {
		path, err := agent.PutContext(in.Topic, in.Text)
		return Stored{path}, err
	})
}

// GetContextInput names a context file.
type GetContextInput struct {
	Name string `json:"name"`
	Wait bool   `json:"-"`
}

// A Document is a context file. Text is empty when Binary is set.
type Document struct {
	Path   string `json:"path"`
	Text   string `json:"text"`
	Binary bool   `json:"binary,omitempty"`
	Raw    []byte `json:"-"`
}

// GetContext reads a context file, waiting for it to arrive if asked to.
func (s *Session) GetContext(ctx context.Context, in GetContextInput) (document Document, err error) {
	fleet, _, err := s.reader()
	if err != nil {
		return Document{}, err
	}
	look := func(bool) (bool, error) {
		var err error
		document.Path, document.Raw, err = fleet.ReadContext(in.Name)
		if in.Wait && errors.Is(err, fleetfs.ErrNotFound) {
			return false, nil
		}
		return true, err
	}
	dirs := func() []string { return []string{fleet.Path(protocol.ContextDir)} }
	if err := fleetfs.Until(ctx, s.poll(), dirs, look); err != nil {
		return Document{}, err
	}
	text := protocol.Text(document.Raw)
	if document.Binary = isBinary(text); !document.Binary {
		document.Text = text
	}
	return document, nil
}

func isBinary(text string) bool { return strings.Contains(text, "\x00") }

// ListContext lists the context files.
func (s *Session) ListContext() ([]fleetfs.ContextFile, error) {
	fleet, _, err := s.reader()
	if err != nil {
		return nil, err
	}
	files, err := fleet.ContextFiles()
	return orEmpty(files), err
}
