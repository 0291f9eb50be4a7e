package launch

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strings"
	"time"
)

// Tools renew a token up to five minutes before it expires.
const renewalWindow = 10 * time.Minute

var (
	renewable = regexp.MustCompile(`(?i)^((access|refresh|id)(_?token)?|.*expires(_?at)?|last_refresh)$`)
	expiry    = regexp.MustCompile(`(?i)^expires(_?at)?$`)
)

type loginPart map[string]json.RawMessage

// renew takes the new tokens and their dates into the user's login. The agent
// can write the private file, so nothing else in it is believed, and those only
// when the user's login is due for renewal and names the same account.
func renew(theirs, ours json.RawMessage, due bool) (merged json.RawMessage, changed bool) {
	var old, fresh loginPart
	if json.Unmarshal(theirs, &old) != nil || json.Unmarshal(ours, &fresh) != nil || old.account() != fresh.account() {
		return theirs, false
	}
	due = due || old.due()
	for key, value := range old {
		if inner, ok := renew(value, fresh[key], due); ok {
			old[key], changed = inner, true
		} else if due && renewable.MatchString(key) && isValue(fresh[key]) && !bytes.Equal(value, fresh[key]) {
			old[key], changed = fresh[key], true
		}
	}
	merged, err := json.Marshal(old)
	return merged, changed && err == nil
}

// due reports whether a tool would renew this login now.
func (p loginPart) due() bool {
	soon := time.Now().Add(renewalWindow)
	for key, value := range p {
		var milliseconds int64
		if expiry.MatchString(key) && json.Unmarshal(value, &milliseconds) == nil && milliseconds > 0 {
			return time.UnixMilli(milliseconds).Before(soon)
		}
	}
	const codexRenewsAfter = 8 * 24 * time.Hour
	var refreshed time.Time
	if json.Unmarshal(p["last_refresh"], &refreshed) == nil && refreshed.Add(codexRenewsAfter).Before(soon) {
		return true
	}
	expires := p.claims().Exp
	return expires > 0 && time.Unix(expires, 0).Before(soon)
}

func (p loginPart) account() string { return p.claims().Sub }

// claims reads Codex's access token, which is a JWT.
func (p loginPart) claims() (claims struct {
	Sub string
	Exp int64
}) {
	var tokens struct {
		Access string `json:"access_token"`
	}
	_ = json.Unmarshal(p["tokens"], &tokens) // any other login has no claims
	if parts := strings.Split(tokens.Access, "."); len(parts) == 3 {
		payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
		_ = json.Unmarshal(payload, &claims)
	}
	return claims
}

// isValue reports a string or number that is not empty or zero.
func isValue(value json.RawMessage) bool {
	return len(value) > 2 && (value[0] == '"' || '1' <= value[0] && value[0] <= '9')
}
