package protocol_test

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"github.com/fleetfs/fleet/protocol"
)

var (
	anyName = rapid.StringMatching(`[a-z0-9][a-z0-9-]{0,39}`)
	anyID   = rapid.OneOf(rapid.StringMatching(`[0-9a-f]{6,16}`), rapid.SampledFrom([]string{"036211", "5e6890"}))
	anyTime = rapid.Map(rapid.Int64Range(0, 4e12), func(ms int64) protocol.Timestamp { return protocol.At(time.UnixMilli(ms)) })
	awkward = rapid.SampledFrom([]string{
		"null", "true", "no", "~", "1.10", "---", "\n---\n", "--", "@x", " ", "#", " # ", ": ", `"`, "'", `\`, "\n", "\t", "\r",
		"\x1b[2J", "\x7f", "\u0085", "\u00a0", "\u2028", "\uFEFF", "\uFFFF", "🎨", "é", "|", ">", "- ", "{a}", "*x", "&x", "2027-01-02",
	})
	anyText = rapid.Map(rapid.SliceOfN(rapid.OneOf(awkward, rapid.StringN(0, 8, -1)), 0, 4), func(parts []string) string {
		return strings.ReplaceAll(strings.Join(parts, ""), "\x00", "")
	})
)

// readsBack checks flat lines against the strict reader and a YAML parser.
func readsBack(t *rapid.T, lines string, want map[string]string) {
	strict, err := strictFields(lines)
	if err != nil {
		t.Fatal(err)
	}
	var parsed map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(lines), &parsed); err != nil {
		t.Fatalf("not YAML: %v\n%s", err, lines)
	}
	for key, value := range want {
		if strict[key] != value {
			t.Fatalf("%s: the strict reader got %q, want %q", key, strict[key], value)
		}
		if node := parsed[key]; value != "" && (node.Value != value || node.Tag != "!!str") {
			t.Fatalf("%s: YAML got %s %q, want the string %q", key, node.Tag, node.Value, value)
		}
	}
}

// savedAs returns a file as editors and PowerShell save it.
func savedAs(t *rapid.T, data []byte) []byte {
	text := string(data)
	if !strings.Contains(text, "\r") && rapid.Bool().Draw(t, "crlf") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	saved, err := rapid.SampledFrom([]func([]byte) ([]byte, error){
		unicode.UTF8.NewEncoder().Bytes, unicode.UTF8BOM.NewEncoder().Bytes,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes,
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes,
	}).Draw(t, "encoding")([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestEveryCardReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		card := protocol.Card{
			Name: anyName.Draw(t, "name"), Role: anyText.Draw(t, "role"), Tool: anyText.Draw(t, "tool"), Machine: anyText.Draw(t, "machine"),
			Orchestrator: rapid.Bool().Draw(t, "orchestrator"), Status: rapid.SampledFrom(protocol.Statuses()).Draw(t, "status"),
			Task: anyText.Draw(t, "task"), Joined: anyTime.Draw(t, "joined"), LastSeen: anyTime.Draw(t, "seen"),
			Extra: protocol.Fields{{Key: "from_a_newer_version", Value: anyText.Draw(t, "extra")}},
		}
		data, err := card.Encode()
		if err != nil {
			t.Fatal(err)
		}
		readsBack(t, string(data), map[string]string{
			"name": card.Name, "role": card.Role, "tool": card.Tool, "machine": card.Machine, "status": string(card.Status), "task": card.Task,
			"joined": string(card.Joined), "last_seen": string(card.LastSeen), "orchestrator": map[bool]string{true: "true"}[card.Orchestrator],
		})
		if got, err := protocol.ParseCard(card.Name, savedAs(t, data)); err != nil || !reflect.DeepEqual(got, card) {
			t.Fatalf("got %#v, %v\nwant %#v", got, err, card)
		}
	})
}

func TestEveryMessageReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := protocol.Message{
			ID: anyID.Draw(t, "id"), From: anyName.Draw(t, "from"), To: anyName.Draw(t, "to"), Subject: anyText.Draw(t, "subject"),
			Type: rapid.SampledFrom(protocol.Types()).Draw(t, "type"), Priority: rapid.SampledFrom(protocol.Priorities()).Draw(t, "priority"),
			ReplyTo: rapid.OneOf(anyID, rapid.Just("")).Draw(t, "reply"), Via: rapid.OneOf(anyName, rapid.Just("")).Draw(t, "via"),
			Created: anyTime.Draw(t, "created"), Body: protocol.TrimBody(anyText.Draw(t, "body")),
		}
		for _, file := range rapid.SliceOfN(anyText, 0, 2).Draw(t, "files") {
			m.Attachments = append(m.Attachments, protocol.NewAttachment(m.From, file, []byte(file)))
		}
		data, err := m.Encode()
		if err != nil {
			t.Fatal(err)
		}
		header, body, err := strictMessage(string(data))
		if err != nil || !strings.HasPrefix(body, m.Body) {
			t.Fatalf("the body reads back as %q, %v", body, err)
		}
		readsBack(t, header, map[string]string{
			"id": m.ID, "from": m.From, "to": m.To, "type": string(m.Type), "subject": m.Subject, "reply_to": m.ReplyTo, "created": string(m.Created),
		})
		if parts := strictFileName.FindStringSubmatch(string(m.Name())); parts == nil || parts[1] != m.From || parts[2] != m.ID {
			t.Fatalf("the name %s splits as %q", m.Name(), parts)
		}
		m.Body = strings.ReplaceAll(m.Body, "\r\n", "\n")
		if got, err := protocol.ParseMessage(m.Name(), savedAs(t, data)); err != nil || !reflect.DeepEqual(got, m) || m.Name().Created() != m.Created {
			t.Fatalf("got %#v, %v\nwant %#v", got, err, m)
		}
	})
}

func TestASignatureCoversEveryByteAndTheFleet(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	rapid.Check(t, func(t *rapid.T) {
		record := protocol.Record{
			Kind: "claim", ID: anyID.Draw(t, "id"), By: anyName.Draw(t, "by"), Created: anyTime.Draw(t, "created"),
			Fields: protocol.Fields{{Key: "why", Value: anyText.Draw(t, "why") + "\nsignature: forged"}},
		}
		signed, signErr := record.Sign("shop", private)
		plain, encodeErr := record.Encode()
		got, signer, err := protocol.VerifyRecord("shop", append(signed[:len(signed):len(signed)], "why: appended\n"...))
		if err := cmp.Or(signErr, encodeErr, err); err != nil || !signer.Equal(public) || !reflect.DeepEqual(got, record) {
			t.Fatalf("got %#v, %v", got, err)
		}
		if _, _, err := protocol.VerifyRecord("shop", plain); !errors.Is(err, protocol.ErrUnsigned) {
			t.Fatalf("an unsigned record gave %v", err)
		}
		if _, _, err := protocol.VerifyRecord("other", signed); err == nil {
			t.Fatal("it verifies in another fleet")
		}
		signed[rapid.IntRange(0, len(plain)).Draw(t, "at")] ^= 1
		if _, _, err := protocol.VerifyRecord("shop", signed); err == nil {
			t.Fatal("it verifies after a change")
		}
	})
}

func TestEveryMachineNamesOneOrchestrator(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var cards []protocol.Card
		var takeovers []protocol.Takeover
		for _, name := range []string{"a", "b", "c", "d"} {
			cards = append(cards, protocol.Card{Name: name, Orchestrator: true, Joined: rapid.SampledFrom([]protocol.Timestamp{"2027-01-02T06:40:42.076Z", "2027-01-02 09:00:00Z", ""}).Draw(t, "joined")})
			takeovers = append(takeovers, protocol.Takeover{Epoch: rapid.IntRange(0, 2).Draw(t, "epoch"), Name: name})
		}
		here := protocol.Orchestrator(cards, takeovers)
		there := protocol.Orchestrator(rapid.Permutation(cards).Draw(t, "cards"), rapid.Permutation(append(takeovers, takeovers...)).Draw(t, "takeovers"))
		if here == "" || here != there {
			t.Fatalf("%q here, %q there", here, there)
		}
	})
}
