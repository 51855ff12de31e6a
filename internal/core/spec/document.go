package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

const (
	// maxNesting is well below the depth at which Ironic runs out of stack.
	maxNesting = 100
	// maxExpandedBytes bounds a document with its aliases written out. The library counts aliases, and not their size.
	maxExpandedBytes = 256 << 10
)

var (
	errTooDeep  = fmt.Errorf("this is nested too deep, and the limit is %d levels", maxNesting)
	errTooLarge = fmt.Errorf("with its aliases written out this is over %d bytes long, which is the limit", maxExpandedBytes)
	// leadingZeros make a number octal to the library, as in YAML 1.1.
	leadingZeros = regexp.MustCompile(`^([-+]?)0+(\d+)$`)
)

// Document is a JSON object of the user's.
type Document map[string]json.RawMessage

// ParseDocument reads an object written in JSON or YAML. Of several YAML documents, it reads the first.
func ParseDocument(text string) (document Document, err error) {
	loader, err := yaml.NewLoader(bytes.NewReader(withoutJSONEscapes(text)), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxNesting))))
	if err != nil {
		return nil, err
	}
	var root yaml.Node
	if err := loader.Load(&root); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, unreadable(err)
	}
	tree := yamlTree{seen: map[*yaml.Node]bool{}}
	if err := tree.visit(&root, 0); err != nil {
		return nil, err
	}
	var value any
	if err := root.Load(&value); err != nil {
		return nil, unreadable(err)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("this cannot be written as JSON: %w", err)
	}
	if json.Unmarshal(encoded, &document) != nil {
		return nil, errors.New("expected an object with keys and values, not a list or a single value")
	}
	return document, nil
}

func unreadable(err error) error {
	return fmt.Errorf("this is neither JSON nor YAML that can be read: %w", err)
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

// yamlTree measures a parsed document before its aliases are written out, and readies its values for JSON.
type yamlTree struct {
	size int
	seen map[*yaml.Node]bool
}

func (t *yamlTree) visit(n *yaml.Node, depth int) error {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	switch t.size += len(n.Value) + 1; {
	case t.size > maxExpandedBytes:
		return errTooLarge
	case depth > maxNesting && len(n.Content) > 0:
		return errTooDeep
	case n.Kind == yaml.ScalarNode && !t.seen[n]:
		t.seen[n] = true
		readyScalar(n)
	}
	for i, child := range n.Content {
		if isKey := n.Kind == yaml.MappingNode && i%2 == 0; isKey && child.Kind == yaml.ScalarNode && child.ShortTag() != "!!merge" {
			child.Tag, t.seen[child] = "!!str", true // JSON has no other kind of key
		}
		if err := t.visit(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// readyScalar makes the library read a date as text, and a number with leading zeros as decimal, as YAML 1.2 does.
func readyScalar(n *yaml.Node) {
	switch tag := n.ShortTag(); {
	case tag == "!!timestamp":
		n.Tag = "!!str"
	case n.Style != 0: // quotes or a tag say what is meant
	case tag == "!!int" || tag == "!!float":
		n.Value = leadingZeros.ReplaceAllString(n.Value, "$1$2")
	}
}

// String is canonical JSON, or empty for an empty document.
func (d Document) String() string {
	if len(d) == 0 {
		return ""
	}
	return string(bytes.TrimSpace(Encode(d)))
}
