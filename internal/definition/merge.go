package definition

import "reflect"

// Merge joins two edits of one Definition. It fails if both changed one field,
// each in its own way.
func Merge(base, ours, theirs Definition) (merged Definition, ok bool) {
	ok = merge(reflect.ValueOf(base), reflect.ValueOf(&ours).Elem(), reflect.ValueOf(theirs))
	return ours, ok
}

func merge(base, ours, theirs reflect.Value) bool {
	same := func(a, b reflect.Value) bool { return reflect.DeepEqual(a.Interface(), b.Interface()) }
	switch {
	case same(base, theirs), same(ours, theirs):
	case same(base, ours):
		ours.Set(theirs)
	case base.Kind() != reflect.Struct:
		return false
	default:
		for i := range base.NumField() {
			if !merge(base.Field(i), ours.Field(i), theirs.Field(i)) {
				return false
			}
		}
	}
	return true
}
