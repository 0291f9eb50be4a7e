package aged

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/protocol"
)

const commonWords = `the to a and of is in it that for on not with this we be now so but as when if no all one are has was from
	at can by or after before tests test change branch fails passes check build refund invoice order payment export page user
	request response error timeout retry cache index query table migration schema field value config handler client server token
	session review fix add remove rename move keep needs should must still only also again first last new old same other such
	empty missing slow wrong done ready blocked merged rebased words total currency rounding account customer email search`

// corpus is prose whose words follow Zipf's law, with a long tail of made-up
// ones, paths and hashes. Every text is a stretch of it.
var corpus = sync.OnceValue(func() string {
	const vocabulary, size = 50_000, 16 << 20
	d, words := newDice(0), strings.Fields(commonWords)
	for len(words) < vocabulary {
		var word string
		for range 2 + d.IntN(3) {
			word += pick(d, strings.Fields("b c d f g h l m n p r s t v w st tr ch pl")) + pick(d, strings.Fields("a e i o u an er in or al"))
		}
		words = append(words, word)
	}
	var text strings.Builder
	for zipf := rand.NewZipf(d.Rand, 1.15, 2, vocabulary-1); text.Len() < size; {
		word := words[zipf.Uint64()]
		switch d.IntN(100) {
		case 0:
			word = fmt.Sprintf("src/%s/%s.go:%d", word, words[zipf.Uint64()], d.IntN(400))
		case 1:
			word = d.id()[:7]
		case 2, 3, 4, 5, 6, 7, 8:
			word += ". " + pick(d, []string{"The", "It", "We", "Then", "See"})
		}
		text.WriteString(word + " ")
	}
	return text.String()
})

// dice make the same fleet each time, but for the keys and the times.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 1))} }

func pick[T any](d dice, from []T) T { return from[d.IntN(len(from))] }

func (d dice) percent(chance int) bool { return d.IntN(100) < chance }
func (d dice) id() string              { return fmt.Sprintf("%016x", d.Uint64()) }
func (d dice) commit() string          { return (d.id() + d.id() + d.id())[:40] }

// text returns whole words. Most texts are shorter than mean, and a few much longer.
func (d dice) text(mean int) string {
	length := min(30+int(d.ExpFloat64()*float64(mean-30)), 20*mean)
	text := corpus()[d.IntN(len(corpus())-length):][:length]
	if first, last := strings.IndexByte(text, ' '), strings.LastIndexByte(text, ' '); first < last {
		text = text[first:last]
	}
	return strings.TrimSpace(text)
}

func (d dice) line() string {
	text := d.text(50)
	return strings.TrimSpace(text[:min(len(text), 90)])
}

// A clock runs forward in uneven steps.
type clock struct {
	dice
	now time.Time
}

var today = sync.OnceValue(time.Now)

// clockAt starts at the i-th of count moments, which span the year up to yesterday.
func clockAt(d dice, i, count int) *clock {
	const year = 365 * 24 * time.Hour
	return &clock{d, today().Add(-24*time.Hour - year/time.Duration(count)*time.Duration(count-i))}
}

func (c *clock) tick() protocol.Timestamp {
	c.now = c.now.Add(time.Second + time.Duration(c.ExpFloat64()*float64(2*time.Minute)))
	return protocol.At(c.now)
}

var areas = strings.Fields("api web billing search auth export docs mobile infra data")

func agentNames(count int) []string {
	names := []string{"orch"}
	for i := 1; i < count; i++ {
		names = append(names, fmt.Sprint(areas[i%len(areas)], "-", i))
	}
	return names
}

// TaskName names the i-th task. The oldest is 0, and the open ones follow the closed.
func TaskName(i int) string { return fmt.Sprint("fix-", areas[i%len(areas)], "-", i) }
