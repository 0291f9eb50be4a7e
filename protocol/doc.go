// Package protocol parses, validates and encodes the files of a fleet: cards,
// messages and records. It does no I/O. PROTOCOL.md is the contract that it
// implements, and package fleetfs puts the files on disk.
//
// Readers are lenient, because people and other programs write these files by
// hand. Writers are strict, so that the simplest reader can follow them.
package protocol

// Version is the folder format that this package reads and writes.
const Version = 1

// Size limits, in bytes. Writers refuse more, and readers skip and report it.
const (
	MaxBody       = 4 << 20
	MaxAttachment = 25 << 20
	// MaxLine bounds a subject, a role, a task or any other one-line value.
	MaxLine = 4 << 10
	// MaxHeader bounds a card, a record or a message's front matter.
	MaxHeader = 256 << 10
	// MaxMessage bounds a message file, which UTF-16 can make twice its text.
	MaxMessage = 2 * (MaxBody + MaxHeader)
)

// MaxAttachments is how many files one message can carry.
const MaxAttachments = 64
