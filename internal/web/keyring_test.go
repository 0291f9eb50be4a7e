package web

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheKeyLocksItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		told := make(chan bool, 1)
		k := keyring{changed: func() { told <- true }}
		handle := k.unlock("words")
		time.Sleep(unlockedFor - time.Second)
		passphrase, _ := k.passphrase(handle)
		assert.Equal(t, "words", passphrase)
		_, unlocked := k.passphrase("")
		assert.False(t, unlocked)
		<-told
		_, unlocked = k.passphrase(handle)
		assert.False(t, unlocked)
		assert.Empty(t, k.unlocks)
	})
}
