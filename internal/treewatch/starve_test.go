package treewatch

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSteadyRemovalsAndSlowScansStarveNothing(t *testing.T) {
	for _, c := range []struct {
		kind change
		scan time.Duration
	}{{removed, 100 * time.Millisecond}, {minor, 2 * time.Second}} {
		q, now, added := newQueue(), time.Unix(0, 0), map[string]time.Time{}
		for next := 0; now.Unix() < 300; now = now.Add(c.scan) {
			for ; next < int(now.Unix())*100; next++ { // a hundred a second
				added[strconv.Itoa(next)] = now
				q.add(strconv.Itoa(next), c.kind, now)
			}
			q.add("steady", c.kind, now)
			for _, path := range q.take(now) {
				delete(added, path)
			}
		}
		for path, at := range added {
			require.Less(t, now.Sub(at), 2*longestWait, path)
		}
	}
}
