package core

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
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
	return encode(value)
}

// String is canonical JSON, or empty for an empty document.
func (d Document) String() string {
	if len(d) == 0 {
		return ""
	}
	return string(bytes.TrimSpace(encode(d)))
}

// forHost adds Metal3's defaults: meta data under the user's keys, and the ramdisk's network data.
func (c ConfigDrive) forHost(n *Node) *ConfigDrive {
	id, _ := n.ID()
	meta := Document{"uuid": encode(n.UUID), "metal3-namespace": encode(id.Namespace)}
	for _, key := range []string{"metal3-name", "name", "local-hostname", "local_hostname"} {
		meta[key] = encode(id.Name)
	}
	maps.Copy(meta, c.MetaData)
	c.MetaData = meta
	if c.NetworkData == nil {
		c.NetworkData, _ = ParseDocument(n.NetworkData) // Ironic has validated it
	}
	return &c
}
