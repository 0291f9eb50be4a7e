package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/fleetfs/fleet/internal/mcp"
)

func toolPage() string {
	page := "# MCP tools\n\n" + generated + "\nEach client is offered only the tools of its role. A description is what the model reads: " +
		"it is the prompt `tool.NAME`, which you can [edit](prompts.md). Arguments in **bold** are required.\n"
	for _, offer := range mcp.Offers() {
		page += "\n## " + offer.To + "\n\n| Tool | Arguments | Description |\n|---|---|---|\n"
		for _, tool := range offer.Tools {
			page += row("`"+tool.Name+"`", arguments(tool.InputSchema.(*jsonschema.Schema)), tool.Description)
		}
	}
	return page
}

func arguments(schema *jsonschema.Schema) string {
	var required, optional []string
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if kind := kindOf(schema.Properties[name]); slices.Contains(schema.Required, name) {
			required = append(required, "**"+name+"**"+kind)
		} else {
			optional = append(optional, name+kind)
		}
	}
	return strings.Join(append(required, optional...), ", ")
}

// kindOf says nothing of plain text.
func kindOf(schema *jsonschema.Schema) string {
	switch {
	case schema.Enum != nil:
		return " (" + strings.ReplaceAll(strings.Trim(fmt.Sprint(schema.Enum), "[]"), " ", "/") + ")"
	case schema.Items != nil && schema.Items.Properties != nil:
		return " (list of {" + arguments(schema.Items) + "})"
	case schema.Items != nil:
		return " (list)"
	case schema.Type == "string":
		return ""
	}
	return " (" + schema.Type + ")"
}
