// Package confine runs code that nobody has read. The code sees the machine
// read-only, without the home or the user's files and secrets, and changes only
// the places that its [Policy] names. The network stays open.
//
// Linux uses bubblewrap, and macOS sandbox-exec.
package confine

// A Policy says what one command may touch. Every path is absolute. Where
// paths nest, the innermost decides.
type Policy struct {
	// Home is this machine's home, which is hidden but for the paths below.
	Home string
	// Dir is the worktree.
	Dir string
	// ReadOnly keeps Dir from being changed.
	ReadOnly bool
	// Temp becomes TMPDIR. It is made if it is missing.
	Temp string
	// Cache holds the build caches of Go, npm, cargo and others, in place of
	// the user's own, whose contents the user later runs unconfined. Commands
	// that share one can affect each other's builds. It is made if it is
	// missing; without one the caches go in Temp.
	Cache string

	// Read names more to see, such as a socket or git objects in the home.
	Read []string
	// Show names programs and settings that the command needs from the user's
	// directory. Unlike Read, it never gives a secret back.
	Show []string
	// Keep holds patterns, as for [path.Match], of variables to pass on although
	// they look like secrets.
	Keep []string
	// Write names more to change.
	Write []string
	// Hide names more to hide.
	Hide []string
	// Checkouts are the user's own, which hold .env files and the like. Only
	// their programs on PATH are shown.
	Checkouts []string
	// Set holds variables that must not move what is hidden. The command's
	// own environment is taken as the user's, and says where their keys are.
	Set Env
}
