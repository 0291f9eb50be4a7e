package protocol

import "strings"

// conflictMark is what Syncthing puts in the name of the losing copy when two
// machines write one path.
const conflictMark = ".sync-conflict-"

// A MessageName is the name of a message's file, STAMP--FROM--ID.md. It alone
// identifies a message, and names sort oldest first. Any other *.md name is a
// message too, with no stamp or sender in it.
type MessageName string

// IsMessageName reports whether a file directly in an inbox is a message.
func IsMessageName(fileName string) bool {
	return strings.HasSuffix(fileName, ".md") && fileName[0] != '.'
}

// Parts splits the name. A conflict copy has the parts of its original.
func (n MessageName) Parts() (stamp, from, id string) {
	original, _ := ConflictOriginal(string(n))
	stem := strings.TrimSuffix(original, ".md")
	last := strings.LastIndex(stem, "--")
	if last < 0 || last+2 == len(stem) {
		return "", "", stem
	}
	stamp, from, _ = strings.Cut(stem[:last], "--")
	return stamp, from, stem[last+2:]
}

// ID returns the message's id: what follows the last "--".
func (n MessageName) ID() string {
	_, _, id := n.Parts()
	return id
}

// From returns the sender, or "" if the name does not hold one.
func (n MessageName) From() string {
	if stamp, from, _ := n.Parts(); stamp != "" && isDigit(stamp[0]) && ValidName(from) {
		return from
	}
	return ""
}

// Created returns the moment in the name's stamp, or "" if it has none.
func (n MessageName) Created() Timestamp {
	stamp, _, _ := n.Parts()
	date, clock, _ := strings.Cut(stamp, "T")
	if created := Timestamp(date + "T" + strings.Replace(clock, "-", ":", 2)); !created.Time().IsZero() {
		return created
	}
	return ""
}

// ConflictOriginal returns the name that a Syncthing conflict copy was made
// from. For any other name it returns the name itself and false.
func ConflictOriginal(fileName string) (string, bool) {
	stem, rest, found := strings.Cut(fileName, conflictMark)
	if !found {
		return fileName, false
	}
	if dot := strings.LastIndexByte(rest, '.'); dot >= 0 && !strings.Contains(rest[dot:], conflictMark) {
		stem += rest[dot:]
	}
	return stem, true
}
