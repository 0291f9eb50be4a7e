package ledger

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANodeThatHasLoggedManyTroublesStillLogsANewOneOnce(t *testing.T) {
	var log strings.Builder
	hub := NewHub(t.TempDir(), t.TempDir(), slog.New(slog.NewTextHandler(&log, nil)))
	for i := range mostRemembered {
		hub.complain(fmt.Errorf("trouble %d", i))
	}
	for range 3 {
		hub.complain(errors.New("the disk is full"))
	}
	require.Equal(t, 1, strings.Count(log.String(), "the disk is full"))
}
