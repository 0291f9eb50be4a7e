package pairing

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAPastedCodeIsRightOrRefused(f *testing.F) {
	f.Add(uint(30), " \r\n\t")
	f.Add(uint(50), "a")
	code := sample("shop").String()
	want, err := ParseCode(code)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, at uint, inserted string) {
		at %= uint(len(code) + 1)
		got, err := ParseCode(code[:at] + inserted + code[at:])
		if err == nil || strings.Trim(inserted, " \t\r\n") == "" {
			require.Equal(t, want, got)
		}
	})
}
