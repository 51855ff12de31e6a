package ironic

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
)

const maxRestarts = 3

// list reads every page of a collection. Ironic's "next" links drop the filters, so it takes only the marker from them.
func list[T any](ctx context.Context, c *Client, collection string, query url.Values) ([]T, error) {
	var all []T
	query = maps.Clone(query)
	for restarts := 0; ; {
		page, err := get[map[string]json.RawMessage](ctx, c, query, collection)
		if isKind(err, NotFound) && query.Has("marker") && restarts < maxRestarts {
			all, restarts = nil, restarts+1 // the last item of the previous page has been deleted
			query.Del("marker")
			continue
		} else if err != nil {
			return nil, err
		}
		var items []T
		if err := json.Unmarshal(page[collection], &items); err != nil {
			return nil, c.classify(err)
		}
		all = append(all, items...)

		var next string
		_ = json.Unmarshal(page["next"], &next) // absent on the last page
		link, err := url.Parse(next)
		if err != nil || link.Query().Get("marker") == "" || len(items) == 0 {
			return all, nil //nolint:nilerr // no usable link is the end
		}
		query.Set("marker", link.Query().Get("marker"))
	}
}
