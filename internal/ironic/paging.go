package ironic

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

const maxRestarts = 3

// list reads every page of a collection, such as "ports" or "nodes/UUID/history".
func list[T any](ctx context.Context, c *Client, collection string, query url.Values) ([]T, error) {
	return listAs(ctx, c, collection, query, func(item T) T { return item })
}

// listAs converts each page while Ironic makes the next, and so never holds a large fleet's JSON all at once.
func listAs[T, Converted any](ctx context.Context, c *Client, collection string, query url.Values, convert func(T) Converted) ([]Converted, error) {
	var (
		all        []Converted
		converting errgroup.Group
	)
	query = maps.Clone(query)
	for restarts := 0; ; {
		raw, next, err := rawPage(ctx, c, collection, query)
		if err := converting.Wait(); err != nil {
			return nil, c.classify(err)
		}
		switch {
		case isKind(err, NotFound) && query.Has("marker") && restarts < maxRestarts:
			all, restarts = nil, restarts+1 // the last item of the previous page has been deleted
			query.Del("marker")
			continue
		case err != nil:
			return nil, err
		}
		converting.Go(func() error {
			var items []T
			err := json.Unmarshal(raw, &items)
			for _, item := range items {
				all = append(all, convert(item))
			}
			return err
		})
		if next == "" {
			break
		}
		query.Set("marker", next)
	}
	if err := converting.Wait(); err != nil {
		return nil, c.classify(err)
	}
	return all, nil
}

// listPage also returns the marker of the next page, if there is one.
func listPage[T any](ctx context.Context, c *Client, collection string, query url.Values) (items []T, marker string, err error) {
	raw, marker, err := rawPage(ctx, c, collection, query)
	if err != nil {
		return nil, "", err
	}
	if err := json.Unmarshal(raw, &items); err != nil {
		return nil, "", c.classify(err)
	}
	return items, marker, nil
}

// rawPage takes only the marker from Ironic's "next" link, which drops the filters.
func rawPage(ctx context.Context, c *Client, collection string, query url.Values) (items json.RawMessage, marker string, err error) {
	path := strings.Split(collection, "/")
	page, err := get[map[string]json.RawMessage](ctx, c, query, path...)
	var next string
	_ = json.Unmarshal(page["next"], &next) // absent on the last page
	if named := markerIn(next); named != query.Get("marker") {
		marker = named
	}
	return page[path[len(path)-1]], marker, err
}

// markerIn is the last marker of a "next" link, or empty. The link of a node's history is no valid URL: it begins with another
// marker, which is "None" or the previous page's last event as Python prints it.
func markerIn(link string) string {
	const key = "marker="
	at := strings.LastIndex(link, key)
	if at < 0 {
		return ""
	}
	marker, _, _ := strings.Cut(link[at+len(key):], "&")
	return marker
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
