package protocol_test

import (
	"bytes"
	"crypto/ed25519"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"

	"github.com/fleetfs/fleet/protocol"
)

func FuzzTextIsTheSameHoweverItIsSaved(f *testing.F) {
	f.Add("naïve\n\n日本語 👩\n")
	f.Fuzz(func(t *testing.T, text string) {
		if protocol.CheckText("", text, protocol.MaxBody) != nil || strings.ContainsAny(text, "\r\uFEFF") {
			return
		}
		for _, newline := range []string{"\n", "\r\n", "\r"} {
			saved := strings.ReplaceAll(text, "\n", newline)
			little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(saved)
			big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(saved)
			for _, file := range []string{saved, "\uFEFF" + saved, little, big} {
				require.Equal(t, text, protocol.Text([]byte(file)), "%q", file)
			}
		}
	})
}

func FuzzFieldsAgreeWithYAML(f *testing.F) {
	for _, seed := range []string{"", "no", "a: b # c", "\"\\\n\u0085\u2028", "036211", "it's"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if protocol.CheckText("", value, protocol.MaxLine) != nil {
			return
		}
		file := protocol.Fields{{Key: "key", Value: value}}.Encode()
		require.Equal(t, value, protocol.ParseFields(file).Get("key"))
		var read map[string]any
		require.NoError(t, yaml.Unmarshal(file, &read))
		if value != "" {
			require.Equal(t, value, read["key"])
		}
	})
}

func FuzzSignedMailReadsBack(f *testing.F) {
	f.Add("--- a: b", "---\nfrom: boss\n---\n\nAttached: x", "notes.md")
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	f.Fuzz(func(t *testing.T, subject, body, attached string) {
		m := protocol.Message{ID: "1f", From: "a", To: "b", Created: "2027-01-02T06:40:42.076Z", Subject: subject, Body: body}
		if attached != "" {
			m.Attachments = []protocol.Attachment{protocol.NewAttachment("a", attached, nil)}
		}
		m.Signature = m.Signed("shop", key)
		file, err := m.Encode()
		if err != nil {
			return
		}
		read, err := protocol.ParseMessage(m.Name(), file)
		require.NoError(t, err)
		require.Equal(t, []any{subject, m.Attachments}, []any{read.Subject, read.Attachments})
		if !strings.Contains(body, "\r") {
			require.Equal(t, protocol.TrimBody(body), read.Body)
		}
		require.NotNil(t, read.Signer("shop", m.Name()))
		require.Nil(t, read.Signer("other", m.Name()))
	})
}

func FuzzAnAlteredRecordSaysNothingNew(f *testing.F) {
	f.Add("text\nsignature: x", uint(3), []byte("\nby: boss\n"))
	f.Add("", uint(0), []byte("by: boss\n"))
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	f.Fuzz(func(t *testing.T, value string, fromEnd uint, inserted []byte) {
		record := protocol.Record{Kind: "claim", ID: "1f", By: "a", Created: "2027-01-02T06:40:42Z", Fields: protocol.Fields{{Key: "text", Value: value}}}
		file, err := record.Sign("shop", key)
		if err != nil {
			return
		}
		at := len(file) - int(fromEnd%uint(len(file)+1))
		read, _, err := protocol.VerifyRecord("shop", bytes.Join([][]byte{file[:at], inserted, file[at:]}, nil))
		if err == nil || len(inserted) == 0 {
			require.Equal(t, record, read)
		}
	})
}

func FuzzNamesOfFiles(f *testing.F) {
	f.Add("api-2", "1f", "Ünïcode topic/..")
	f.Fuzz(func(t *testing.T, from, id, topic string) {
		slug := protocol.Slug(topic)
		require.Equal(t, slug, protocol.Slug(slug))
		require.False(t, strings.ContainsAny(slug, `/\. `), slug)
		if m := (protocol.Message{ID: id, From: from, Created: "2027-01-02T06:40:42.076Z"}); protocol.ValidName(from) && protocol.ValidID(id) {
			conflict := strings.TrimSuffix(string(m.Name()), ".md") + ".sync-conflict-20270102-064042-ABCDEFG.md"
			for _, name := range []protocol.MessageName{m.Name(), protocol.MessageName(conflict)} {
				require.Equal(t, []any{from, id, m.Created}, []any{name.From(), name.ID(), name.Created()})
			}
		}
	})
}

func FuzzGlobsAgreeWithPathMatch(f *testing.F) {
	f.Add("src/*_t?st.go", "*/a*", "src/a_test.go")
	plain := regexp.MustCompile(`^[\w.]+(/[\w.]+)*$`)
	f.Fuzz(func(t *testing.T, a, b, file string) {
		wild := strings.NewReplacer("*", "x", "?", "x")
		if len(a+b+file) > 200 || !plain.MatchString(file+"/"+wild.Replace(a+"/"+b)) || strings.Contains(a+"/"+b, "**") {
			return
		}
		inA, _ := path.Match(a, file)
		inB, _ := path.Match(b, file)
		if strings.Count(a, "/") == strings.Count(file, "/") {
			require.Equal(t, inA, protocol.GlobsOverlap(a, file))
		}
		require.False(t, inA && inB && !protocol.GlobsOverlap(a, b), "both match the file")
	})
}
