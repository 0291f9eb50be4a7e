//go:build unix

package formats

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/claims"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A query is a command, and the keys of its result that depend on the date, on
// the node, or on the program's own words.
type query struct{ command, changing string }

var queries = []query{
	{"who", "last_seen stale unreachable listening wake status task"},
	{"inbox --as web-2", ""},
	{"sent --as api", "machine"},
	{"search Text", ""},
	{"context list", "modified"},
	{"context get api--design", ""},
	{"tasks --all", "online reason"},
	{"steers paused", ""},
	{"tasks --reports --all", ""},
	{"logs paused", ""},
	{"needs", ""},
	{"train --all", ""},
	{"train log broken", "file"},
	{"lead status", "online reason"},
	{"chat --history --last -1", ""},
	{"orders --all", "reason online"},
	{"decisions list --all", ""},
	{"checklist list --all", ""},
	{"memo list --all", ""},
	{"approve", ""},
	{"key show", ""},
	{"secret list", ""},
	{"prompts show task.recorded", "default when rules diff outdated"},
	{"instructions show", ""},
	{"memory show", "cap"},
	{"memory log", ""},
	{"skill list", "path"},
	{"standing show release-log", "online today_nanos month_nanos"},
	{"standing activity release-log", ""},
	{"author list", ""},
	{"author library", ""},
	{"config get agents.max", "help default"},
	{"repo list", ""},
	{"machines", "online last_seen pending via offer"},
}

// only picks the rows that count: a closed draft expires, and the rest of the library is the program's own.
var only = map[string]string{"author list": `"closed":false`, "author library": `"my-triage"`}

// results gives each query's answer as lines of "command: path = value". A later
// version may add lines, and must keep these.
func results(m nodetest.Machine, asOf time.Time) (lines []string) {
	add := func(name, changing string, encoded []byte) {
		var value any
		m.Must(json.Unmarshal([]byte(strings.ReplaceAll(string(encoded), m.Dir, madeIn+"/desk")), &value))
		if rows, ok := value.([]any); ok {
			value = slices.DeleteFunc(rows, func(row any) bool {
				encoded, _ := json.Marshal(row) // it has just been decoded
				return !strings.Contains(string(encoded), only[name])
			})
		}
		lines = flatten(lines, name+": ", value, strings.Fields(changing))
	}
	for _, q := range queries {
		add(q.command, q.changing, []byte(m.Fleet(append(strings.Fields(q.command), "--json")...)))
	}

	// No claim lasts over a week, so these are read as of the day that they were made.
	fleet, err := fleetfs.Open(m.Path("shop"))
	m.Must(err)
	defer fleet.Close()
	var records []protocol.Record
	for _, stored := range fleet.PlainRecords(claims.Group) {
		records = append(records, stored.Record)
	}
	encoded, err := json.Marshal(state.Claims(records, asOf))
	m.Must(err)
	add("claims", "", encoded)
	return lines
}

func flatten(lines []string, path string, value any, without []string) []string {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if !slices.Contains(without, key) {
				lines = flatten(lines, path+"."+key, value[key], without)
			}
		}
	case []any:
		for i, item := range value {
			lines = flatten(lines, fmt.Sprintf("%s[%d]", path, i), item, without)
		}
	case nil:
	default:
		if value != "" {
			encoded, _ := json.Marshal(value) // it has just been decoded
			lines = append(lines, path+" = "+string(encoded))
		}
	}
	return lines
}
