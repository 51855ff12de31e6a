package provider

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// reported runs a check, and returns its errors and warnings as lines.
func reported(check func(*configReader)) string {
	var diags diag.Diagnostics
	check(&configReader{diags: &diags})
	var lines []string
	for _, d := range diags {
		lines = append(lines, d.Severity().String()+": "+d.Summary()+": "+d.Detail())
	}
	return strings.Join(lines, "\n")
}

func TestHostInterfaceGivesWhatTheMACAddressWould(t *testing.T) {
	const rest = "bonds: [{name: bond0, links: [b, a]}]\nvlans: [{link: bond0, id: 7}, {link: bond0, id: 8, mac_address: '02:00:00:00:00:08'}]"
	late, problem := callNetworkData(t, "links: [{name: a, host_interface: BOOT}, {name: b, host_interface: ' eno2 ', mac_address: ''}]\n"+rest)
	require.Empty(t, problem)
	early, _ := callNetworkData(t, "links: [{name: a, mac_address: '52:54:00:00:00:01'}, {name: b, mac_address: '52:54:00:00:00:02'}]\n"+rest)

	resolved, mismatch := stateReader().networkData(&late).ForHost(spec.Interfaces{
		BootMAC: "52:54:00:00:00:01", Hardware: &spec.Hardware{NICs: []spec.NIC{{Name: "eno2", MAC: "52:54:00:00:00:02"}}},
	})
	require.Nil(t, mismatch)
	assert.JSONEq(t, early, resolved.String())

	assert.Contains(t, reported(func(r *configReader) { r.ramdiskNetworkData(&late) }), "only a claim's network_data can use")
	assert.Contains(t, reported(func(r *configReader) { r.networkData(new("links: [{host_interface: 1}]")) }), "must be the name of an interface")
}

func TestWarningsOfTheConfigDrive(t *testing.T) {
	warnings := func(m claimModel) string {
		m.Name = new("web")
		return reported(func(r *configReader) { m.warnOfConfigDrive(r, m.claim(r, plannerSettings).ConfigDrive) })
	}
	for text, warning := range map[string]string{
		"network: {version: 2, ethernets: {eno1: {dhcp4: true}}}":   "Warning: The network data is not in OpenStack's format: It looks like netplan",
		"{version: 2, ethernets: {}}":                               "netplan",
		"interfaces: [{name: eno1, state: up}]":                     "nmstate",
		"links: [{ethernet_mac_address: '52:54:00:00:01'}]":         `links[0] has "52:54:00:00:01"`,
		"links: [{}, {type: vlan, vlan_mac_address: 525400000001}]": "links[1] has 525400000001",
		"link: []":                "neither links nor networks",
		"links: [{vlan_id: 010}]": "Warning: YAML may not read network_data as it is meant: Line 1: 010",
	} {
		assert.Contains(t, warnings(claimModel{NetworkData: &text}), warning)
	}
	assert.Contains(t, warnings(claimModel{MetaData: new("a: [01, 02, 03, 04, 05, 06, 07]")}), "the text.\nThere are 2 more.")
	assert.Contains(t, warnings(claimModel{UserData: new("H4sIAAAA")}), "Warning: The user data reaches the machine as base64")
	assert.Empty(t, warnings(claimModel{UserData: new("#cloud-config"), MetaData: new("a: 1"), NetworkData: new("{}")}))
	infiniBand := strings.Repeat("0a:", 19) + "0a"
	for _, mac := range []string{"null", "''", "52-54-00-00-00-0B", infiniBand} {
		assert.Empty(t, warnings(claimModel{NetworkData: new("links:\n- ethernet_mac_address: " + mac)}))
	}
}

func TestRamdiskNetworkDataThatIronicHasIsLeftAlone(t *testing.T) {
	document := stateReader().ramdiskNetworkData(new("{links: [], networks: []}"))
	assert.Contains(t, reported(func(r *configReader) { r.checkRamdiskNetworkData(document, nil) }), "At services: this is required")
	assert.Empty(t, reported(func(r *configReader) { r.checkRamdiskNetworkData(document, &node.Node{NetworkData: document.String()}) }))
}
