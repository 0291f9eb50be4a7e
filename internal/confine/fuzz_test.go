package confine

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzNoTokenIsLeftInSettings(f *testing.F) {
	f.Add("[user]\nname = A", "me", "p4ss", "# end")
	word := regexp.MustCompile(`^[\w%.-]*$`)
	f.Fuzz(func(t *testing.T, before, user, password, after string) {
		const mark = "s3cr3t"
		if !word.MatchString(user+password) || regexp.MustCompile(mark).MatchString(before+" "+after) {
			return
		}
		around := func(line string) []byte { return []byte(before + "\n" + line + "\n" + after) }
		address := "url = https://" + user + ":" + mark + password + "@example.com/"
		for _, line := range []string{address, "extraHeader = Authorization: Bearer " + mark + password} {
			require.NotContains(t, string(Env{}.redactGitConfig(around(line))), mark)
		}
		for _, line := range []string{address, "//example.com/:_authToken=" + mark + password, `npmAuthToken: "` + mark + `"`, "token = '" + mark + "'"} {
			require.NotContains(t, string(Env{}.redactRegistries(around(line))), mark)
		}
	})
}
