// Package settings reads a repository's rules for the merge train.
package settings

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/protocol"
)

// Path is where a repository keeps the settings, and MaxSize bounds that file.
const (
	Path    = ".fleet/train.yml"
	MaxSize = 64 << 10
)

// ErrNoCheck means that the settings give the train no way to test a change.
var ErrNoCheck = errors.New("no check is set")

// Settings are the rules by which a train judges changes.
type Settings struct {
	Check         string
	Review        bool
	Slots, Batch  int
	CheckTimeout  time.Duration
	ReviewTimeout time.Duration
	GitHub        *GitHub // nil for a train that leaves GitHub alone
}

// GitHub holds the settings of a train that works through pull requests.
type GitHub struct {
	// Checks must pass, besides those that the base branch requires.
	Checks []string
	// Merge lands through GitHub from the start, and never tries a push.
	Merge bool
}

// Parse reads the file. A key that it does not know is an error, since a typing
// mistake must not weaken the rules.
func Parse(data []byte) (Settings, error) {
	text := protocol.Text(data)
	s, err := parse(text)
	return s, protocol.Pasted(text, err)
}

func parse(text string) (Settings, error) {
	s := Settings{Review: true, Slots: 4, Batch: 64, CheckTimeout: 30 * time.Minute, ReviewTimeout: 30 * time.Minute}
	if err := protocol.CheckText("file", text, MaxSize); err != nil {
		return s, err
	}
	var document yaml.Node
	documents := yaml.NewDecoder(strings.NewReader(text))
	if err := documents.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return s, fmt.Errorf("%w (put quotes around a command that holds a colon)", err)
	}
	var more any
	for err := error(nil); !errors.Is(err, io.EOF); {
		if err = documents.Decode(&more); more != nil || err != nil && !errors.Is(err, io.EOF) {
			return s, errors.New("there are settings after a `---` line: remove that line")
		}
	}
	if len(document.Content) > 0 && document.Content[0].Tag != "!!null" {
		if err := readKeys(document.Content[0], []key{
			{"check", func(n *yaml.Node) error { return s.readCheck(n, text) }},
			{"github", s.readGitHub},
			{"review", func(n *yaml.Node) error { return decode(n, &s.Review, "true or false") }},
			{"slots", count(&s.Slots, 64)},
			{"batch", count(&s.Batch, 1000)},
			{"check_timeout", span(&s.CheckTimeout)},
			{"review_timeout", span(&s.ReviewTimeout)},
		}); err != nil {
			return s, err
		}
	}
	if s.Check = strings.TrimSpace(s.Check); s.Check == "" && s.GitHub == nil {
		return s, ErrNoCheck
	}
	return s, nil
}

// readCheck refuses `check: ! grep ...`. YAML takes the mark for a tag and drops
// it, which would turn the check into its opposite.
func (s *Settings) readCheck(node *yaml.Node, text string) error {
	if lines := strings.Split(text, "\n"); node.Line <= len(lines) {
		if line := []rune(lines[node.Line-1]); node.Column <= len(line) && line[node.Column-1] == '!' {
			return fmt.Errorf("line %d: put quotes around a command that starts with `!`", node.Line)
		}
	}
	if strings.Contains(node.Value, "\u00a0") && strings.Contains(text, "\u00a0") { // the shell would not split at it
		return fmt.Errorf("line %d: the command has a no-break space, as text from a web page may: type a plain one", node.Line)
	}
	return decode(node, &s.Check, "a shell command, in quotes if it starts with [ or {")
}

func (s *Settings) readGitHub(node *yaml.Node) error {
	github := &GitHub{}
	if node.Kind == yaml.MappingNode {
		s.GitHub = github
		return readKeys(node, []key{
			{"checks", func(n *yaml.Node) error { return decode(n, &github.Checks, "a list of names, such as [build, test]") }},
			{"merge", func(n *yaml.Node) error { return decode(n, &github.Merge, "true or false") }},
		})
	}
	var on bool
	err := decode(node, &on, "true, false, or the keys checks and merge")
	if on {
		s.GitHub = github
	}
	return err
}

type key struct {
	name string
	read func(*yaml.Node) error
}

func readKeys(node *yaml.Node, keys []key) error {
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: expected lines of `key: value`", node.Line)
	}
	var names, seen []string
	for _, key := range keys {
		names = append(names, key.name)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name, i := pair[0].Value, slices.Index(names, pair[0].Value)
		if i < 0 {
			return fmt.Errorf("line %d: unknown key %.60q: %s", pair[0].Line, name, suggest.Among(name, names))
		} else if slices.Contains(seen, name) {
			return fmt.Errorf("line %d: %s is set twice", pair[0].Line, name)
		} else if err := keys[i].read(pair[1]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		seen = append(seen, name)
	}
	return nil
}

func decode[T any](node *yaml.Node, value *T, expected string) error {
	if node.Decode(value) != nil {
		return fmt.Errorf("line %d: expected %s", node.Line, expected)
	}
	return nil
}

func count(value *int, most int) func(*yaml.Node) error {
	return func(node *yaml.Node) error {
		if node.Tag != "!!int" || node.Decode(value) != nil || *value < 1 || *value > most {
			return fmt.Errorf("line %d: expected a number from 1 to %d", node.Line, most)
		}
		return nil
	}
}

func span(value *time.Duration) func(*yaml.Node) error {
	return func(node *yaml.Node) (err error) {
		if *value, err = home.ParseDuration(node.Value); err != nil || *value == 0 {
			return fmt.Errorf("line %d: expected seconds (540) or a duration (9m)", node.Line)
		}
		return nil
	}
}
