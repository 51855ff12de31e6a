package bridge

import (
	"maps"
)

// Value dereferences an attribute, and gives the zero value for null.
func Value[T any](pointer *T) T {
	if pointer == nil {
		return *new(T)
	}
	return *pointer
}

// OrNull returns a pointer to the value, or nil for the zero value. In a model, nil is null.
func OrNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}

// StringMap is a map(string), whose entries may be null.
type StringMap map[string]*string

// Values returns the entries that are not null.
func (m StringMap) Values() map[string]string {
	values := map[string]string{}
	for key, text := range m {
		if text != nil {
			values[key] = *text
		}
	}
	return values
}

// Refreshed returns what Ironic has, as an attribute. If that equals the map's own entries, the map is returned as it
// is, so that a refresh does not turn the user's {} into null.
func (m StringMap) Refreshed(found map[string]string) StringMap {
	if maps.Equal(m.Values(), found) {
		return m
	}
	if len(found) == 0 {
		return nil
	}
	refreshed := StringMap{}
	for key, text := range found {
		refreshed[key] = &text
	}
	return refreshed
}

// StringList is a list(string), whose entries may be null.
type StringList []*string

// Values returns the entries that are not null.
func (l StringList) Values() []string {
	var values []string
	for _, text := range l {
		if text != nil {
			values = append(values, *text)
		}
	}
	return values
}
