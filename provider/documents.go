package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/networkdata"
)

// networkData reads a claim's network_data.
func (r *configReader) networkData(text *string) spec.Document {
	at := path.Root("network_data")
	document := r.document(at, text, maxDocumentBytes)
	if err := document.CheckHostInterfaces(); err != nil {
		r.reject(at, err.Error())
	}
	return document
}

// ramdiskNetworkData reads a host's preprovisioning_network_data.
func (r *configReader) ramdiskNetworkData(text *string) spec.Document {
	at := path.Root("preprovisioning_network_data")
	document := r.document(at, text, maxFieldBytes)
	if document.NamesHostInterfaces() {
		r.reject(at, "a link has host_interface, which only a claim's network_data can use: the ramdisk needs its network "+
			"before it can inspect the interfaces. Give the link's mac_address")
	}
	return document
}

// checkRamdiskNetworkData leaves alone what Ironic has accepted, as a site may have given it another schema.
func (r *configReader) checkRamdiskNetworkData(document spec.Document, n *node.Node) {
	if text := document.String(); text != "" && text != value(n).NetworkData {
		if err := networkdata.CheckForRamdisk(text); err != nil {
			r.reject(path.Root("preprovisioning_network_data"), "Ironic takes only OpenStack's network_data.json, which the "+
				"network_data function writes. At "+err.Error())
		}
	}
}

// warnOfConfigDrive is for validation alone, so that each warning shows once.
func (m claimModel) warnOfConfigDrive(reader *configReader, drive spec.ConfigDrive) {
	if !reader.ok() {
		return
	}
	reader.warnOfUserData(m.UserData)
	reader.warnOfYAML("meta_data", m.MetaData)
	reader.warnOfYAML("network_data", m.NetworkData)
	reader.warnOfNetworkFormat(drive.NetworkData)
	if places := drive.NetworkData.UnreadableMACs(); len(places) > 0 {
		reader.diags.AddAttributeWarning(path.Root("network_data"), "The network data has a MAC address that cannot be read",
			strings.Join(places, ", and ")+". Such a link stays down, though the install succeeds. Write six pairs of hex digits, "+
				"such as 52:54:00:12:34:56.")
	}
}

const maxSurprisesShown = 5

func (r *configReader) warnOfYAML(name string, text *string) {
	_, surprises, _ := spec.ReadDocument(value(text))
	if more := len(surprises) - maxSurprisesShown; more > 0 {
		surprises = append(surprises[:maxSurprisesShown], fmt.Sprintf("There are %d more.", more))
	}
	if len(surprises) > 0 {
		r.diags.AddAttributeWarning(path.Root(name), "YAML may not read "+name+" as it is meant", strings.Join(surprises, "\n"))
	}
}

// warnOfNetworkFormat does not refuse, since some images do read nmstate from the config drive.
func (r *configReader) warnOfNetworkFormat(document spec.Document) {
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
	r.diags.AddAttributeWarning(path.Root("network_data"), "The network data is not in OpenStack's format",
		found+" cloud-init and Talos read only OpenStack's network_data.json from a config drive, so the machine may come up "+
			"without its network. The function provider::baremetal::network_data writes that format.")
}
