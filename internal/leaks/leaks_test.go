package leaks

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/home"
)

func TestFind(t *testing.T) {
	t.Setenv("SHOP_DEPLOY_TOKEN", "blue-heron-41")
	t.Setenv("DB_PASSWORD", "postgres")
	t.Setenv("SHOP_KEY_FILE", "/etc/shop/key.pem")
	known := OnThisMachine(home.Settings{home.SyncthingKey.Key: "Zx81-rest-key"})
	filler := strings.Repeat("a1B2", 10)
	for text, want := range map[string]string{
		"deploy with blue-heron-41.":                    "the value of $SHOP_DEPLOY_TOKEN",
		"it is Zx81-rest-key":                           "the setting " + home.SyncthingKey.Key,
		"use ghp_" + filler:                             "a GitHub token",
		"KEY=sk-ant-api03-" + filler:                    "an API key",
		"AKIA" + strings.Repeat("Q7", 8):                "an AWS access key",
		"-----BEGIN OPENSSH " + "PRIVATE KEY-----":      "a private key",
		"postgres://app:" + filler + "@db/shop":         "a password in a URL",
		"we use postgres://app:$DB_PASSWORD_PROD@db/x":  "",
		"tests use postgres://postgres:postgres@db/x":   "",
		"the key is in /etc/shop/key.pem":               "",
		"a task-queue-with-a-very-long-name-is-no-key":  "",
		"commit 0123456789abcdef0123456789abcdef012345": "",
	} {
		require.Equal(t, want, Find(text, known), text)
	}
}
