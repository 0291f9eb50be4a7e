package cache

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func open(data []byte, about string) File {
	return Open(bytes.NewReader(data), int64(len(data)), about)
}

func TestADamagedFileGivesNoWrongRow(t *testing.T) {
	rows := [][]byte{[]byte("first"), {}, []byte("third")}
	whole := Encode("about", rows)
	readable := func(data []byte, about string) (count int) {
		for i, want := range rows {
			if got, ok := open(data, about).Row(i); ok {
				require.Equal(t, want, got)
				count++
			}
		}
		return count
	}
	require.Equal(t, len(rows), readable(whole, "about"))
	require.Zero(t, readable(whole, "something else"))
	require.Zero(t, readable(make([]byte, len(whole)), ""))
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 0x10
		readable(flipped, "about")
		require.Less(t, readable(whole[:i], "about"), len(rows))
	}
}

func TestAMapKeepsItsValuesThroughAFile(t *testing.T) {
	m := &Map{Head: []byte("head")}
	for i := range 5000 {
		m.Add(fmt.Sprint("key-", i/2), fmt.Sprint(i))
	}
	m.Drop(func(value []byte) bool { return string(value) == "14" })
	file := open(m.Encode("about"), "about")
	again, ok := file.Map()
	require.True(t, ok)
	require.Equal(t, "head", string(again.Head))
	for key, want := range map[string][]string{"key-3": {"6", "7"}, "key-7": {"15"}, "other": nil} {
		got, ok := file.Get(key)
		require.True(t, ok)
		require.Equal(t, want, got)
		require.Equal(t, want, again.Get(key))
	}
}
