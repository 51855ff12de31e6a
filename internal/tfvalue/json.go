package tfvalue

import (
	"bytes"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// FromJSON reads stored state as the framework does: a missing attribute is null, and one that the type lacks is
// dropped. It reports false for a value that would have to be converted.
func FromJSON(text []byte, as tftypes.Type) (tftypes.Value, bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var parsed any
	if decoder.Decode(&parsed) != nil {
		return tftypes.Value{}, false
	}
	return fromParsed(parsed, as)
}

func fromParsed(parsed any, as tftypes.Type) (tftypes.Value, bool) {
	switch parsed := parsed.(type) {
	case nil:
		return tftypes.NewValue(as, nil), true
	case string:
		return tftypes.NewValue(tftypes.String, parsed), as.Is(tftypes.String)
	case bool:
		return tftypes.NewValue(tftypes.Bool, parsed), as.Is(tftypes.Bool)
	case json.Number:
		whole, err := parsed.Int64()
		return tftypes.NewValue(tftypes.Number, whole), err == nil && as.Is(tftypes.Number)
	case []any:
		return fromArray(parsed, as)
	case map[string]any:
		return fromObject(parsed, as)
	}
	return tftypes.Value{}, false
}

func fromArray(parsed []any, as tftypes.Type) (_ tftypes.Value, ok bool) {
	var element tftypes.Type
	switch as := as.(type) {
	case tftypes.List:
		element = as.ElementType
	case tftypes.Set:
		element = as.ElementType
	default:
		return tftypes.Value{}, false
	}
	elements := make([]tftypes.Value, len(parsed))
	for i := range parsed {
		if elements[i], ok = fromParsed(parsed[i], element); !ok {
			return tftypes.Value{}, false
		}
	}
	return tftypes.NewValue(as, elements), true
}

func fromObject(parsed map[string]any, as tftypes.Type) (_ tftypes.Value, ok bool) {
	attributes := make(map[string]tftypes.Value, len(parsed))
	switch as := as.(type) {
	case tftypes.Map:
		for key, element := range parsed {
			if attributes[key], ok = fromParsed(element, as.ElementType); !ok {
				return tftypes.Value{}, false
			}
		}
	case tftypes.Object:
		for name, attribute := range as.AttributeTypes {
			if attributes[name], ok = fromParsed(parsed[name], attribute); !ok {
				return tftypes.Value{}, false
			}
		}
	default:
		return tftypes.Value{}, false
	}
	return tftypes.NewValue(as, attributes), true
}
