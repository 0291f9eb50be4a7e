package proc

import (
	"path/filepath"
	"runtime"
	"strings"
)

// Quote makes text one word of a POSIX shell command.
func Quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+:@"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// QuotePath spells a path as one word for any of this system's shells.
func QuotePath(path string) string {
	path = filepath.ToSlash(path) // Git Bash would read a backslash as an escape
	if runtime.GOOS == "windows" && Quote(path) != path {
		return `"` + path + `"`
	}
	return Quote(path)
}
