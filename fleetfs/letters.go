package fleetfs

import "strings"

// Letter returns the body of a kind of mail that the folder's own rules send, in
// which {{name}} stands for a value, or "" for an unknown id.
func Letter(id string) string {
	switch id {
	case "letter.deposed":
		return "Written by the fleet command: {{holder}} holds the role now. Start no more agents, and tell {{holder}} what you had in progress."
	case "letter.handoff":
		return "This job is yours now. Everything is in {{path}}"
	case "letter.passed":
		return "{{to}} now has your {{type}} {{id}}, and will reply to it."
	}
	return ""
}

func (f *Fleet) letter(id string, values map[string]string) string {
	if f.Reword != nil {
		return f.Reword(id, values)
	}
	var pairs []string
	for name, value := range values {
		pairs = append(pairs, "{{"+name+"}}", value)
	}
	return strings.NewReplacer(pairs...).Replace(Letter(id))
}
