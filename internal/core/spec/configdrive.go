package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"
)

// Document is a JSON object of the user's, whose values we pass on unread.
type Document map[string]json.RawMessage

// ConfigDrive is what the installed system finds on its config drive.
type ConfigDrive struct {
	UserData    string   `json:"user_data,omitempty"`
	MetaData    Document `json:"meta_data,omitempty"`
	NetworkData Document `json:"network_data,omitempty"`
}

// ParseDocument reads an object written in JSON or YAML.
func ParseDocument(text string) (Document, error) {
	encoded, err := yaml.YAMLToJSONStrict(withoutJSONEscapes(text))
	if err != nil {
		return nil, fmt.Errorf("this is neither JSON nor YAML: %w", err)
	}
	var document Document
	if json.Unmarshal(encoded, &document) != nil {
		return nil, errors.New("expected an object with keys and values, not a list or a single value")
	}
	return document, nil
}

// withoutJSONEscapes rewrites JSON without the escapes that YAML lacks: "\/" and surrogate pairs.
func withoutJSONEscapes(text string) []byte {
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if !json.Valid([]byte(text)) || decoder.Decode(&value) != nil {
		return []byte(text)
	}
	return Encode(value)
}

// String is canonical JSON, or empty for an empty document.
func (d Document) String() string {
	if len(d) == 0 {
		return ""
	}
	return string(bytes.TrimSpace(Encode(d)))
}
