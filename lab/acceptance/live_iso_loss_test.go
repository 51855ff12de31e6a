package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLiveISOStaysInItsDriveWhenTheNodeIsLost(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	s.apply(host("a", server, `automated_cleaning_mode = "disabled"`),
		w.claim("web", after("a"), fmt.Sprintf(`image = { url = %q, format = "live-iso" }`, w.ISOURL)))
	before := server.Record()

	w.node("a").lose()
	s.converge()
	assert.Equal(t, "active", w.node("a").field("provision_state"))
	assert.Equal(t, before, server.Record())
}
