package ironic

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheNextPageBeginsAtTheLastMarkerOfTheLink(t *testing.T) {
	const id = "8f2c1b0e-5d4a-4c3b-9a1f-0e6d7c8b9a10"
	for _, link := range []string{
		"http://192.0.2.1:6385/v1/nodes?sort_key=id&sort_dir=asc&limit=1&marker=" + id,
		"http://192.0.2.1:6385/v1/ports?marker=" + id + "&limit=1",
		"http://192.0.2.1:6385/v1/nodes/a/history?marker=None&limit=1&marker=" + id,
		"http://192.0.2.1:6385/v1/nodes/a/history?marker=NodeHistory(event='disk #2 is 100% full')&limit=1&marker=" + id,
	} {
		assert.Equal(t, id, markerIn(link), link)
	}
	assert.Empty(t, markerIn(""))
}
