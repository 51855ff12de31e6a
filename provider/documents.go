package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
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
