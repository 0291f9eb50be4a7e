package setup

import (
	"reflect"
	"slices"
	"strconv"
)

// jsonEdits is what fleet puts in one JSON file.
type jsonEdits struct {
	hooks  []eventHooks
	rules  []string
	server *claudeServer
}

const (
	rulesPointer  = "/permissions/allow"
	serverPointer = "/mcpServers/fleet"
)

func (e eventHooks) pointer() string { return "/hooks/" + string(e.event) }

// find returns the position of fleet's group in the event's list, or -1.
func (e eventHooks) find(doc *jsonDoc) (int, hookGroup) {
	for i := 0; doc.has(item(e.pointer(), i)); i++ {
		var group hookGroup
		if doc.decode(item(e.pointer(), i), &group) && group.ours() {
			return i, group
		}
	}
	return -1, hookGroup{}
}

func item(list string, i int) string {
	if i < 0 {
		return list + "/-"
	}
	return list + "/" + strconv.Itoa(i)
}

func rulesOf(doc *jsonDoc) (rules []string) {
	doc.decode(rulesPointer, &rules)
	return rules
}

// install adds a hook at the end of its list and updates one in place, since
// Codex knows the user's trusted hooks by their positions.
func (e jsonEdits) install(text string) (string, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	put := func(pointer string, value any) {
		if err == nil {
			err = doc.put(pointer, value)
		}
	}
	for _, wanted := range e.hooks {
		if i, found := wanted.find(doc); !reflect.DeepEqual(found, wanted.group) {
			put(item(wanted.pointer(), i), wanted.group)
		}
	}
	for _, rule := range e.rules {
		if !slices.Contains(rulesOf(doc), rule) {
			put(item(rulesPointer, -1), rule)
		}
	}
	var found claudeServer
	switch {
	case e.server == nil:
	case !doc.decode(serverPointer, &found):
		put(serverPointer, e.server)
	case !isFleet(found.Command):
		err = errNameTaken
	case found.Command != e.server.Command: // the rest may be the user's own tuning
		put(serverPointer+"/command", e.server.Command)
	}
	return doc.String(), err
}

func (e jsonEdits) remove(text string, before receipt) (string, error) {
	doc, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	original, err := parseJSON(before.Original)
	if err != nil {
		return "", err
	}
	for _, wanted := range e.hooks {
		for i, _ := wanted.find(doc); i >= 0; i, _ = wanted.find(doc) {
			doc.delete(item(wanted.pointer(), i))
			doc.prune(wanted.pointer(), original)
		}
	}
	for _, rule := range e.rules {
		if i := slices.Index(rulesOf(doc), rule); i >= 0 && !slices.Contains(rulesOf(original), rule) {
			doc.delete(item(rulesPointer, i))
			doc.prune(rulesPointer, original)
		}
	}
	if e.server != nil && serverProgram(doc) != "" {
		doc.delete(serverPointer)
		doc.prune("/mcpServers", original)
	}
	return doc.String(), nil
}

func (e jsonEdits) survey(text string) (found survey) {
	doc, err := parseJSON(text)
	if err != nil {
		return survey{missing: []string{"readable settings"}}
	}
	for _, wanted := range e.hooks {
		i, _ := wanted.find(doc)
		found.note(i >= 0, "the "+string(wanted.event)+" hook")
	}
	if e.server != nil {
		found.program = serverProgram(doc)
		found.note(found.program != "", "the MCP server")
	}
	return found
}

func serverProgram(doc *jsonDoc) string {
	var server claudeServer
	if doc.decode(serverPointer, &server) && isFleet(server.Command) {
		return server.Command
	}
	return ""
}
