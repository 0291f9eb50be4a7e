package trigger

import (
	"fmt"
	"io"
	"net/http"

	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/protocol"
)

// maxWebhook is above the 25 MB at which GitHub caps a payload.
const maxWebhook = 25 << 20

// largeBodies bounds the memory that senders can take before their signatures are checked.
var largeBodies = make(chan struct{}, 4)

// readBody returns a request's body, and a function to call once it is no longer needed.
func readBody(w http.ResponseWriter, r *http.Request) (body []byte, release func(), err error) {
	release = func() {}
	if r.ContentLength > maxWebhook {
		return nil, release, &http.MaxBytesError{Limit: maxWebhook}
	}
	if r.ContentLength < 0 || r.ContentLength > standing.MaxText {
		select {
		case largeBodies <- struct{}{}:
			release = func() { <-largeBodies }
		case <-r.Context().Done():
			return nil, release, r.Context().Err()
		}
	}
	body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxWebhook))
	return body, release, err
}

// payloadText is as much of a body as a run is given, and says so if that is not all.
func payloadText(body []byte) string {
	if len(body) <= standing.MaxText {
		return fit(string(body))
	}
	note := fmt.Sprintf("\n[cut: this is the first %s of %d bytes]", protocol.Size(standing.MaxText), len(body))
	return fit(string(body[:standing.MaxText-len(note)])) + note
}
