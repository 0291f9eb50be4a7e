package web

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyLoopbackIsListenedOn(t *testing.T) {
	for typed, want := range map[string]string{
		"7777": "127.0.0.1:7777", ":7777": "127.0.0.1:7777", "localhost:7777": "127.0.0.1:7777", "[::1]:7777": "[::1]:7777",
		"0.0.0.0:7777": "", "[::]:7777": "", "192.0.2.1:7777": "", "example.com:7777": "", "70000": "", "127.0.0.1": "",
	} {
		address, err := loopback(typed)
		assert.Equal(t, want, address, typed)
		assert.Equal(t, want == "", err != nil, typed)
	}
}
