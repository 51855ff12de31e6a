package datacenter_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
)

// BenchmarkRequest includes making the request and reading the reply. The site has six deployed nodes, each with a record of 2 kB.
func BenchmarkRequest(b *testing.B) {
	s := newSite(b, datacenter.Config{})
	for _, name := range strings.Fields("a b c d e f") {
		s.active(name)
		s.set(name, "/extra/record", `{"disks": [`+strings.Repeat(`{"model": "a disk of some make", "serial": "0123456789", "size": 240},`, 28)+`{}]}`)
	}
	for _, each := range []struct{ name, method, path, body string }{
		{"read", "GET", "/nodes/a", ""},
		{"list", "GET", "/nodes?sort_key=updated_at&sort_dir=desc&fields=uuid,provision_state,extra,instance_info,driver_internal_info", ""},
		{"patch", "PATCH", "/nodes/a", `[{"op": "add", "path": "/instance_info/count", "value": COUNT}]`},
		{"trait", "PUT", "/nodes/a/traits/CUSTOM_MARK", ""},
	} {
		b.Run(each.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				reply, err := s.RoundTrip(s.request(each.method, each.path, strings.Replace(each.body, "COUNT", fmt.Sprint(i), 1)))
				if err != nil || reply.StatusCode >= 300 {
					b.Fatal(reply, err)
				}
				_, _ = io.Copy(io.Discard, reply.Body)
				_ = reply.Body.Close()
			}
		})
	}
}
