package fleetfs

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/cache"
)

// The catalog is a cache that says which mailboxes have handled mail with some
// key, so that a question about the whole fleet need not open them all. It is
// believed of a mailbox only while done/ and the archive have the times that it
// noted. Its head is a line of "OWNER DONE ARCHIVE" for each mailbox, and a value
// is such a line's number, then the start of the newest name that may have the key.
const (
	catalogPath  = LocalDir + "/catalog"
	catalogAbout = "catalog 1"
	// Looking into this many mailboxes costs about as much as bringing it up to date.
	worthCataloguing = 48
	// anyMail is the key of all mail.
	anyMail = ""
	// afterAll sorts after any name.
	afterAll = "\xff"
)

type catalog struct {
	file    *os.File // nil if rows is in memory
	rows    cache.File
	shelves []shelf
}

// A shelf is a mailbox's handled mail at one time.
type shelf struct {
	owner         string
	done, archive dirStamp
}

func (s shelf) equal(other shelf) bool {
	return s.done.equal(other.done) && s.archive.equal(other.archive)
}

// catalogKey shortens an id, so that the start of one can be looked up too.
func catalogKey(term string) string {
	const idTerm = len("i:") + shortestPrefix
	if key := indexKey(term[0]); key == keyID || key == keyReplyTo {
		return term[:min(len(term), idTerm)]
	}
	return term
}

const shortestPrefix = 6

func (f *Fleet) openCatalog() *catalog {
	c := &catalog{}
	file, written, err := f.openFile(catalogPath, maxOutbox)
	if err != nil {
		return c
	}
	// Its arrival changed its directory's time, on a file system that keeps those.
	c.file = file
	if dir, err := f.root.Stat(LocalDir); err == nil && !dir.ModTime().Before(written.ModTime()) {
		c.read(cache.Open(file, written.Size(), catalogAbout))
	}
	return c
}

func (c *catalog) read(rows cache.File) {
	c.rows, c.shelves = rows, nil
	if head, ok := rows.Head(); ok {
		c.shelves = make([]shelf, 0, bytes.Count(head, []byte("\n")))
		for line := range strings.Lines(string(head)) {
			owner, stamps, _ := strings.Cut(line[:len(line)-1], " ")
			done, archive, _ := strings.Cut(stamps, " ")
			c.shelves = append(c.shelves, shelf{owner, parseStamp(done), parseStamp(archive)})
		}
	}
}

func parseStamp(text string) dirStamp {
	number, _ := strconv.ParseInt(text, 10, 64)
	return dirStamp(number)
}

func (c *catalog) close() {
	if c != nil && c.file != nil {
		_ = c.file.Close()
	}
}

// newest returns, by owner, a text that sorts after any name that has a key.
func (c *catalog) newest(key string) (bounds map[string]string, ok bool) {
	values, ok := c.rows.Get(key)
	bounds = make(map[string]string, len(values))
	for _, value := range values {
		if number, width := binary.Uvarint([]byte(value)); width > 0 && number < uint64(len(c.shelves)) {
			owner := c.shelves[number].owner
			bounds[owner] = max(bounds[owner], value[width:]+afterAll)
		}
	}
	return bounds, ok
}

// update enters some mailboxes afresh. One with a file that cannot be read is
// left out, so that each look reports the file until it is mended.
func (c *catalog) update(w writer, stale []shelf) error {
	entries, ok := &cache.Map{}, false
	if c.shelves != nil {
		entries, ok = c.rows.Map()
	}
	var shelves []shelf
	if ok {
		shelves = slices.Clone(c.shelves)
	}
	numbers := make(map[string]int, len(shelves))
	for number, old := range shelves {
		numbers[old.owner] = number
	}
	renewed := make([]bool, len(shelves)+len(stale))
	for _, next := range stale {
		if _, known := numbers[next.owner]; !known {
			numbers[next.owner], shelves = len(shelves), append(shelves, next)
		}
		renewed[numbers[next.owner]] = true
	}
	entries.Drop(func(value []byte) bool {
		number, _ := binary.Uvarint(value)
		return number >= uint64(len(renewed)) || renewed[number]
	})
	for batch := range slices.Chunk(stale, 256) {
		for i, keys := range collect(batch, func(s shelf) (map[string]string, bool) { return w.handledKeys(s.owner), true }) {
			number := numbers[batch[i].owner]
			shelves[number] = batch[i]
			if keys == nil {
				shelves[number].done = unsettled
			}
			prefix := string(binary.AppendUvarint(nil, uint64(number)))
			for key, newest := range keys {
				entries.Add(key, prefix+newest)
			}
		}
	}
	entries.Head = nil
	for _, s := range shelves {
		entries.Head = append(entries.Head, s.owner+" "+strconv.FormatInt(int64(s.done), 10)+" "+strconv.FormatInt(int64(s.archive), 10)+"\n"...)
	}
	data := entries.Encode(catalogAbout)
	c.close() // Windows replaces no open file
	c.file = nil
	c.read(cache.Open(bytes.NewReader(data), int64(len(data)), catalogAbout))
	return w.putHint(catalogPath, data)
}

// handledKeys returns the keys of an agent's handled mail, or nil if some of it
// cannot be read. The senders' have the start of their newest name.
func (f *Fleet) handledKeys(owner string) map[string]string {
	keys, whole := map[string]string{}, true
	quiet := f.reportingTo(func(Problem) { whole = false })
	box := quiet.mailbox(owner)
	defer box.close()
	note := func(term, newest string) {
		newest = newest[:min(len(newest), stampWidth)]
		if indexKey(term[0]) == keyFrom {
			keys[term], keys[anyMail] = max(keys[term], newest), max(keys[anyMail], newest)
		} else {
			keys[catalogKey(term)] = ""
		}
	}
	loose, moved := box.done.readAll(box.done.names())
	for _, mail := range loose {
		for _, term := range termsOf(mail, func(Mail) bool { return false }) {
			note(term, string(mail.File))
		}
	}
	for _, p := range box.listPacks() {
		err := box.withPack(p, func(p *pack) error {
			keys[anyMail] = max(keys[anyMail], p.last[:min(len(p.last), stampWidth)])
			return p.eachTerm(func(term []byte) { note(cmp.Or(string(bytes.TrimRight(term, " ")), "?"), p.last) })
		})
		whole = whole && err == nil
	}
	if !whole || moved != nil {
		return nil
	}
	return keys
}

const stampWidth = len("2027-01-02T06-40-42.076Z")
