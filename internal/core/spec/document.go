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

// ParseDocument reads an object written in JSON or YAML.
func ParseDocument(text string) (Document, error) {
	document, _, err := ReadDocument(text)
	return document, err
}

// ReadDocument is ParseDocument, with a sentence for each place that may not be read as its writer meant.
func ReadDocument(text string) (document Document, surprises []string, err error) {
	source, isJSON := withoutJSONEscapes(text)
	loader, err := yaml.NewLoader(bytes.NewReader(source), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxNesting))))
	if err != nil {
		return nil, nil, err
	}
	var root, rest yaml.Node
	if err := loader.Load(&root); errors.Is(err, io.EOF) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, unreadable(err)
	}
	tree := yamlTree{seen: map[*yaml.Node]bool{}}
	if err := tree.visit(&root, 0); err != nil {
		return nil, nil, err
	}
	var value any
	if err := root.Load(&value); err != nil {
		return nil, nil, unreadable(err)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, nil, fmt.Errorf("this cannot be written as JSON: %w", err)
	}
	if json.Unmarshal(encoded, &document) != nil {
		return nil, nil, errors.New("expected an object with keys and values, not a list or a single value")
	}
	if loader.Load(&rest) == nil && len(rest.Content) > 0 && len(rest.Content[0].Content) > 0 {
		tree.surprise(&rest, "a second document begins, and only the first is used")
	}
	if isJSON {
		return document, nil, nil // JSON leaves no doubt about what is text
	}
	return document, tree.surprises, nil
}

func unreadable(err error) error {
	return fmt.Errorf("this is neither JSON nor YAML that can be read: %w", err)
}

// withoutJSONEscapes rewrites JSON without the escapes that YAML lacks: "\/" and surrogate pairs.
func withoutJSONEscapes(text string) (source []byte, isJSON bool) {
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if !json.Valid([]byte(text)) || decoder.Decode(&value) != nil {
		return []byte(text), false
	}
	return Encode(value), true
}

// yamlTree measures a parsed document before its aliases are written out, and readies its values for JSON.
type yamlTree struct {
	size      int
	seen      map[*yaml.Node]bool
	surprises []string
}

func (t *yamlTree) surprise(n *yaml.Node, text string) {
	t.surprises = append(t.surprises, fmt.Sprintf("Line %d: %s.", n.Line, text))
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
		t.scalar(n)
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

func (t *yamlTree) scalar(n *yaml.Node) {
	var (
		written = n.Value
		number  any
		flag    bool
	)
	switch tag := n.ShortTag(); {
	case tag == "!!timestamp":
		n.Tag = "!!str" // YAML 1.2 and JSON have no dates
	case n.Style != 0: // quotes or a tag say what is meant
	case tag == "!!int" || tag == "!!float":
		n.Value = leadingZeros.ReplaceAllString(written, "$1$2")
		if n.Load(&number) != nil {
			return // loading the whole document reports it
		}
		if read, err := json.Marshal(number); err == nil && string(read) != written {
			t.surprise(n, fmt.Sprintf("%.40s is read as the number %s. Quote it to keep the text", written, read))
		}
	case tag == "!!str" && n.Load(&flag) == nil:
		t.surprise(n, fmt.Sprintf("%s is text in YAML 1.2, and was %t in YAML 1.1. Quote it, or write %[2]t", written, flag))
	}
}

// String is canonical JSON, or empty for an empty document.
func (d Document) String() string {
	if len(d) == 0 {
		return ""
	}
	return string(bytes.TrimSpace(Encode(d)))
}
