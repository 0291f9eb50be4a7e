package proc

import (
	"path/filepath"
	"runtime"
	"strings"
)

// QuotePath spells a path as one word for a shell.
func QuotePath(path string) string {
	path = filepath.ToSlash(path) // Git Bash would read a backslash as an escape
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+:@"
	switch {
	case strings.Trim(path, plain) == "":
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
