package ironic

import (
	"context"
	"sync/atomic"
	"time"
)

// Ironic can filter by neither a set of UUIDs nor a record of ours, and a provider is not told beforehand which
// resources a plan will refresh. But a state's hosts have one shard, or else were mostly enrolled together, so they are
// neighbours in Ironic's order. A refresh that misses therefore pages outwards from its node, within its shard, for as long
// as it meets that state's nodes.
const (
	firstPage   = 50
	largestPage = 200
	// sparsest is the point at which listing stops being cheaper than single reads: one request costs Ironic about as much
	// as this many nodes in a page.
	sparsest = 5
	// Two states with the same manager and namespace cannot be told apart. So the number of nodes that are listed is also
	// limited by how many the refreshes have asked for.
	listedForFree    = 1000
	listedPerRefresh = 8
)

// readAhead decides how far to page, and counts in nodes.
type readAhead struct {
	// gate is held for a whole walk, which will probably bring what the refreshes behind it want.
	gate gate
	// wasted also has a price for each error.
	listed, useful, wasted int64
	// took is the time of the longest walk.
	took atomic.Int64
}

// page is what one request of a walk has brought.
type page struct {
	// wanted says of each node, in order, whether it is new and probably the state's.
	wanted []bool
	// next is empty at the end of the collection.
	next string
}

// pager lists about that many nodes, or their ports, after the marker.
type pager func(ctx context.Context, marker string, backwards bool, nodes int) (page, error)

// pays reports whether to begin a walk. Where the state's nodes are scattered, about one is wasted for each refresh.
func (r *readAhead) pays(refreshes int64) bool {
	return r.wasted <= refreshes+r.useful && r.affords(refreshes)
}

func (r *readAhead) affords(refreshes int64) bool {
	return r.listed < listedForFree+listedPerRefresh*refreshes
}

// maxAge keeps a plan that lasts many minutes from spending them on listing the same nodes again.
func (r *readAhead) maxAge() time.Duration { return max(Recent, 10*time.Duration(r.took.Load())) }

// walk pages both ways from the marker, or from the start if there is none. It reports whether it has seen everything.
// An error only ends it, since whatever it has not brought is read singly.
func (r *readAhead) walk(ctx context.Context, marker string, refreshes int64, fetch pager) (whole bool) {
	began := time.Now()
	defer func() { r.took.Store(max(r.took.Load(), int64(time.Since(began)))) }()
	// Without a marker there is no neighbourhood to leave, and only the end shows that a node has no ports.
	fromStart := marker == ""
	reachesEnd := func(marker string, backwards bool) bool {
		for size := firstPage; r.affords(refreshes); size = min(2*size, largestPage) {
			found, err := fetch(ctx, marker, backwards, size)
			if err != nil {
				r.wasted += largestPage
				return false
			}
			listed, useful := int64(len(found.wanted)), int64(countTrue(found.wanted))
			r.listed, r.useful, r.wasted = r.listed+listed, r.useful+useful, r.wasted+listed-useful
			tail := found.wanted[max(0, len(found.wanted)-firstPage):]
			if marker = found.next; marker == "" || !fromStart && countTrue(tail)*sparsest < len(tail) {
				return marker == ""
			}
		}
		return false
	}
	reachedStart := fromStart || reachesEnd(marker, true)
	return reachesEnd(marker, false) && reachedStart
}

func countTrue(all []bool) (count int) {
	for _, one := range all {
		if one {
			count++
		}
	}
	return count
}
