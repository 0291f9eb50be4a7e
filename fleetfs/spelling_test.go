package fleetfs_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/fleetfs"
)

func TestNoNameIsMadeThatAnotherSystemCouldNotHold(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	require.NoError(t, must(fleetfs.Init(filepath.Join(root, "shop"), nil)).Close())
	_, err := fleetfs.Init(filepath.Join(root, "Shop"), nil)
	require.ErrorContains(t, err, "only in case")
	if fleet, err := fleetfs.Open(filepath.Join(root, "SHOP")); err == nil { // where case does not count
		require.Equal(t, "shop", fleet.Topic())
		require.NoError(t, fleet.Close())
	}
	for _, device := range []string{"aux", "Con", "nul.v2", "COM1"} {
		_, err = fleetfs.Init(filepath.Join(root, device), nil)
		require.ErrorContains(t, err, "Windows cannot")
	}

	r := newRig(t)
	must(r.tx.PutContext("API", "one"))
	must(r.tx.PutContext("API", "two"))
	_, err = r.tx.PutContext("api", "three")
	require.ErrorContains(t, err, "only in case")
}
