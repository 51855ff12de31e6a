package datacenter

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// object is free-form JSON. A record owns the top level of each of its objects. Values inside are shared with backups
// and events, so they are replaced and never changed.
type object = map[string]any

// record is a row of Ironic's database.
type record interface {
	// field points to the field that the API knows by this name. It is nil if there is none.
	field(name string) any
}

// plain is a text that stays "" when it is empty. Any other is null then.
type plain string

// encoded is JSON that is ready to send.
type encoded []byte

const mask = "******"

// text gives a string as it is, nothing as "", and any other value as JSON.
func text(value any) string {
	if s, isString := value.(string); isString || value == nil {
		return s
	}
	return string(appendValue(nil, value))
}

func appendRecord(out []byte, r record, fields []string) []byte {
	out = append(out, '{')
	for i, name := range fields {
		if i > 0 {
			out = append(out, ',')
		}
		value := valueOf(r.field(name))
		if name == "driver_info" || name == "instance_info" || name == "driver_internal_info" {
			value = masked(value.(object))
		}
		out = appendValue(append(appendString(out, name), ':'), value)
	}
	return append(out, '}')
}

// valueOf reads a field as JSON would have it.
func valueOf(field any) any {
	switch field := field.(type) {
	case *string:
		if *field != "" {
			return *field
		}
	case *plain:
		return string(*field)
	case *bool:
		return *field
	case **bool:
		if *field != nil {
			return **field
		}
	case *object:
		return *field
	case *[]string:
		return append([]string{}, *field...)
	case *time.Time:
		if !field.IsZero() {
			return field.Format("2006-01-02T15:04:05.000000") + "+00:00"
		}
	}
	return nil
}

// assign sets a field, and reports whether the value has the field's type. Nil resets the field.
func assign(field, value any) (fits bool) {
	switch field := field.(type) {
	case *string:
		*field, fits = value.(string)
	case *plain:
		var s string
		s, fits = value.(string)
		*field = plain(s)
	case *bool:
		*field, fits = value.(bool)
	case **bool:
		var flag bool
		*field = nil
		if flag, fits = value.(bool); fits {
			*field = &flag
		}
	case *object:
		var entries object
		entries, fits = value.(object)
		*field = object{}
		maps.Copy(*field, entries)
	}
	return fits || value == nil
}

// appendValue is json.Marshal, made faster for the types that fill a node.
func appendValue(out []byte, value any) []byte {
	switch value := value.(type) {
	case nil:
		return append(out, "null"...)
	case string:
		return appendString(out, value)
	case bool:
		return strconv.AppendBool(out, value)
	case int:
		return strconv.AppendInt(out, int64(value), 10)
	case json.Number:
		return append(out, value...)
	case encoded:
		return append(out, value...)
	case []string:
		return appendList(out, value)
	case []any:
		return appendList(out, value)
	case object:
		out = append(out, '{')
		for i, key := range slices.Sorted(maps.Keys(value)) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(append(appendString(out, key), ':'), value[key])
		}
		return append(out, '}')
	}
	content, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("the model holds only JSON values, yet: %v", err))
	}
	return append(out, content...)
}

func appendList[T any](out []byte, items []T) []byte {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendValue(out, item)
	}
	return append(out, ']')
}

func appendString(out []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(s) // a string always encodes
			return append(out, quoted...)
		}
	}
	return append(append(append(out, '"'), s...), '"')
}

var secretWords = []string{"password", "secret", "token", "configdrive", "passphrase", "private_key"}

// masked hides what looks like a secret: by its key, or by a word such as "token=" inside a text.
func masked(entries object) object {
	shown := make(object, len(entries))
	for key, value := range entries {
		lower := strings.ToLower(key)
		secret := slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(lower, word) })
		if nested, isObject := value.(object); isObject && key != "configdrive" {
			value = masked(nested)
		} else if secret || key == "image_url" {
			value = mask
		} else if s, isString := value.(string); isString && strings.Contains(s, "=") {
			value = maskAssignments(s)
		}
		shown[key] = value
	}
	return shown
}

func maskAssignments(s string) string {
	before, after, found := strings.Cut(s, "=")
	if !found || after == "" {
		return s
	}
	name := strings.ToLower(strings.TrimRight(before, "0123456789"))
	if !slices.ContainsFunc(secretWords, func(word string) bool { return strings.HasSuffix(name, word) }) {
		return before + "=" + maskAssignments(after)
	}
	end := strings.IndexAny(after+" ", " '\"")
	return before + "=" + mask + maskAssignments(after[end:])
}

// python writes a value as Ironic's messages quote it.
func python(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "None"
	case bool:
		if value {
			return "True"
		}
		return "False"
	case string:
		return "'" + value + "'"
	case []any:
		for _, item := range value {
			parts = append(parts, python(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, python(key)+": "+python(value[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return text(value)
}
