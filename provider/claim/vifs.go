package claim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

const (
	vifsDescription = "The ids of Neutron ports to connect the machine to, which a host with the network interface `flat` or `neutron` " +
		"needs. They are attached for each install, in this order, and detached at release. A change attaches and detaches with no reboot, " +
		"and does not reconfigure the running system. A member of a group waits its turn to lose a port."
	maxVIFs = 64
)

func readVIFs(reader *bridge.Reader, entries bridge.StringList) (ids []string) {
	at := path.Root("vifs")
	if len(entries) > maxVIFs {
		reader.Reject(at, fmt.Sprintf("there are %d entries, and the limit is %d", len(entries), maxVIFs))
		return nil
	}
	for i, entry := range entries {
		if id := bridge.Parse(reader, at.AtListIndex(i), entry, spec.ParseVIF); slices.Contains(ids, id) {
			reader.Reject(at.AtListIndex(i), "this port is named twice")
		} else if id != "" {
			ids = append(ids, id)
		}
	}
	if reader.Unknown("vifs") {
		ids = append(ids, claim.UnknownVIF)
	}
	return ids
}

func describeVIFs(ids []string) (entries bridge.StringList) {
	for _, id := range ids {
		entries = append(entries, &id)
	}
	return entries
}

// warnOfDisconnection warns that an update detaches Neutron ports from a system that keeps running.
func (p planning) warnOfDisconnection(want claim.Spec) {
	ids := want.Disconnects(p.node)
	if len(ids) == 0 {
		return
	}
	verb := " will"
	if p.config.Unknown("vifs") {
		verb = " may"
	}
	p.diags.AddWarning(p.subject()+verb+" disconnect host "+p.node.Label()+" from a network", "Detaching Neutron port "+strings.Join(ids, " and ")+
		" ends the running system's connections through it. The system is not reconfigured for a new port."+bridge.TurnNote(want.Rollout, p.node))
}

// warnOfUnknownLinks warns that Ironic may replace network data that the plan cannot check yet, such as data with the
// address of a port that the same apply creates. The summary is the same for all claims, so that Terraform folds the
// warnings into one.
func (p planning) warnOfUnknownLinks(neutron *step.NeutronCheck) {
	if neutron != nil && neutron.Rewrites && p.config.Unknown("network_data") {
		p.diags.AddWarning("Ironic replaces network_data in which a link has no mtu", "The network_data of claim "+p.want.ID.String()+
			" is known only during apply. If every link, bond and VLAN has an mtu, it reaches the machine unchanged.")
	}
}
