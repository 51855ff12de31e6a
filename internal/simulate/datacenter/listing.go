package datacenter

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxPage = 1000

// collection says how one kind of record is listed.
type collection struct {
	// name is the key of the list in the reply, and kind the word for one record in an error.
	name, kind string
	// brief and full are the fields without and with detail, with commas between them.
	brief, full string
	// filters are the parameters that compare the field of the same name. others are the rest that are allowed.
	filters, others []string
}

var pagingParameters = []string{"limit", "marker", "sort_key", "sort_dir", "fields", "detail"}

func isTrue(parameter string) bool { return strings.EqualFold(parameter, "true") }

// fields is the fields that the request asks for.
func (c *call) fields(of *collection, detail bool) (string, error) {
	asked := c.query.Get("fields")
	switch {
	case asked == "" && detail:
		return of.full, nil
	case asked == "":
		return of.brief, nil
	}
	for _, name := range c.split(asked) {
		// Ironic refuses updated_at here, though it shows that field and sorts by it.
		if name == "updated_at" || !slices.Contains(c.split(of.full), name) {
			return "", invalid(`Field(s) "%s" are not valid`, name)
		}
	}
	return asked, nil
}

func (d *Datacenter) split(fields string) []string {
	names, known := d.fieldLists[fields]
	if !known {
		names = strings.Split(fields, ",")
		d.fieldLists[fields] = names
	}
	return names
}

// render encodes a record. A node's JSON is kept until the node changes, since most requests are polls.
func (d *Datacenter) render(r record, fields string) encoded {
	n, isNode := r.(*node)
	if !isNode {
		return appendRecord(nil, r, d.split(fields))
	}
	content, known := n.rendered[fields]
	if !known {
		if n.rendered == nil {
			n.rendered = map[string]encoded{}
		}
		content = appendRecord(make([]byte, 0, 4096), n, d.split(fields))
		n.rendered[fields] = content
	}
	return content
}

func (c *call) show(r record, of *collection) (reply, error) {
	fields, err := c.fields(of, true)
	if err != nil {
		return reply{}, err
	}
	return ok(c.render(r, fields))
}

func fieldText(r record, name string) string { return text(valueOf(r.field(name))) }

// list serves a page of records, which are given oldest first. wanted may be nil.
func list[T record](c *call, of *collection, records []T, wanted func(T) bool) (reply, error) {
	fields, err := c.fields(of, isTrue(c.query.Get("detail")) || c.path[len(c.path)-1] == "detail")
	if err != nil {
		return reply{}, err
	}
	for name := range c.query {
		if !slices.Contains(pagingParameters, name) && !slices.Contains(of.filters, name) && !slices.Contains(of.others, name) {
			return reply{}, invalid("Unexpected arguments in the query")
		}
	}
	limit, err := strconv.Atoi(cmp.Or(c.query.Get("limit"), strconv.Itoa(maxPage)))
	if err != nil || limit <= 0 {
		return reply{}, invalid("Limit must be positive")
	}
	if records, err = ordered(c, of, records); err != nil {
		return reply{}, err
	}
	page, size := []any{}, 0
	body := object{}
	for _, r := range records {
		if wanted != nil && !wanted(r) || slices.ContainsFunc(of.filters, func(name string) bool {
			return c.query.Has(name) && !strings.EqualFold(c.query.Get(name), fieldText(r, name))
		}) {
			continue
		}
		content := c.render(r, fields)
		page, size = append(page, content), size+len(content)+1
		// A full page has a link even if it is the last, and the link drops the filters.
		if len(page) == min(limit, maxPage) {
			next := url.Values{"limit": {strconv.Itoa(len(page))}, "marker": {fieldText(r, "uuid")}}
			body["next"] = Endpoint + "/" + strings.Join(c.path, "/") + "?" + next.Encode()
			break
		}
	}
	body[of.name] = page
	return ok(encoded(appendValue(make([]byte, 0, size+200), body)))
}

// ordered sorts the records as the request asks, and drops those up to its marker.
func ordered[T record](c *call, of *collection, records []T) ([]T, error) {
	records = slices.Clone(records)
	if key := c.query.Get("sort_key"); key != "" && key != "id" {
		if !slices.Contains(c.split(of.full), key) {
			return nil, invalid("The sort_key value %s is an invalid field for sorting", key)
		}
		slices.SortStableFunc(records, func(a, b T) int { return compareFields(a, b, key) })
	}
	if c.query.Get("sort_dir") == "desc" {
		slices.Reverse(records)
	}
	if marker := c.query.Get("marker"); marker != "" {
		i := slices.IndexFunc(records, func(r T) bool { return fieldText(r, "uuid") == marker })
		if i < 0 {
			return nil, notFound(of.kind, marker)
		}
		records = records[i+1:]
	}
	return records, nil
}

func compareFields(a, b record, name string) int {
	if first, isTime := a.field(name).(*time.Time); isTime {
		return first.Compare(*b.field(name).(*time.Time))
	}
	return strings.Compare(fieldText(a, name), fieldText(b, name))
}
