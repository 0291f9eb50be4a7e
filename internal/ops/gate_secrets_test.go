package ops

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASecretIsTheSameHoweverItWasPasted(t *testing.T) {
	for _, pasted := range []string{"a key", "a key\n", "a key\n\n\n", " a key \n", "\na key\n  \n", "a key\u00a0"} {
		require.Equal(t, "a key", bareSecret(pasted))
	}
	const key = "-----BEGIN KEY-----\nAAAA\n-----END KEY-----\n"
	for _, pasted := range []string{key, key[:len(key)-1], "\n" + key + " \n\n", strings.ReplaceAll(key, "\n", " \n  ")} {
		require.Equal(t, key, bareSecret(pasted))
	}
	require.Equal(t, "two \n lines", bareSecret("two \n lines"))
}
