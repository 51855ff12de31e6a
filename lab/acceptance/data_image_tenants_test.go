package acceptance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDataImageStaysOffAHostEnrolledAnewForAnother_Long(t *testing.T) {
	w := shared(t)
	server, pool, s := w.server("a"), w.workspace(), w.workspace()
	medium := func(host string, reboot bool) string {
		return fmt.Sprintf("resource \"baremetal_data_image\" \"cfg\" {\nhost = %q\nurl = %q\nreboot = %t\n}", w.id(host), w.ISOURL, reboot)
	}
	pool.apply(host("a", server, noCleaning), w.claim("web", after("a")))
	s.apply(medium("a", true))
	assert.Contains(t, s.plan(medium("b", false)), "Host "+w.id("a")+" may be rebooted for its data image")

	pool.destroy()
	pool.apply(host("a", server, noCleaning), w.claim("db", after("a")))
	before := server.Record()
	assert.Contains(t, s.applyFails(medium("a", true)), "the host now belongs to "+w.id("db"))
	assert.Equal(t, before, server.Record())
}
