// Package definition reads and checks the document that describes a standing agent.
package definition

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// MaxSize is the largest Definition, in bytes. One record holds it.
const MaxSize = 96 << 10

// A Definition is all that a standing agent is, and all that it may do.
type Definition struct {
	SchemaVersion float64 `json:"schema_version"`
	Description   string  `json:"description"`
	Instructions  string  `json:"instructions_md"`
	Config        `json:"config"`
}

// Config names the agent, and holds its policy.
type Config struct {
	Name   string `json:"name"`
	Policy `json:"x-agentsfleet"`
}

// A Policy says when an agent runs, and what it can reach.
type Policy struct {
	Triggers     []Trigger `json:"triggers"`
	Tools        []Tool    `json:"tools"`
	Budget       Budget    `json:"budget"`
	Model        string    `json:"model,omitempty"`
	Credentials  []string  `json:"credentials,omitempty"`
	Repositories []string  `json:"repositories,omitempty"`
}

// A Budget caps spending for each day and, optionally, each month.
type Budget struct {
	Daily   Nanos `json:"daily_nanos"`
	Monthly Nanos `json:"monthly_nanos,omitempty"`
}

// Nanos is an amount of nanodollars, in decimal digits.
type Nanos string

// Int returns the amount, or 0 if there is none.
func (n Nanos) Int() int64 {
	amount, _ := strconv.ParseInt(string(n), 10, 64) // checked by Parse
	return amount
}

// Dollars spells nanodollars for people.
func Dollars(nanos int64) string {
	if nanos%1e7 != 0 && nanos < 1e8 {
		return "$" + strconv.FormatFloat(float64(nanos)/1e9, 'f', -1, 64)
	}
	return fmt.Sprintf("$%.2f", float64(nanos)/1e9)
}

// A Tool is one entry of the allow-list.
type Tool string

// The tools.
const (
	MemoryRecall Tool = "memory_recall"
	MemoryStore  Tool = "memory_store"
	MemoryForget Tool = "memory_forget"
	ReadFiles    Tool = "read_files"
	Shell        Tool = "shell"
	Web          Tool = "web"
	AskPerson    Tool = "ask_person"
	ApprovedRun  Tool = "approved_run"
)

// Tools lists every Tool.
func Tools() []Tool {
	return []Tool{MemoryRecall, MemoryStore, MemoryForget, ReadFiles, Shell, Web, AskPerson, ApprovedRun}
}

// Allows reports whether a tool is on the list.
func (p Policy) Allows(tool Tool) bool { return slices.Contains(p.Tools, tool) }

// The types of trigger, and the sources of a mention.
const (
	Cron    = "cron"
	Webhook = "webhook"
	Mention = "mention"

	Slack   = "slack"
	Discord = "discord"
)

// A Trigger starts runs. Its type says which of the other fields it has.
type Trigger struct {
	Type string `json:"type"`

	Schedule string `json:"schedule,omitempty"`
	Timezone string `json:"timezone,omitempty"`
	Message  string `json:"message,omitempty"`

	Source         string    `json:"source,omitempty"`
	Events         []string  `json:"events,omitempty"`
	Repositories   []string  `json:"repositories,omitempty"`
	CredentialName string    `json:"credential_name,omitempty"`
	Verifier       *Verifier `json:"verifier,omitempty"`

	Channels []string `json:"channels,omitempty"`
}

// A Verifier says how a webhook's body is signed.
type Verifier struct {
	Scheme string `json:"scheme"`
	Header string `json:"header"`
}

// The schemes. Each is an HMAC-SHA256 of the body.
const (
	HexScheme    = "body-hex-sha256"
	Base64Scheme = "body-base64-sha256"
)

// Signature returns a webhook's verifier, which is GitHub's unless it names one.
func (t Trigger) Signature() Verifier {
	return *cmp.Or(t.Verifier, &Verifier{HexScheme, "X-Hub-Signature-256"})
}

// Secrets names what the host needs for a trigger: the key of a webhook, or the
// tokens of a bot. The agent gets none of them.
func (t Trigger) Secrets() []string {
	switch {
	case t.Type == Webhook:
		return []string{cmp.Or(t.CredentialName, t.Source)}
	case t.Source == Slack:
		return []string{"SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"}
	case t.Source == Discord:
		return []string{"DISCORD_BOT_TOKEN"}
	}
	return nil
}

// JSON returns the Definition in the one form in which it is shown and saved.
func (d Definition) JSON() string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(d) // text always encodes
	return strings.TrimSpace(text.String())
}

// Blank returns the Definition from which a chat starts.
func Blank() Definition {
	return Definition{
		SchemaVersion: 1,
		Config:        Config{"new-agent", Policy{Triggers: []Trigger{}, Tools: []Tool{}, Budget: Budget{Daily: "1000000000"}}},
	}
}

// Inbox returns the agent name that goes with a Definition's name.
func Inbox(name string) string {
	if protocol.CheckNewName(name) == nil && name != state.Lead && name != state.Person {
		return name
	}
	stem := cmp.Or(protocol.Slug(name), "agent")
	return strings.TrimRight(stem[:min(len(stem), 30)], "-") + "-" + protocol.DerivedID(name)[:8]
}
