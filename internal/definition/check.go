package definition

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/schedule"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

const (
	policyPath   = "config.x-agentsfleet."
	mostTriggers = 8
	nameLetters  = "abcdefghijklmnopqrstuvwxyz0123456789-"
)

// CheckName explains why a text cannot name an agent or a library entry, if it cannot.
func CheckName(name string) error {
	if name == "" || len(name) > 64 || strings.Trim(name, nameLetters) != "" {
		return fmt.Errorf("%.70q is not 1 to 64 of a-z, 0-9 and -", name)
	}
	return nil
}

// problems gathers all that is wrong, so that one edit can mend it.
type problems []string

func (p *problems) add(path string, err error) {
	if err != nil {
		*p = append(*p, path+": "+err.Error())
	}
}

func (p *problems) unless(ok bool, path, format string, args ...any) {
	if !ok {
		p.add(path, fmt.Errorf(format, args...))
	}
}

// Check explains what is wrong with a Definition, if anything is.
func (d Definition) Check() error {
	var p problems
	p.unless(d.SchemaVersion == 1, "schema_version", "must be 1")
	p.unless(strings.TrimSpace(d.Description) != "", "description", "is required")
	p.add("config.name", CheckName(d.Name))
	p.add(policyPath+"budget.daily_nanos", d.Budget.Daily.check())
	if d.Budget.Monthly != "" {
		p.add(policyPath+"budget.monthly_nanos", d.Budget.Monthly.check())
	}
	p.unless(d.Model == "" || home.IsWord(d.Model), policyPath+"model", "%.60q cannot name a model", d.Model)
	for i, tool := range d.Tools {
		p.unless(slices.Contains(Tools(), tool), fmt.Sprintf("%stools[%d]", policyPath, i), "unknown tool %.60q: use %v", tool, Tools())
	}
	for i, name := range d.Credentials {
		at := fmt.Sprintf("%scredentials[%d]", policyPath, i)
		p.add(at, lead.CheckSecretName(name))
		p.unless(!strings.HasPrefix(state.SecretVariable(name), "FLEET_"), at, "a variable that starts with FLEET_ is fleet's own")
	}
	p.words(policyPath+"repositories", d.Repositories, 64)
	p.unless(len(d.Triggers) <= mostTriggers, policyPath+"triggers", "has %d, and the limit is %d", len(d.Triggers), mostTriggers)
	for i, trigger := range d.Triggers {
		p.trigger(fmt.Sprintf("%striggers[%d].", policyPath, i), trigger)
	}
	p.add("the Definition", protocol.CheckText("whole", d.JSON(), MaxSize))
	if p == nil {
		return nil
	}
	return errors.New(strings.Join(p, "; "))
}

func (n Nanos) check() error {
	if n == "" {
		return errors.New("is required")
	} else if strconv.FormatInt(n.Int(), 10) != string(n) || n.Int() <= 0 || len(n) > 18 {
		return fmt.Errorf(`%.60q is not a positive whole number of nanodollars: $1 is "1000000000"`, n)
	}
	return nil
}

// words checks a list that may be left out, but not left empty.
func (p *problems) words(path string, list []string, most int) {
	filled := list == nil || len(list) > 0 || path == policyPath+"repositories"
	p.unless(len(list) <= most && filled, path, "must have 1 to %d entries", most)
	for i, word := range list {
		p.unless(home.IsWord(word), fmt.Sprintf("%s[%d]", path, i), "%.60q is not one word", word)
	}
}

func (p *problems) trigger(at string, t Trigger) {
	p.keysOfType(at, t)
	switch t.Type {
	case Cron:
		_, zoneErr := schedule.Zone(t.Timezone)
		_, err := schedule.Parse(t.Schedule, "UTC")
		p.add(at+"timezone", zoneErr)
		p.add(at+"schedule", err)
	case Webhook:
		p.add(at+"source", CheckName(t.Source))
		p.add(at+"credential_name", lead.CheckSecretName(t.Secrets()[0]))
		p.words(at+"events", t.Events, 16)
		p.words(at+"repositories", t.Repositories, 64)
		p.unless(t.Verifier != nil || t.Source == "github", at+"verifier", "is required, unless the source is github")
		signature := t.Signature()
		known := signature.Scheme == HexScheme || signature.Scheme == Base64Scheme
		p.unless(known, at+"verifier.scheme", "use %s or %s", HexScheme, Base64Scheme)
		isHeader := signature.Header != "" && strings.Trim(strings.ToLower(signature.Header), nameLetters) == ""
		p.unless(isHeader, at+"verifier.header", "must name an HTTP header")
	case Mention:
		p.unless(t.Source == Slack || t.Source == Discord, at+"source", "use %s or %s", Slack, Discord)
		p.words(at+"channels", append([]string{}, t.Channels...), 64)
		for i, channel := range t.Channels {
			isID := channel != "" && strings.Trim(channel, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == ""
			p.unless(isID, fmt.Sprintf("%schannels[%d]", at, i), "%.60q is not a channel's id, such as C0123456789: copy it from the channel's link", channel)
		}
	default:
		p.unless(false, at+"type", "use %s, %s or %s", Cron, Webhook, Mention)
	}
}

// keysOfType refuses the keys that belong to another type of trigger.
func (p *problems) keysOfType(at string, t Trigger) {
	if !slices.Contains([]string{Cron, Webhook, Mention}, t.Type) {
		return
	}
	for _, key := range []struct {
		name, types string
		given       bool
	}{
		{"schedule", Cron, t.Schedule != ""},
		{"timezone", Cron, t.Timezone != ""},
		{"message", Cron, t.Message != ""},
		{"source", Webhook + Mention, t.Source != ""},
		{"events", Webhook, t.Events != nil},
		{"repositories", Webhook, t.Repositories != nil},
		{"credential_name", Webhook, t.CredentialName != ""},
		{"verifier", Webhook, t.Verifier != nil},
		{"channels", Mention, t.Channels != nil},
	} {
		p.unless(!key.given || strings.Contains(key.types, t.Type), at+key.name, "a %s trigger has no such key", t.Type)
	}
}
