package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// findHostAndHardware asks Ironic for the inventory of a node that has no record of ours.
func (b *backend) findHostAndHardware(ctx context.Context, text string, diags *diag.Diagnostics) (*node.Node, *spec.Hardware) {
	var report app.Report
	n, hardware := b.app.FindHostAndHardware(ctx, text, &report)
	show(diags, report)
	return n, hardware
}

// hostID reads a "host" argument.
func (r *configReader) hostID(host *string, s settings) spec.ID {
	return parse(r, path.Root("host"), host, func(text string) (spec.ID, error) { return spec.ParseID(text, cmp.Or(s.namespace, defaultName)) })
}
