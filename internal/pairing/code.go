// Package pairing defines the code that one machine prints and another is
// given, and what the two then say to each other. It does no I/O.
package pairing

import (
	"bytes"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"net/netip"
	"strings"
	"time"
	"unicode"

	"github.com/fleetfs/fleet/protocol"
)

// The start of a code tells a person what accepting it means.
const (
	ownerPrefix = "fleet-own-"
	guestPrefix = "fleet-guest-"
)

const (
	format       = 1
	checksumSize = 4
	longestCode  = 2000
	// In the list of addresses, these lengths stand for an IP address and a
	// port. Text is told from them by the top bit.
	ipv4Size, ipv6Size, textMark = 4 + 2, 16 + 2, 0x80
)

var (
	errNotACode = errors.New("that is not a pairing code: run `fleet invite` on the other machine, and paste what it prints")
	errDamaged  = errors.New("the code is damaged or cut short: copy all of it again")
	errNewer    = errors.New("the code is from a newer fleet: upgrade this machine")
)

// A Code is an invitation, as it is handed over.
type Code struct {
	Device    [32]byte // pins the inviter
	Secret    Secret
	Expires   time.Time
	Internet  bool   // the inviter can be found through public discovery
	Fleet     string // for a guest, the one fleet; for the owner's own machine, empty
	Addresses []string
}

type header struct {
	Format   uint8
	Internet bool
	Expires  uint32
	Device   [32]byte
	Secret   Secret
}

func alphabet() *base32.Encoding {
	return base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)
}

// String spells the code as one word.
func (c Code) String() string {
	data, _ := binary.Append(nil, binary.BigEndian, header{format, c.Internet, uint32(c.Expires.Unix()), c.Device, c.Secret}) // good until 2106
	data = appendText(data, c.Fleet)
	for _, address := range c.Addresses {
		if parsed, err := netip.ParseAddrPort(address); err == nil && parsed.Addr().Zone() == "" {
			packed, _ := parsed.MarshalBinary()
			data = append(append(data, byte(len(packed))), packed...)
		} else {
			data = appendText(data, address)
		}
	}
	return c.prefix() + alphabet().EncodeToString(append(data, checksum(data)...))
}

func (c Code) prefix() string {
	if c.Fleet != "" {
		return guestPrefix
	}
	return ownerPrefix
}

func appendText(data []byte, text string) []byte {
	return append(append(data, textMark|byte(len(text))), text...)
}

func checksum(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:checksumSize]
}

// ParseCode reads a code as it was pasted: wrapped over lines, quoted, in any
// case, or with the command before it.
func ParseCode(pasted string) (Code, error) {
	if len(pasted) > longestCode {
		return Code{}, errNotACode
	}
	text := strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, protocol.Text([]byte(pasted)))
	for _, prefix := range []string{ownerPrefix, guestPrefix} {
		if _, body, found := strings.Cut(text, prefix); found {
			code, err := decode(body)
			if err == nil && code.prefix() != prefix {
				return Code{}, errDamaged
			}
			return code, err
		}
	}
	return Code{}, errNotACode
}

func decode(text string) (Code, error) {
	data, err := alphabet().DecodeString(text)
	end := len(data) - checksumSize
	if err != nil || end < 1 || !bytes.Equal(data[end:], checksum(data[:end])) || alphabet().EncodeToString(data) != text {
		return Code{}, errDamaged
	}
	if data[0] != format {
		return Code{}, errNewer
	}
	var h header
	size, err := binary.Decode(data[:end], binary.BigEndian, &h)
	if err != nil {
		return Code{}, errDamaged
	}
	items, ok := decodeItems(data[size:end])
	if !ok || len(items) == 0 || items[0] != "" && protocol.CheckTopic(items[0]) != nil {
		return Code{}, errDamaged
	}
	return Code{h.Device, h.Secret, time.Unix(int64(h.Expires), 0), h.Internet, items[0], items[1:]}, nil
}

func decodeItems(data []byte) (items []string, ok bool) {
	for len(data) > 0 {
		size, isText := int(data[0]&^textMark), data[0]&textMark != 0
		if size >= len(data) {
			return nil, false
		}
		item := data[1 : 1+size]
		var address netip.AddrPort
		switch {
		case isText:
			items = append(items, string(item))
		case (size == ipv4Size || size == ipv6Size) && address.UnmarshalBinary(item) == nil:
			items = append(items, address.String())
		default:
			return nil, false
		}
		data = data[1+size:]
	}
	return items, true
}
