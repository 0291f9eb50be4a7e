package protocol_test

import (
	"path"
	"reflect"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/protocol"
)

func FuzzParseCard(f *testing.F) {
	f.Add([]byte("name: a\nrole: \"x \\\" y\" # c\nstatus: busy\nother: 'it''s'\n"))
	f.Add([]byte("\xff\xfes\x00t\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		card, err := protocol.ParseCard("a", data)
		written, unwritable := card.Encode()
		if err != nil || unwritable != nil || protocol.CheckText("", protocol.Text(data), protocol.MaxHeader) != nil {
			return
		}
		if again, err := protocol.ParseCard("a", written); err != nil || !reflect.DeepEqual(again, card) {
			t.Fatalf("%#v reads back as %#v, %v", card, again, err)
		}
	})
}

func FuzzParseMessage(f *testing.F) {
	f.Add("2027-01-02T06-40-42.076Z--a--1f.md", []byte("---\nto: b\nsubject: 'x'\nattachments: \"context/a--b sha256:00\"\n---\nsee context/a--b.md\n"))
	f.Add("note.sync-conflict-1.md", []byte("\n---\r\nfrom: a\r\n---"))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		m, err := protocol.ParseMessage(protocol.MessageName(name), data)
		if err != nil {
			return
		}
		if !protocol.ValidName(m.From) {
			t.Fatalf("the sender %q would be printed unescaped", m.From)
		}
		paths := protocol.ContextMentions(m.Body)
		for _, attachment := range m.Attachments {
			paths = append(paths, attachment.Path)
		}
		for _, named := range paths {
			if path.Dir(named) != protocol.ContextDir || strings.ContainsAny(named, " \\\n") {
				t.Fatalf("%q is outside context/", named)
			}
		}
	})
}

func FuzzParseRecord(f *testing.F) {
	f.Add([]byte("kind: claim\nid: 1f\nby: a\ncreated: 2027-01-02T06:40:42Z\nsigner: AA==\nsignature: AA==\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, _, err := protocol.VerifyRecord("shop", data); err == nil {
			t.Fatal("a signature was forged")
		}
		if record, err := protocol.ParseRecord(data); err == nil && strings.ContainsAny(record.FileName(), `/\`) {
			t.Fatalf("%q is a path", record.FileName())
		}
	})
}

func FuzzGlobsOverlap(f *testing.F) {
	f.Add("src/{a,b}/**", "**/*.go")
	f.Add("{{a,b},{c,d}}{1,2,3,4,5,6,7,8}{1,2,3,4,5,6,7,8}", "}{,")
	f.Fuzz(func(t *testing.T, a, b string) {
		if len(a)+len(b) > 200 {
			return
		}
		if !protocol.GlobsOverlap(a, a) || protocol.GlobsOverlap(a, b) != protocol.GlobsOverlap(b, a) {
			t.Fatal("overlap must be reflexive and symmetric")
		}
	})
}
