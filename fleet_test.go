package fleet_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fleetfs/fleet"
	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// vectors returns the examples of PROTOCOL.md, by the label after their language.
func vectors() map[string]string {
	blocks := map[string]string{}
	for _, match := range regexp.MustCompile("(?ms)^```[a-z]+ (\\S+)\n(.*?)^```$").FindAllStringSubmatch(fleet.ProtocolText, -1) {
		blocks[match[1]] = match[2]
	}
	return blocks
}

func eachCase(t *testing.T, label string, check func(given, want string)) {
	t.Helper()
	if vectors()[label] == "" {
		t.Fatalf("PROTOCOL.md has no block of %s", label)
	}
	for line := range strings.Lines(vectors()[label]) {
		given, want, _ := strings.Cut(line, "=>")
		check(strings.TrimSpace(given), strings.TrimSpace(want))
	}
}

func TestTheTitleHoldsTheVersion(t *testing.T) {
	if title := fmt.Sprintf("# Fleet protocol, version %d\n", protocol.Version); !strings.HasPrefix(fleet.ProtocolText, title) {
		t.Errorf("PROTOCOL.md must start with %q, by which init knows its age", title)
	}
}

func TestValueVectors(t *testing.T) {
	eachCase(t, "values", func(line, want string) {
		err := json.Unmarshal([]byte(want), &want)
		if got := protocol.ParseFields([]byte(line)).Get("subject"); err != nil || got != want {
			t.Errorf("%s: got %q, want %q (%v)", line, got, want, err)
		}
	})
}

func TestNameVectors(t *testing.T) {
	eachCase(t, "names", func(file, want string) {
		name := protocol.MessageName(file)
		if got := cmp.Or(name.From(), "-") + " " + name.ID(); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	})
}

func TestFileVectorsAreWhatWeWrite(t *testing.T) {
	checked := 0
	for name, text := range vectors() {
		var written []byte
		var err error
		switch {
		case strings.HasPrefix(name, "agents/"):
			card, _ := protocol.ParseCard(strings.TrimSuffix(path.Base(name), ".yml"), []byte(text))
			written, err = card.Encode()
		case strings.HasPrefix(name, "inbox/"):
			message, _ := protocol.ParseMessage(protocol.MessageName(path.Base(name)), []byte(text))
			written, err = message.Encode()
		case strings.HasPrefix(name, "records/claims/"):
			record, _ := protocol.ParseRecord([]byte(text))
			claim, _ := state.ClaimOf(record)
			written, err = claim.Record(record.Created.Time(), nil).Encode()
		default:
			continue
		}
		if checked++; err != nil || string(written) != text {
			t.Errorf("%s: we write (%v)\n%s", name, err, written)
		}
	}
	if checked < 4 {
		t.Errorf("only %d examples were found", checked)
	}
}

func TestFileVectorsMakeAFleet(t *testing.T) {
	dir := t.TempDir()
	for name, text := range vectors() {
		if file := filepath.Join(dir, name); strings.Contains(name, "/") {
			if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil {
				t.Fatal(err)
			}
		}
	}
	folder, err := fleetfs.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	folder.OnProblem = func(problem fleetfs.Problem) { t.Error(problem) }
	history := folder.History()
	defer history.Close()

	thread, err := history.Thread("", "9f3c")
	if err != nil || len(thread) != 2 || thread[1].Body != "Merged." || len(history.Awaited("orch")) != 0 {
		t.Fatalf("the thread is %+v, %v", thread, err)
	}
	attachment := thread[1].Attachments[0]
	if _, data, err := folder.ReadContext(attachment.Path); err != nil || protocol.NewAttachment("api", "tests.log", data) != attachment {
		t.Errorf("the attachment holds %q, %v", data, err)
	}
	if packed, err := history.Find("", "61044d"); err != nil || !packed[0].Handled || packed[0].Body != "Ready." {
		t.Errorf("the packed message is %+v, %v", packed, err)
	}
	if found := history.Search(func(mail fleetfs.Mail) bool { return mail.Subject == "hello" }); len(found) != 1 {
		t.Errorf("a search of the pack finds %+v", found)
	}
	claims := state.Claims([]protocol.Record{folder.PlainRecords("claims")[0].Record}, time.Date(2027, 1, 2, 7, 0, 0, 0, time.UTC))
	if len(claims) != 1 || claims[0].State != state.ClaimHeld {
		t.Errorf("the claims are %+v", claims)
	}
}
