package memory

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/leaks"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

func (s Store) checkText(hunks []hunk) error {
	known := append(leaks.OnThisMachine(s.Settings), s.Secrets...)
	for _, h := range hunks {
		added := strings.Join(h.add, "\n")
		switch secret := leaks.Find(added, known); {
		case secret != "":
			return fmt.Errorf("the text holds %s: say where the secret is kept, and never what it is", secret)
		case s.AddOnly && len(h.remove) > 0:
			return errors.New("this run can only add to the person's own memory")
		case s.Ledger.Private() && h.topic != "":
			return errors.New("the person's own memory is one file, with no topics")
		}
		if err := protocol.CheckText("text", added, protocol.MaxBody); err != nil {
			return err
		}
	}
	return nil
}

// checkCaps lets a memory that is over a cap shrink. It can get there when a cap
// is lowered, or when two machines each fill it.
func (s Store) checkCaps(m *state.Memory, hunks []hunk) error {
	topic, growth := hunks[0].topic, 0
	for _, h := range hunks {
		present := slices.DeleteFunc(slices.Clone(h.remove), func(line state.Line) bool { return !slices.Contains(m.Files[topic], line) })
		growth += size(h.add) - size(texts(present))
	}
	if growth <= 0 {
		return nil
	}
	check := func(what string, total int, setting home.Setting) error {
		if total <= s.Settings.Int(setting) {
			return nil
		}
		return fmt.Errorf("%s would hold %d characters, over its cap of %s (%s): merge entries or forget old ones, then try again",
			what, total, s.Settings.Get(setting), setting.Key)
	}
	grown := size(texts(m.Files[topic])) + growth - 1
	if err := check(Name(s.Ledger.Private(), topic), grown, capOf(topic)); err != nil || s.Ledger.Private() {
		return err
	}
	for other, lines := range m.Files {
		if other != topic {
			grown += size(texts(lines)) - 1
		}
	}
	return check("the fleet's memory", grown, home.MemoryFleetCap)
}

// size counts characters, with a line break after each line.
func size(lines []string) (count int) {
	for _, line := range lines {
		count += utf8.RuneCountInString(line) + 1
	}
	return count
}

func capOf(topic string) home.Setting {
	if topic == "" {
		return home.MemoryFileCap
	}
	return home.MemoryTopicCap
}
