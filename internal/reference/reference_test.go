package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/protocol"
)

func TestTheReferencesAreUpToDate(t *testing.T) {
	for path, want := range pages() {
		got, err := os.ReadFile(filepath.Join(testbin.Module(), path))
		require.NoError(t, err)
		require.True(t, protocol.Text(got) == want, "%s is out of date: run `make docs`", path)
	}
}
