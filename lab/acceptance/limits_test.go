package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestSizesThatDoNotFitTogetherAreRefusedAtPlan(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	entries := func(count int, key, text string) string {
		var lines []string
		for i := range count {
			lines = append(lines, fmt.Sprintf("%q = %q", fmt.Sprint(key, i), text))
		}
		return "{ " + strings.Join(lines, ", ") + " }"
	}
	large := entries(1, "k", strings.Repeat("x", 30000))
	output := s.planFails(
		fakeHost("many", "labels = "+entries(1001, "k", "")),
		fakeHost("record", "labels = "+entries(1000, "label-", "value"),
			`ironic = { driver = "fake-hardware", properties = `+entries(100, strings.Repeat("k", 200), "")+` }`),
		fakeHost("info", `ironic = { driver = "fake-hardware", driver_info = `+large+`, driver_info_wo = `+strings.Replace(large, "k", "w", 1)+` }`),
		fakeHost("accents", `ironic = { driver = "fake-hardware", properties = `+entries(1, "k", strings.Repeat("é", 15000))+` }`),
		fakeHost("class", fmt.Sprintf(`ironic = { driver = "fake-hardware", resource_class = %q }`, strings.Repeat("c", 81))),
	)
	for _, refusal := range []string{
		"There are 1001 labels, and the limit is 1000", "Its labels, hints, triggers", "Its BMC details, ironic.driver_info and",
		"Its ironic.properties would take", "This is 81 bytes long, and the limit is 80",
	} {
		assert.Contains(t, output, refusal)
	}
}

func TestAnUnreadableRecordTroublesOnlyItsOwnHost_Long(t *testing.T) {
	w := private(t, site.Options{})
	operator, tenant, other := w.workspace(), w.workspace(), w.workspace()
	troubles := map[string]struct {
		path   string
		record any
		reason string
	}{
		"damaged": {"/extra/baremetal", document{"version": 1, "manager": "default", "labels": 7}, "extra.baremetal is damaged"},
		"foreign": {"/extra/baremetal", "another tool's note", "extra.baremetal is damaged or not ours"},
		"newer":   {"/extra/baremetal", document{"version": 99}, "extra.baremetal has format 99, from a newer provider"},
		"claimed": {"/instance_info/baremetal_claim", document{"version": 1, "data": "!"}, "instance_info.baremetal_claim is damaged"},
	}
	hosts := []string{fakeHost("sound")}
	for name := range troubles {
		hosts = append(hosts, fakeHost(name))
	}
	operator.apply(hosts...)
	tenant.apply(w.claimOf("claimed"))
	for name, trouble := range troubles {
		w.node(name).set(trouble.path, trouble.record)
	}

	other.converge(w.claim("web"), fmt.Sprintf(`data "baremetal_hosts" "all" {
		namespace  = %q
		depends_on = [baremetal_host_claim.web]
	}`, w.namespace))
	assert.Equal(t, w.id("sound"), other.state("host_claim.web").text("host"))
	assert.Equal(t, len(hosts), other.state("data.hosts.all").count("hosts"))
	assert.Contains(t, other.applyFails(w.claim("web"), w.claim("second")), "4 with an unreadable record")

	operator.proxy.Reset()
	hosts[0] = fakeHost("sound", `description = "changed"`)
	output := operator.applyFails(hosts...)
	for name, trouble := range troubles {
		assert.Contains(t, output, "Host "+w.id(name)+" cannot read the records on node")
		assert.Contains(t, output, trouble.reason)
	}
	assert.Len(t, acceptedWrites(operator.proxy), 1)
	assert.Equal(t, "changed", w.node("sound").field("description"))
	tenant.proxy.Reset()
	assert.Contains(t, tenant.destroyFails(), troubles["claimed"].reason)
	assert.Empty(t, tenant.proxy.Writes())

	// The error's advice works.
	for name, trouble := range troubles {
		w.node(name).unset(trouble.path)
	}
	operator.converge()
	tenant.converge()
	assert.Empty(t, acceptedVerbs(tenant.proxy))
}
