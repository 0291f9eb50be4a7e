package setup

import (
	"slices"

	"github.com/tailscale/hujson"
)

// delete removes a value if it is there.
func (d *jsonDoc) delete(pointer string) {
	target := d.root.Find(pointer)
	if target == nil {
		return
	}
	above, _, _ := cutLast(pointer, "/")
	switch container := d.root.Find(above).Value.(type) {
	case *hujson.Array:
		for i := range container.Elements {
			if &container.Elements[i] == target {
				container.Elements = slices.Delete(container.Elements, i, i+1)
				break
			}
		}
		if len(container.Elements) == 0 {
			container.AfterExtra = nil
		}
	case *hujson.Object:
		for i := range container.Members {
			if &container.Members[i].Value == target {
				container.Members = slices.Delete(container.Members, i, i+1)
				break
			}
		}
		if len(container.Members) == 0 {
			container.AfterExtra = nil
		}
	}
}

// prune removes a container, and those above it, while they are empty and were
// not in the original.
func (d *jsonDoc) prune(pointer string, original *jsonDoc) {
	for ; pointer != "" && !original.has(pointer); pointer, _, _ = cutLast(pointer, "/") {
		if found := d.root.Find(pointer); found != nil {
			if text := (hujson.Value{Value: found.Value}).String(); text == "{}" || text == "[]" {
				d.delete(pointer)
			}
		}
	}
}
