package provider

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// lookUpHost accepts a host's id, a bare name in the provider's namespace, a node's name, or its UUID.
func (b *backend) lookUpHost(ctx context.Context, text string) (*node.Node, error) {
	text = strings.TrimSpace(text)
	if parsed, err := uuid.Parse(text); err == nil {
		return b.client.Refresh(ctx, parsed.String())
	}
	if id, err := spec.ParseID(text, b.namespace); err == nil {
		if node, err := b.client.Node(ctx, id.NodeName()); node != nil || err != nil {
			return node, err
		}
	}
	if strings.Contains(text, "/") {
		return nil, nil // no node's name has a slash
	}
	if node, err := b.client.Node(ctx, text); node != nil || err == nil || !ironic.IsInvalidName(err) {
		return node, err
	}
	return nil, nil
}

// findHost is lookUpHost, with an error for a host that is not there.
func (b *backend) findHost(ctx context.Context, text string, diags *diag.Diagnostics) *node.Node {
	node, err := b.lookUpHost(ctx, text)
	switch {
	case err != nil:
		reportError(ctx, diags, "host "+text, "be read", err)
	case node == nil:
		diags.AddError(fmt.Sprintf("There is no host %q in Ironic", text),
			"Give the host's id as namespace/name, in lower case, or the name or UUID of its node.")
	}
	return node
}

// findHostAndHardware asks Ironic for the inventory of a node that has no record of ours.
func (b *backend) findHostAndHardware(ctx context.Context, text string, diags *diag.Diagnostics) (*node.Node, *spec.Hardware) {
	node := b.findHost(ctx, text, diags)
	if node == nil {
		return nil, nil
	}
	if node.Host != nil {
		return node, node.Host.Hardware
	}
	hardware, err := b.client.Hardware(ctx, node)
	if err != nil {
		reportError(ctx, diags, "host "+node.Label(), "read the inventory", err)
	}
	return node, hardware
}

// hostID reads a "host" argument.
func (r *configReader) hostID(host *string, s settings) spec.ID {
	return parse(r, path.Root("host"), host, func(text string) (spec.ID, error) { return spec.ParseID(text, cmp.Or(s.namespace, defaultName)) })
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// importedID makes an id for a node that was named by hand. The first apply renames the node to match.
func importedID(node *node.Node, namespace string) spec.ID {
	if id, named := node.ID(); named {
		return id
	}
	name := strings.ToLower(node.Name)
	if spec.CheckName(name) != nil {
		name = strings.Trim(notInName.ReplaceAllString(name, "-"), "-")
	}
	if spec.CheckName(name) != nil {
		name = "node-" + node.UUID
	}
	return spec.ID{Namespace: namespace, Name: name}
}
