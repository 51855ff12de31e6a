package claim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// readNetworkData reads a claim's network_data.
func readNetworkData(reader *bridge.Reader, text *string) spec.Document {
	at := path.Root("network_data")
	document := reader.Document(at, text, maxDocumentBytes)
	if err := cmp.Or(document.CheckHostInterfaces(), document.CheckHostAddresses()); err != nil {
		reader.Reject(at, err.Error())
	}
	return document
}

// warnOfConfigDrive warns of user or network data that the machine will probably not read. Only validation calls it, so
// that each warning shows once.
func (m Model) warnOfConfigDrive(reader *bridge.Reader, drive spec.ConfigDrive) {
	if !reader.OK() {
		return
	}
	warnOfUserData(reader, m.UserData)
	warnOfNetworkFormat(reader, drive.NetworkData)
	if places := drive.NetworkData.UnreadableMACs(); len(places) > 0 {
		reader.Diags.AddAttributeWarning(path.Root("network_data"), "The network data has a MAC address that cannot be read",
			strings.Join(places, ", and ")+". Such a link stays down, though the install succeeds. Write six pairs of hex digits, "+
				"such as 52:54:00:12:34:56.")
	}
}

// warnOfNetworkFormat warns of network data that is not in OpenStack's format. It does not refuse the data, because
// some images do read nmstate from the config drive.
func warnOfNetworkFormat(reader *bridge.Reader, document spec.Document) {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return document[key] != nil })
	}
	found := "It has neither links nor networks."
	switch {
	case len(document) == 0 || has("links", "networks", "services"):
		return
	case has("network", "ethernets", "config"):
		found = "It looks like netplan, or cloud-init's own network configuration."
	case has("interfaces"):
		found = "It looks like nmstate, which only an image that is built for that reads here."
	}
	reader.Diags.AddAttributeWarning(path.Root("network_data"), "The network data is not in OpenStack's format",
		found+" cloud-init and Talos read only OpenStack's network_data.json from a config drive, so the machine may come up "+
			"without its network. The function provider::baremetal::network_data writes that format.")
}

// readUserData reads a claim's user_data_wo.
func readUserData(reader *bridge.Reader, text *string) string {
	unpacked, _ := spec.UnpackUserData(bridge.Parse(reader, path.Root("user_data_wo"), text, bridge.AtMost(maxUserDataBytes)), maxUserDataBytes)
	return unpacked
}

// warnOfUserData warns of user data that looks packed but cannot be unpacked. It does not refuse the data, because a
// user's own image may unpack it.
func warnOfUserData(reader *bridge.Reader, text *string) {
	if _, err := spec.UnpackUserData(bridge.Value(text), maxUserDataBytes); err != nil {
		reader.Diags.AddAttributeWarning(path.Root("user_data_wo"), "The user data reaches the machine as base64",
			spec.Capitalise(err.Error())+". So it is passed on as it is, and cloud-init, Ignition and Talos will not read it. Give the text itself.")
	}
}
