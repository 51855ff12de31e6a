package acceptance

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider"
)

// This test is not parallel: terraform-plugin-testing takes its settings from the environment.
func TestFakeHardwareLifeCycle(t *testing.T) {
	w := newWorld(t, sharedSite(t, setup{}))
	cli, err := build.CLI(t.Context(), "tofu")
	require.NoError(t, err)
	for name, setting := range map[string]string{
		"TF_ACC_TERRAFORM_PATH": cli.Path, "TF_ACC_PROVIDER_HOST": "registry.opentofu.org", "TF_ACC_PROVIDER_NAMESPACE": "hashicorp",
		"TF_CLI_CONFIG_FILE": build.Config, "CHECKPOINT_DISABLE": "1", "IRONIC_ENDPOINT": w.Endpoint,
	} {
		t.Setenv(name, setting)
	}
	config := func(rack string) string {
		return fmt.Sprintf("provider \"baremetal\" { namespace = %q }\n", w.namespace) +
			fakeHost("a", fmt.Sprintf("labels = { rack = %q }", rack), `root_device_hints = { min_size_gigabytes = 10 }`) +
			w.claim("web", after("a"), `host_selector = { match_labels = { rack = "r1" } }`, `reboot_trigger = "1"`)
	}
	const hostAddress, claimAddress = "baremetal_host.a", "baremetal_host_claim.web"
	text := func(address, attribute, want string) statecheck.StateCheck {
		return statecheck.ExpectKnownValue(address, tfjsonpath.New(attribute), knownvalue.StringExact(want))
	}

	resource.UnitTest(t, resource.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"baremetal": providerserver.NewProtocol6WithError(provider.New("test")()),
		},
		Steps: []resource.TestStep{
			{
				Config: config("r1"),
				ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
					plancheck.ExpectUnknownValue(claimAddress, tfjsonpath.New("install_id")),
				}},
				ConfigStateChecks: []statecheck.StateCheck{text(claimAddress, "host", w.id("a")), text(claimAddress, "provisioning_state", "provisioned")},
			},
			{
				Config: config("r2"),
				ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
					plancheck.ExpectResourceAction(hostAddress, plancheck.ResourceActionUpdate),
					plancheck.ExpectResourceAction(claimAddress, plancheck.ResourceActionNoop),
				}},
				ConfigStateChecks: []statecheck.StateCheck{text(hostAddress, "consumer", w.id("web")), text(hostAddress, "operational_status", "OK")},
			},
			{ResourceName: hostAddress, ImportState: true, ImportStateVerify: true},
			// The claim shows its host's new labels from the next refresh.
			{RefreshState: true, Check: resource.TestCheckResourceAttr(claimAddress, "host_labels.rack", "r2")},
			{ResourceName: claimAddress, ImportState: true, ImportStateVerify: true, ImportStateVerifyIgnore: []string{"host_selector", "planned_actions"}},
		},
		CheckDestroy: func(*terraform.State) error {
			assert.False(t, w.node("a").exists())
			return nil
		},
	})
}

func TestInspectionModes(t *testing.T) {
	w := shared(t)
	agent, fast, none := w.server("agent"), w.server("fast"), w.server("none")
	s := w.workspace(fmt.Sprintf("deploy_iso = %q", w.ISOURL))
	s.converge(
		host("agent", agent, `inspection_mode = "agent"`, "boot_mac_address = null"),
		host("fast", fast, `inspection_mode = "fast"`),
		host("none", none, `automated_cleaning_mode = "disabled"`, `boot_mode = "UEFISecureBoot"`),
	)

	hardware := s.state("host.agent").object("hardware")
	assert.Equal(t, fmt.Sprint(sim.CPUCount), hardware.text("cpu.count"))
	assert.Equal(t, agent.Disks()[1].Serial, hardware.text("storage.1.serial_number"))
	assert.Equal(t, []string{"SSD", "HDD"}, []string{hardware.text("storage.0.type"), hardware.text("storage.1.type")})
	assert.Subset(t, hardware.object("nics.0"), document{"mac": agent.MAC, "pxe": false}, "virtual media boots from no card")
	assert.Subset(t, hardware.object("nics.1"), document{"name": "eth1", "pxe": false, "ip": ""})
	assert.Contains(t, w.node("agent").macs(), agent.MAC)
	assert.Equal(t, []sim.Boot{{Source: sim.BootRamdisk}}, agent.Record().Boots)
	assert.Equal(t, w.ISOURL, agent.Record().Media[0].Image)
	assert.Zero(t, agent.Record().Erases)
	assert.Empty(t, w.node("agent").field("instance_uuid"), "the lock for the inspection is gone")

	assert.Equal(t, fmt.Sprint(sim.RAMMebibytes), s.state("host.fast").text("hardware.ram_mebibytes"))
	assert.Equal(t, 2, s.state("host.fast").count("hardware.storage"))
	assert.Subset(t, s.state("host.fast").object("hardware.nics.0"), document{"mac": fast.MAC, "pxe": true})
	assert.Equal(t, sim.Record{}, fast.Record())

	assert.Nil(t, s.state("host.none").at("hardware"))
	assert.Equal(t, sim.Record{}, none.Record())
	node := w.node("none").get()
	assert.Equal(t, "false", node.text("automated_clean"))
	assert.Equal(t, "boot_mode:uefi,secure_boot:true", node.text("properties.capabilities"))
	assert.Nil(t, node.at("properties.root_device"))
}

func TestEverySchemeRegisters(t *testing.T) {
	w := shared(t)
	want := map[string][2]string{
		"redfish": {"redfish", "ipxe"}, "redfish-uefihttp": {"redfish", "redfish-https"}, "ilo5-redfish": {"redfish", "ipxe"},
		"ilo5-virtualmedia": {"redfish", "redfish-virtual-media"}, "idrac-redfish": {"idrac", "ipxe"},
		"idrac-virtualmedia": {"idrac", "idrac-redfish-virtual-media"},
	}
	var blocks []string
	for scheme := range want {
		server := w.server(scheme)
		bmc := loginTo(server)
		bmc.address = regexp.MustCompile(`^[^+]+`).ReplaceAllString(bmc.address, scheme)
		blocks = append(blocks, host(scheme, server, bmc.String()))
	}
	w.workspace().converge(blocks...)
	for scheme, implied := range want {
		node := w.node(scheme).get()
		assert.Equal(t, implied, [2]string{node.text("driver"), node.text("boot_interface")}, scheme)
		assert.Equal(t, "manageable", node.text("provision_state"), scheme)
	}
}

func TestWrongPasswordIsTriedOnce(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	wrong := loginTo(server)
	wrong.password = "not-the-password"
	s := w.workspace()

	output := s.applyFails(host("a", server, wrong.String()))
	assert.Contains(t, output, "Host "+w.id("a")+" failed to contact the BMC")
	assert.Contains(t, output, "401")
	assert.NotContains(t, output, wrong.password)
	assert.NotContains(t, output, "faultstring")
	assert.Equal(t, []string{"manage"}, s.verbs())
	assert.True(t, s.tainted("host.a"))
	assert.Equal(t, "registering", s.state("host.a").text("provisioning_state"))
	assert.Equal(t, "registration error", s.state("host.a").text("error_type"))

	s.converge(host("a", server))
	assert.Equal(t, []string{server.MAC}, w.node("a").macs())
	assert.Equal(t, "OK", s.state("host.a").text("operational_status"))
}

func TestOneMachineIsNotEnrolledTwice(t *testing.T) {
	w := shared(t)
	server := w.server("a")
	w.workspace().apply(host("a", server))

	copied := w.workspace()
	output := copied.applyFails(host("a", server))
	assert.Contains(t, output, fmt.Sprintf(`import { to = baremetal_host.a id = %q }`, w.id("a")))
	assert.Empty(t, copied.proxy.Writes())
	assert.Nil(t, copied.instance("host.a"))

	relayed := loginTo(server)
	relayed.address = otherPort(t, server) // so that only the MAC address gives the machine away
	output = copied.applyFails(host("b", server, relayed.String(), `inspection_mode = "agent"`))
	assert.Contains(t, output, "MAC address "+server.MAC+" belongs to node "+w.id("a"))
	copied.destroy()
	assert.Equal(t, sim.Record{}, server.Record())
	assert.Equal(t, []string{server.MAC}, w.node("a").macs())
}
