package home

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gopkg.in/yaml.v3"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

const (
	settingsFile = "config.yml"
	maxSettings  = 1 << 20
)

// Load reads the settings. A home that is missing, or that a sandbox hides,
// has none.
func Load() (Settings, error) {
	dir, err := Dir()
	if err != nil {
		return Settings{}, nil //nolint:nilerr // no home is no settings
	}
	path := filepath.Join(dir, settingsFile)
	document, err := readDocument(path)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) {
		return Settings{}, nil
	}
	if err != nil {
		return nil, err
	}
	settings := loadEverywhere(dir)
	if err := document.Decode(&settings); err != nil {
		return nil, fmt.Errorf("%s: write one `dotted.key: value` on each line: %w", path, err)
	}
	for _, setting := range settings.All() {
		if err := setting.check(settings[setting.Key]); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return settings, nil
}

// Set stores one value, keeping the rest of the file and its comments. An
// empty value restores the default.
func Set(setting Setting, value string) error {
	if strings.Contains(setting.Key, wildcard) {
		return fmt.Errorf("%s: put a name in place of %s", setting.Key, wildcard)
	}
	if err := setting.check(value); err != nil {
		return err
	}
	dir, err := Create()
	if err != nil {
		return err
	}
	path := filepath.Join(dir, settingsFile)
	return durable.Locked(path, func() error { return rewrite(path, setting.Key, value) })
}

func rewrite(path, key, value string) error {
	document, err := readDocument(path)
	if err != nil {
		return err
	}
	setKey(document.Content[0], key, value)
	data, err := yaml.Marshal(document)
	if err != nil {
		return err
	}
	return durable.Replace(path, data, 0o600)
}

// readDocument returns a YAML document whose one child is a mapping.
func readDocument(path string) (*yaml.Node, error) {
	data, err := durable.ReadFile(path, maxSettings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	text := protocol.Text(data)
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, protocol.Pasted(text, fmt.Errorf("%s: %w", path, err))
	}
	if document.IsZero() || document.Content[0].Tag == "!!null" && document.Content[0].Value == "" { // only comments, or a `---`
		return &yaml.Node{
			Kind: yaml.DocumentNode, HeadComment: strings.TrimSpace(text), Content: []*yaml.Node{{Kind: yaml.MappingNode}},
		}, nil
	}
	if document.Content[0].Kind != yaml.MappingNode {
		return nil, protocol.Pasted(text, fmt.Errorf("%s: write one `dotted.key: value` on each line", path))
	}
	return &document, nil
}

func setKey(mapping *yaml.Node, key, value string) {
	mapping.Style = 0 // an emptied mapping is saved as {}, and would stay on one line
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value != key {
			continue
		}
		if value == "" {
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
		} else {
			mapping.Content[i+1].SetString(value)
		}
		return
	}
	if value != "" {
		var name, text yaml.Node
		name.SetString(key)
		text.SetString(value)
		mapping.Content = append(mapping.Content, &name, &text)
	}
}
