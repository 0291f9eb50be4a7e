package train

import "time"

const (
	// recovery is how long a train must go without an error to forget the last.
	recovery = 10 * time.Second
	// calm is how long no change must board before checks start, so that changes
	// which board together are stacked together. longestBurst bounds that wait.
	calm         = 100 * time.Millisecond
	longestBurst = 2 * time.Second
	// patience is how many errors in a row pass for bad luck.
	patience = 3
)

// lookEvery is how often a train with open changes looks at the remote: often
// just after something happened, and seldom later. No landing relies on it.
func (t *Train) lookEvery() time.Duration {
	return min(max(2*time.Second, t.Now().Sub(t.lastActive)/4), time.Minute)
}

// A backoff spaces out the retries of one thing.
type backoff struct {
	delay time.Duration
	until time.Time
}

func (b *backoff) extend(now time.Time, least, most time.Duration) {
	b.delay = min(max(least, 2*b.delay), most)
	b.until = now.Add(b.delay)
}

func (b backoff) over(now time.Time) bool { return !now.Before(b.until) }

// A burst is a row of boardings with no calm between them.
type burst struct{ began, latest time.Time }

func (b *burst) add(now time.Time) {
	if now.Sub(b.latest) > longestBurst {
		b.began = now
	}
	b.latest = now
}

func (b burst) lasts(now time.Time) bool {
	return now.Sub(b.latest) < calm && now.Sub(b.began) < longestBurst
}
