package claim

import (
	"maps"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// networkDataFor is the claim's network data as the host would get it.
func (c Spec) networkDataFor(n *node.Node) (spec.Document, *spec.InterfaceMismatch) {
	record := n.HostRecord()
	if name := record.Addresses.IPs().Lacking(c.Rollout.Ready.AddressNames()); name != "" {
		return nil, spec.LackOfAddress(name, record.Addresses)
	}
	data, mismatch := c.ConfigDrive.NetworkData.ForHost(spec.Interfaces{BootMAC: record.BootMAC, Hardware: record.Hardware})
	if mismatch != nil {
		return nil, mismatch
	}
	return data.WithAddresses(record.Addresses)
}

func ramdiskNetworkData(n *node.Node) spec.Document {
	data, _ := spec.ParseDocument(n.NetworkData) // Ironic has validated it
	return data
}

// configDrive adds the defaults: meta data under the user's keys, and the ramdisk's network data. It is nil for a
// workload that gets no config drive. The step is a refusal if the network data does not fit the host.
func (d decision) configDrive() (*spec.ConfigDrive, step.Step) {
	n, drive := d.Node, d.want.ConfigDrive
	if !d.want.Workload.TakesConfigDrive() {
		return nil, step.Step{}
	}
	var mismatch *spec.InterfaceMismatch
	if drive.NetworkData, mismatch = d.want.networkDataFor(n); mismatch != nil {
		return nil, step.Refuse(installStep, "network_data does not fit: "+mismatch.Detail,
			"Nothing was erased. Correct host_interface or host_address, or give mac_address or addresses in its place.")
	}
	if drive.NetworkData == nil {
		drive.NetworkData = ramdiskNetworkData(n)
	}
	drive.MetaData = metaDataFor(drive.MetaData, n)
	drive.NetworkData = drive.NetworkData.WithPlainMACs().WithTalosBonds().WithRoomForVLANs(n.HostRecord().Hardware)
	return &drive, step.Step{}
}

func (d decision) checkConfigDrive() step.Step {
	_, refusal := d.configDrive()
	return refusal
}

// metaDataFor has Metal3's defaults, and the host's labels and addresses, under the user's keys.
func metaDataFor(given spec.Document, n *node.Node) spec.Document {
	id, _ := n.ID()
	meta := spec.Document{"uuid": spec.Encode(n.UUID), "metal3-namespace": spec.Encode(id.Namespace)}
	for _, key := range []string{"metal3-name", "name", "local-hostname", "local_hostname"} {
		meta[key] = spec.Encode(id.Name)
	}
	// Both are objects even if they are empty, so that a template can look into them.
	labels, addresses := map[string]string{}, spec.NamedIPs{}
	maps.Copy(labels, n.HostRecord().Labels)
	maps.Copy(addresses, n.HostRecord().Addresses.IPs())
	meta["host_labels"], meta["host_addresses"] = spec.Encode(labels), spec.Encode(addresses)
	maps.Copy(meta, given)
	// Talos reads only hostname. cloud-init prefers it to local-hostname, so the two must agree.
	if meta["hostname"] == nil {
		meta["hostname"] = meta["local-hostname"]
	}
	return meta
}
