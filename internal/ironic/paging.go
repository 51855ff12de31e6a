package ironic

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"reflect"
	"strconv"
	"strings"
)

const maxRestarts = 3

// list reads every page of a collection.
func list[T any](ctx context.Context, c *Client, collection string, query url.Values) ([]T, error) {
	var all []T
	query = maps.Clone(query)
	for restarts := 0; ; {
		items, next, err := listPage[T](ctx, c, collection, query)
		if isKind(err, NotFound) && query.Has("marker") && restarts < maxRestarts {
			all, restarts = nil, restarts+1 // the last item of the previous page has been deleted
			query.Del("marker")
			continue
		} else if err != nil {
			return nil, err
		}
		if all = append(all, items...); next == "" {
			return all, nil
		}
		query.Set("marker", next)
	}
}

// listPage also returns the marker of the next page, if there is one. Ironic's "next" links drop the filters.
func listPage[T any](ctx context.Context, c *Client, collection string, query url.Values) (items []T, marker string, err error) {
	page, err := get[map[string]json.RawMessage](ctx, c, query, collection)
	if err != nil {
		return nil, "", err
	}
	if err := json.Unmarshal(page[collection], &items); err != nil {
		return nil, "", c.classify(err)
	}
	var next string
	_ = json.Unmarshal(page["next"], &next) // absent on the last page
	if link, err := url.Parse(next); err == nil && len(items) > 0 {
		marker = link.Query().Get("marker")
	}
	return items, marker, nil
}

// pageQuery asks for the items after a marker, or before it.
func pageQuery(marker string, backwards bool, limit int) url.Values {
	query := url.Values{"limit": {strconv.Itoa(limit)}}
	if marker != "" {
		query.Set("marker", marker)
	}
	if backwards {
		query.Set("sort_dir", "desc")
	}
	return query
}

// fieldsOf is the "fields" of a query whose items are read into T.
func fieldsOf[T any]() string {
	var names []string
	for field := range reflect.TypeFor[T]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return strings.Join(names, ",")
}
