// Package lead is an example that runs as a test: one chat message becomes three
// merged changes, with the real Claude Code and Codex on two nodes and a scripted
// model in place of a real one. To read along:
//
//	go test -v ./examples/lead
package lead
