package provider

import "maps"

// value dereferences an attribute, and gives the zero value for null.
func value[T any](pointer *T) T {
	if pointer == nil {
		return *new(T)
	}
	return *pointer
}

// orNull makes an attribute of a value, and gives null for the zero value.
func orNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}

// stringMap is a map(string), whose entries may be null.
type stringMap map[string]*string

// values leaves out the null entries.
func (m stringMap) values() map[string]string {
	values := map[string]string{}
	for key, text := range m {
		if text != nil {
			values[key] = *text
		}
	}
	return values
}

// refreshed keeps the user's spelling of a map, such as {} for null, unless it differs from what was found.
func (m stringMap) refreshed(found map[string]string) stringMap {
	if maps.Equal(m.values(), found) {
		return m
	}
	if len(found) == 0 {
		return nil
	}
	refreshed := stringMap{}
	for key, text := range found {
		refreshed[key] = &text
	}
	return refreshed
}

// stringList is a list(string), whose entries may be null.
type stringList []*string

func (l stringList) values() []string {
	var values []string
	for _, text := range l {
		if text != nil {
			values = append(values, *text)
		}
	}
	return values
}

// refresh shows drift in an attribute. meaning is the attribute's parsed value: if Ironic has that, the user's
// spelling stays.
func refresh[T ~string](attribute **string, meaning, found T) {
	if meaning != found {
		*attribute = orNull(string(found))
	}
}
