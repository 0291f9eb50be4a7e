package trigger

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/standing"
)

func TestABodyAsLargeAsGitHubSendsIsTakenAndCut(t *testing.T) {
	read := func(body io.Reader) ([]byte, error) {
		data, release, err := readBody(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", body))
		release()
		return data, err
	}
	large := bytes.Repeat([]byte("é"), maxWebhook/2+1)
	body, err := read(bytes.NewReader(large[:25_000_000]))
	require.NoError(t, err)
	text := payloadText(body)
	require.LessOrEqual(t, len(text), standing.MaxText)
	require.Contains(t, text[len(text)-100:], "[cut: this is the first 100 KiB of 25000000 bytes]")

	declared := bytes.NewReader(large)
	for _, source := range []io.Reader{declared, io.MultiReader(bytes.NewReader(large))} {
		_, err = read(source)
		require.ErrorAs(t, err, new(*http.MaxBytesError))
	}
	require.Equal(t, len(large), declared.Len(), "a declared size is refused unread")
}
