package leaks

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzASecretIsFoundWhereverItStands(f *testing.F) {
	f.Add("the key is", "correct horse", "\n")
	f.Fuzz(func(t *testing.T, before, value, after string) {
		require.NotEmpty(t, Find(before+" ghp_"+strings.Repeat("a1", 18)+" "+after, nil))
		if len(strings.TrimSpace(value)) >= shortest {
			require.Equal(t, "ours", Find(before+value+after, []Secret{{"ours", value}}))
		}
	})
}
