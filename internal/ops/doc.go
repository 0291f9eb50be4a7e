// Package ops holds every verb once. The command line, the MCP server, the page
// and `fleet top` are thin adapters over it, and package view words its results.
//
// A verb is a method of [Session], or a function if it needs no caller. It takes a
// typed input, checks who is calling, asks the package that owns the rules, and
// returns a typed result. What the caller should know besides goes to
// [Session.Notify]. Nothing here prints.
//
// A file's name starts with its subject:
//
//	session   which fleet and which agent are meant, and what each role may do
//	fleet     make and list fleets; restore their files
//	agent     cards, claims, wake-ups and the orchestrator
//	mail      send, read, watch, search, context files and handoffs
//	task      supervised agents: spawn, steer, answer, stop, clean and read
//	train     the merge train
//	lead      start the lead, and the tools that it calls
//	chat      talk with the lead
//	gate      commands that need approval, with their key and secrets
//	guidance  prompts, instructions and skills
//	memory    show, edit, undo and refresh memory
//	draft     author a standing agent
//	standing  run standing agents, and the tools that they call
//	machine   the node, pairing, settings, repositories, setup and doctor
//	viewer    what only the page and `fleet top` need
//
// The JSON of an input or a result is part of the interface, and the page's
// templates name the fields and methods of results.
package ops
