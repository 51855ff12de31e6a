package provider

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

const lesseeDescription = "The id of the Keystone project to lend the host to. Its members can then claim the host, given the policy " +
	"file of the guide \"OpenStack\", and no other claim takes it. A change is refused while the host is claimed or holds data, " +
	"and touches no machine. A lease that was never named here is left alone."

// asRecorded keeps a plan from foreseeing the end of a lease, or of a port, whose value is only not known yet.
func asRecorded(reader *configReader, want host.Spec, n *node.Node) host.Spec {
	if n != nil && reader.unknown("lessee") {
		want.Lessee = n.HostRecord().Lessee
	}
	if n != nil && reader.unknown("ports", "port_groups") {
		want.Wiring = n.HostRecord().Wiring.Declared
	}
	return want
}

// warnOfLessee finds a lease that would keep every claim off the host. n is nil for a new host.
func (b *backend) warnOfLessee(diags *diag.Diagnostics, want host.Spec, n *node.Node) {
	switch at := path.Root("lessee"); {
	case want.Lessee == "" || n != nil && n.HostRecord().Lessee == want.Lessee:
	case b.client != nil && !b.client.UsesKeystone():
		diags.AddAttributeWarning(at, "A lease needs Keystone",
			"The provider does not log in to Keystone, so Ironic knows no projects. No claim will be able to take a host that has a lessee.")
	case strings.Contains(want.Lessee, "-") && spec.LooksLikeProjectID(strings.ReplaceAll(want.Lessee, "-", "")):
		diags.AddAttributeWarning(at, "lessee has dashes",
			"Ironic compares it with a project's id letter by letter, and the ids that Keystone makes have no dashes. Remove them, "+
				"unless `openstack project show NAME` has them too.")
	case !spec.LooksLikeProjectID(want.Lessee):
		diags.AddAttributeWarning(at, "lessee does not look like the id of a project",
			"Ironic compares it with a project's id, never with its name. `openstack project show NAME` gives the id.")
	}
}
