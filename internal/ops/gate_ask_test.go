package ops

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAGatedCommandTakesNoRelativeDirectory(t *testing.T) {
	for _, dir := range []string{"/", "/srv/shop", "~", "~/src", `C:\src`, "C:/src"} {
		assert.True(t, isRooted(dir), dir)
	}
	for _, dir := range []string{".", "../shop", "src", "db/migrations", `ui\dist`, "~ana/src", "C:src"} {
		assert.False(t, isRooted(dir), dir)
	}
}
