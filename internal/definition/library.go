package definition

import (
	"embed"
	"strings"
)

// Schema is the JSON Schema of a Definition.
//
//go:embed schema.json
var Schema string

//go:embed library
var library embed.FS

// Examples returns the text of each entry that fleet ships, by label.
func Examples() map[string]string {
	examples := map[string]string{}
	files, _ := library.ReadDir("library") // it is embedded
	for _, file := range files {
		text, _ := library.ReadFile("library/" + file.Name())
		examples[strings.TrimSuffix(file.Name(), ".json")] = string(text)
	}
	return examples
}
