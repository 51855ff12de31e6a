package acceptance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const cordon = "cordoned = true"

func (s *workspace) replace(code int, claims ...string) string {
	s.t.Helper()
	arguments := []string{"apply", "-auto-approve"}
	for _, name := range claims {
		arguments = append(arguments, "-replace=baremetal_host_claim."+name)
	}
	return s.expect(code, arguments...)
}

func TestAReplacementThatMustFailErasesNothing(t *testing.T) {
	w := shared(t)
	server, theirs, s := w.server("a"), sweptMAC(w), w.workspaceWith("terraform")
	other := fakeHost("b", cordon, fmt.Sprintf("boot_mac_address = %q", theirs))
	secret := []string{after("a", "b"), cleanReinstall, `user_data_wo = "hush-hush"`, `user_data_wo_version = "1"`}
	config := func(hostLine string, claimLines ...string) []string {
		return []string{host("a", server, byBMC, hostLine), other, w.claim("web", slices.Concat(secret, claimLines)...)}
	}
	const plain = "cordoned = false"
	s.apply(config(plain)...)
	before := server.Record()

	for reason, blocks := range map[string][]string{
		"2 cordoned":                       config(cordon),
		"waiting for the operator":         config(`erase_trigger = "1"`),
		"match none of the host's disks":   config(plain, "root_device_hints = { min_size_gigabytes = 90000 }"),
		"belongs to host " + w.id("b"):     config(plain, linkWithMAC(theirs)),
		`deploy interface "custom-agent"`:  config(plain, "image = null", `custom_deploy = { method = "install" }`),
		`is "noop", which attaches none`:   config(plain, `vifs = ["5f0f0a52-3c59-4b7c-9d0e-6f2f4b1c7a11"]`),
		"the image's server answers 404 N": config(plain, image(w.absentImage()), `name = "www"`),
	} {
		output := s.configure(blocks...).replace(1, "web")
		assert.Contains(t, output, "Replacing the claim would erase host "+w.id("a"))
		assert.Contains(t, output, reason)
		require.Equal(t, before, server.Record(), reason)
	}
	assert.NotContains(t, s.privateState("host_claim.web"), "hush-hush")
	s.planIsEmpty(config(plain)...)

	s.expect(0, "taint", "baremetal_host_claim.web")
	assert.Contains(t, s.applyFails(config(plain, image(w.absentImage()))...), "cannot be replaced as things stand")
	require.Equal(t, before, server.Record())
	s.destroy()
	assert.Empty(t, server.Disks()[0].Content)
}

func TestAClaimWhoseReplacementIsTriggeredAndMustFailCanBeDestroyed_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	config := func(version int, line string) []string {
		return []string{
			host("a", server), fmt.Sprintf(`resource "terraform_data" "version" { input = %d }`, version),
			w.claim("web", after("a"), cleanReinstall, line, "lifecycle { replace_triggered_by = [terraform_data.version] }"),
		}
	}
	s.apply(config(1, image(w.ImageURL, w.ImageChecksum))...)
	before := server.Record()
	assert.Contains(t, s.applyFails(config(2, image(w.absentImage()))...), "Replacing the claim would erase host "+w.id("a"))
	require.Equal(t, before, server.Record())

	s.configure(config(3, image(w.absentImage()))...).destroy()
	assert.Empty(t, server.Disks()[0].Content)
}

func TestAReplacementCountsOnTheRestOfItsPlan_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	web := w.claim("web", fmt.Sprintf("namespace = %q", w.namespace+"-web"), "depends_on = [baremetal_host.a, baremetal_host_deploy_policy.web]")
	quota := func(hosts int) []string {
		return []string{host("a", server, noCleaning), w.admittingWeb(fmt.Sprint("max_hosts = ", hosts)), web}
	}
	s.apply(quota(1)...)
	before := server.Record()

	assert.Contains(t, s.configure(quota(0)...).replace(1, "web"), "over the quota")
	assert.Contains(t, s.configure(host("a", server, noCleaning), policy("web"), web).replace(1, "web"), "not allowed by policy")
	s.apply(quota(0)...)
	assert.Contains(t, s.replace(1, "web"), "over the quota")
	require.Equal(t, before, server.Record())

	s.configure(quota(1)...).replace(0, "web")
	assert.Len(t, server.Record().Writes, 2)
}

func TestTwoReplacementsDoNotCountOnOneNewHost_Long(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	s.apply(fakeHost("a"), fakeHost("b"), w.claim("web", after("a", "b")), w.claim("db", after("a", "b")))
	first := map[string]string{"web": s.state("host_claim.web").text("uid"), "db": s.state("host_claim.db").text("uid")}

	all := after("a", "b", "c")
	s.apply(fakeHost("a", cordon), fakeHost("b", cordon), w.claim("web", after("a", "b")), w.claim("db", after("a", "b")))
	output := s.configure(fakeHost("a", cordon), fakeHost("b", cordon), fakeHost("c"), w.claim("web", all), w.claim("db", all)).replace(1, "web", "db")
	assert.Contains(t, output, "Replacing the claim would erase host")

	var kept []string
	for name, uid := range first {
		if s.instance("host_claim."+name).text("attributes.uid") == uid {
			kept = append(kept, name)
		}
	}
	assert.Len(t, kept, 1, output)
}
