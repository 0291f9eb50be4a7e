package settings

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/fleetfs/fleet/protocol"
)

func FuzzRulesAgreeWithYAML(f *testing.F) {
	f.Add("check: make test\nreview: false\nslots: 2\ngithub:\n  checks: [a]\ncheck_timeout: 9m\n")
	f.Add("check: |\n  a\n  b\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse([]byte(text))
		if err != nil {
			return
		}
		plain := struct {
			Check  string
			Review *bool
		}{}
		require.NoError(t, yaml.Unmarshal([]byte(protocol.Text([]byte(text))), &plain))
		require.Equal(t, strings.TrimSpace(plain.Check), s.Check)
		require.Equal(t, plain.Review == nil || *plain.Review, s.Review)
		require.True(t, s.Slots > 0 && s.Batch > 0 && s.CheckTimeout > 0 && s.ReviewTimeout > 0)
	})
}

func FuzzAProposedCheckReadsBack(f *testing.F) {
	f.Add("! grep -r 'a: b' . # c\n[ x ]")
	f.Fuzz(func(t *testing.T, check string) {
		if check = strings.TrimSpace(check); check == "" || strings.Contains(check, "\u00a0") || protocol.CheckText("", check, protocol.MaxLine) != nil {
			return
		}
		s, err := Parse([]byte(Propose(check)))
		require.NoError(t, err)
		require.Equal(t, check, s.Check)
	})
}

func TestWhatPastingLeavesIsNamed(t *testing.T) {
	for text, cause := range map[string]string{"check: make\u00a0test": "no-break space", "check:\u00a0make": "no-break space", "```yaml\ncheck: make\n```": "Markdown fence"} {
		_, err := Parse([]byte(text))
		require.ErrorContains(t, err, cause)
	}
}
