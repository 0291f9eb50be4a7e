package steward

import (
	"errors"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAMemoRemembersOnlyWhatIsStillAskedAbout(t *testing.T) {
	var m memo
	acts := 0
	act := func() error { acts++; return nil }
	require.Error(t, m.once("kept", func() error { return errors.ErrUnsupported }))
	for look := range 100 {
		require.NoError(t, errors.Join(m.once("kept", act), m.once(strconv.Itoa(look), act)))
		m.age()
	}
	require.Equal(t, 101, acts)
	require.Len(t, m.earlier, 2)
}
