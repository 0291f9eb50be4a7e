package autostart

import (
	"cmp"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/testbin"
)

const awkward = `/home/Zoë & co/100% "real" <$dir>`

func awkwardNode(daemon string) node {
	return node{name: "fleet", daemon: daemon, userHome: "/home/zoe", uid: 501, variables: []variable{{"FLEET_ROOT", awkward}}}
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	analyze := testbin.Need(t, "systemd-analyze")
	dir := t.TempDir()
	daemon := filepath.Join(dir, "100% of fleetd")
	entry := awkwardNode(daemon).systemd(dir)
	entry.enable, entry.linger = nil, nil
	if err := cmp.Or(os.WriteFile(daemon, nil, 0o755), entry.Install(t.Context(), nil)); err != nil {
		t.Fatal(err)
	}
	verify := exec.Command(analyze, "verify", "--man=no", entry.File)
	verify.Env = []string{"SYSTEMD_LOG_LEVEL=debug"} // prints the unit as it was read
	output, err := verify.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "Environment: FLEET_ROOT="+awkward+"\n") {
		t.Errorf("%v\n%s\n%s", err, entry.content, output[max(0, len(output)-3000):])
	}
}

func TestThePlistKeepsTextAsText(t *testing.T) {
	var plist struct {
		Program []string `xml:"dict>array>string"`
		Values  []string `xml:"dict>dict>string"`
	}
	err := xml.Unmarshal([]byte(awkwardNode(awkward).launchd().content), &plist)
	if err != nil || !slices.Equal(plist.Program, []string{awkward, "run", "--quiet"}) || !slices.Equal(plist.Values, []string{awkward}) {
		t.Errorf("%+v, %v", plist, err)
	}
}

func TestTheStartupScriptExpandsNothing(t *testing.T) {
	n := node{name: "fleet", daemon: "fleetd.exe", variables: []variable{{"FLEET_ROOT", `C:\100% & more`}, {"PATH", "x"}}}
	if got := n.startupFolder("").content; !strings.HasSuffix(got, "set \"FLEET_ROOT=C:\\100%% & more\"\r\n\"fleet.exe\" up\r\n") {
		t.Errorf("%q", got)
	}
}
