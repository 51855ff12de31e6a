package acceptance

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestEndpointUnknownAtPlan(t *testing.T) {
	w := shared(t)
	s := w.workspace("endpoint = terraform_data.ironic.output")
	s.plan(fmt.Sprintf(`resource "terraform_data" "ironic" { input = "%s/v1/" }`, s.proxy.URL), fakeHost("a"), w.claim("web", after("a")))
	assert.Empty(t, s.proxy.Requests())

	// Ironic comes up only some way into the apply.
	var seen atomic.Int64
	s.proxy.SetRule(func(faultproxy.Request) faultproxy.Action {
		if seen.Add(1) <= 5 {
			return faultproxy.DropRequest()
		}
		return faultproxy.Pass()
	})
	s.expect(0, "apply", "saved.plan")
	assert.Equal(t, "active", w.node("a").field("provision_state"))
	s.planIsEmpty()
	s.destroy()
}

func TestEndpointFromEnvironment(t *testing.T) {
	w := shared(t)
	s := w.workspace("endpoint = null")
	assert.Contains(t, s.planFails(fakeHost("a")), "Set endpoint, or IRONIC_ENDPOINT")

	s.env = []string{"IRONIC_ENDPOINT= " + s.proxy.URL + "/\n"}
	s.converge()
}

func TestPassingErrorsAreRetried(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	ironicSays := func(status int, reason string) faultproxy.Action {
		return faultproxy.Answer(status, fmt.Sprintf(`{"error_message": %q}`, fmt.Sprintf(`{"faultstring": %q}`, reason)))
	}
	faults := []faultproxy.Action{
		ironicSays(http.StatusConflict, "Node x is locked by host y, please retry after the current operation is completed."),
		ironicSays(http.StatusConflict, "Node x can not be updated while a state transition is in progress."),
		ironicSays(http.StatusServiceUnavailable, "Requested action cannot be performed due to lack of free conductor workers."),
		faultproxy.Answer(http.StatusBadGateway, "<html>Bad Gateway</html>"),
	}
	requests := 0
	s.proxy.SetRule(func(faultproxy.Request) faultproxy.Action {
		if requests++; requests%3 == 0 {
			return faults[requests/3%len(faults)]
		}
		return faultproxy.Pass()
	})
	s.converge(fakeHost("a"), w.claim("web", after("a")))
	assert.Equal(t, []string{"manage", "provide", "active", "power on"}, s.verbs())
}

func TestProxys404IsNotAMissingNode(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	s.apply(fakeHost("a"))
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if request.Path == "/v1/" {
			return faultproxy.Pass()
		}
		return faultproxy.Answer(http.StatusNotFound, "404 page not found")
	})
	assert.Contains(t, s.planFails(), "is not Ironic")
}

func TestPagingKeepsItsFilters_Long(t *testing.T) {
	// On the uncorrected Ironic, a page that lost include_children would lack every host.
	w := private(t, site.Options{Uncorrected: true, Config: site.Config{"api": {"max_limit": "2"}}})
	s := w.workspace()
	s.converge(fakeHost("a", "count = 5", `name = "h${count.index}"`, `labels = { odd = tostring(count.index % 2) }`),
		`data "baremetal_hosts" "all" { depends_on = [baremetal_host.a] }`,
		`data "baremetal_hosts" "odd" {
		   depends_on         = [baremetal_host.a]
		   label_selector     = "odd in (1), !gpu"
		   provisioning_state = "Available"
		 }`,
		`data "baremetal_hosts" "none" { namespace = "elsewhere" }`,
		`data "baremetal_host" "one" { id = baremetal_host.a[3].id }`)

	assert.Equal(t, 5, s.state("data.hosts.all").count("hosts"))
	assert.Zero(t, s.state("data.hosts.none").count("hosts"))
	odd := s.state("data.hosts.odd")
	assert.Equal(t, []string{w.id("h1"), w.id("h3"), ""}, []string{odd.text("hosts.0.id"), odd.text("hosts.1.id"), odd.text("hosts.2.id")})
	one := s.state("data.host.one")
	assert.Equal(t, w.node("h3").field("uuid"), one.text("uuid"))
	assert.Equal(t, "1", one.text("labels.odd"))
	assert.Equal(t, "available", one.text("provisioning_state"))
	assert.Contains(t, s.planFails(`data "baremetal_host" "one" { id = "no/such" }`), `There is no host "no/such"`)
}
