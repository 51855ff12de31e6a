package datacenter

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// operation is one entry of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// changes has the new value of each field that a patch changes.
type changes object

func (c changes) has(name string) bool {
	_, found := c[name]
	return found
}

var patchPath = regexp.MustCompile(`^(/[\w-]+)+$`)

// computeChanges applies a patch to what a record holds now, and leaves the record as it is. Each value is that of a
// whole field, so storing it later undoes whatever somebody else has written to that field meanwhile.
func computeChanges(r record, patch []operation, writable []string) (changes, error) {
	result := changes{}
	for _, op := range patch {
		if !patchPath.MatchString(op.Path) || op.Op != "add" && op.Op != "replace" && op.Op != "remove" {
			return nil, invalid("Schema error for patch: %s of '%s' is not valid", op.Op, op.Path)
		}
		path := strings.Split(op.Path[1:], "/")
		name := path[0]
		if !slices.Contains(writable, name) {
			return nil, invalid("Cannot patch %s. Only the following can be updated: %s", op.Path, strings.Join(writable, ", "))
		}
		if !result.has(name) {
			result[name] = valueOf(r.field(name))
		}
		edited, err := edit(object{name: result[name]}, path, op)
		if err != nil {
			return nil, invalid("Couldn't apply patch '{'op': '%s', 'path': '%s'}'. Reason: %v", op.Op, op.Path, err)
		}
		result[name] = edited.(object)[name]
	}
	maps.DeleteFunc(result, func(name string, value any) bool { return reflect.DeepEqual(value, valueOf(r.field(name))) })
	return result, nil
}

// edit returns a copy of a value with the operation applied at the path.
func edit(value any, path []string, op operation) (edited any, err error) {
	key, last := path[0], len(path) == 1
	switch value := value.(type) {
	case object:
		old, exists := value[key]
		if !exists && !last {
			return nil, fmt.Errorf("member '%s' not found", key)
		} else if !exists && op.Op != "add" {
			return nil, fmt.Errorf("can't %s a non-existent object '%s'", op.Op, key)
		}
		entries := make(object, len(value)+1)
		maps.Copy(entries, value)
		switch {
		case !last:
			entries[key], err = edit(old, path[1:], op)
		case op.Op == "remove":
			delete(entries, key)
		default:
			entries[key] = op.Value
		}
		return entries, err
	case []any:
		var i int
		i, err = strconv.Atoi(key)
		if key == "-" {
			i, err = len(value), nil
		}
		inserts := last && op.Op == "add"
		if err != nil || i < 0 || i > len(value) || i == len(value) && !inserts {
			return nil, fmt.Errorf("invalid index '%s'", key)
		}
		items := slices.Clone(value)
		switch {
		case inserts:
			items = slices.Insert(items, i, op.Value)
		case !last:
			items[i], err = edit(items[i], path[1:], op)
		case op.Op == "remove":
			items = slices.Delete(items, i, i+1)
		default:
			items[i] = op.Value
		}
		return items, err
	}
	return nil, fmt.Errorf("invalid index '%s'", key)
}

// applyTo stores the changes. After an error the record is half changed, so give it a copy.
func (c changes) applyTo(r record) error {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		if field := r.field(name); field == nil || !assign(field, c[name]) {
			return invalid("Schema error: %s is not valid for %s", python(c[name]), name)
		}
	}
	return nil
}

// fill sets a new record's fields from the body of the request that creates it.
func (c *call) fill(r record, writable []string) error {
	var body changes
	if err := c.decode(&body); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(body)) {
		if name != "uuid" && !slices.Contains(writable, name) {
			return invalid("Schema error: Additional properties are not allowed ('%s' was unexpected)", name)
		}
	}
	if id := text(body["uuid"]); id == "" {
		body["uuid"] = c.newUUID()
	} else if !isUUID(id) {
		return invalid("Expected UUID for uuid: %s", id)
	}
	return body.applyTo(r)
}

// changesTo reads the request's patch, and computes what it does to a record.
func (c *call) changesTo(r record, writable []string) (changes, error) {
	var patch []operation
	if err := c.decode(&patch); err != nil {
		return nil, err
	}
	return computeChanges(r, patch, writable)
}
