package ops

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASecretIsTheSameHoweverItWasPasted(t *testing.T) {
	for _, pasted := range []string{"a key", "a key\n", "a key\n\n\n", " a key \n", "\na key\n  \n", "a key\u00a0"} {
		require.Equal(t, "a key", bareSecret(pasted))
	}
	require.Equal(t, "BEGIN\nEND\n", bareSecret("BEGIN\nEND\n"))
}
