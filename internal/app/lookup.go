package app

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/uuid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// lookUpHost accepts a host's id, a bare name in the default namespace, a node's name, or its UUID.
func (a *App) lookUpHost(ctx context.Context, text string) (*node.Node, error) {
	text = strings.TrimSpace(text)
	if parsed, err := uuid.Parse(text); err == nil {
		return a.client.Refresh(ctx, parsed.String())
	}
	if id, err := spec.ParseID(text, a.config.Namespace); err == nil {
		if n, err := a.client.Node(ctx, id.NodeName()); n != nil || err != nil {
			return n, err
		}
	}
	if strings.Contains(text, "/") {
		return nil, nil // no node's name has a slash
	}
	if n, err := a.client.Node(ctx, text); n != nil || err == nil || !ironic.IsInvalidName(err) {
		return n, err
	}
	return nil, nil
}

// findHost is lookUpHost, with an error for a host that is not there.
func (a *App) findHost(ctx context.Context, text string, report *Report) *node.Node {
	n, err := a.lookUpHost(ctx, text)
	switch {
	case err != nil:
		report.Explain(ctx, "host "+text, "be read", err)
	case n == nil:
		report.refuse(fmt.Sprintf("There is no host %q in Ironic", text),
			"Give the host's id as namespace/name, in lower case, or the name or UUID of its node.")
	}
	return n
}

// FindHostAndHardware finds a host by its id, its bare name, or its node's name or UUID. For a node that has no record
// of ours, it asks Ironic for the inventory. Call Begin first.
func (a *App) FindHostAndHardware(ctx context.Context, text string, report *Report) (*node.Node, *spec.Hardware) {
	n := a.findHost(ctx, text, report)
	if n == nil {
		return nil, nil
	}
	if n.Host != nil {
		return n, n.Host.Hardware
	}
	hardware, err := a.client.Hardware(ctx, n)
	if err != nil {
		report.Explain(ctx, "host "+n.Label(), "read the inventory", err)
	}
	return n, hardware
}

// findBound finds the host that a claim is bound to. Unlike an import, it never falls back to a host of that id.
func (a *App) findBound(ctx context.Context, id spec.ID, report *Report) *node.Node {
	n, err := a.client.BoundNode(ctx, id.Binding())
	switch {
	case err != nil:
		report.Explain(ctx, "claim "+id.String(), "find its host", err)
	case n == nil:
		report.refuse(fmt.Sprintf("Claim %s holds no host", id), "Check the claim's id, or apply the claim first.")
	}
	return n
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// ImportedID is the node's id, or one made up for a node that was named by hand. The first apply renames the node to match.
func ImportedID(n *node.Node, namespace string) spec.ID {
	if id, named := n.ID(); named {
		return id
	}
	name := strings.ToLower(n.Name)
	if spec.CheckName(name) != nil {
		name = strings.Trim(notInName.ReplaceAllString(name, "-"), "-")
	}
	if spec.CheckName(name) != nil {
		name = "node-" + n.UUID
	}
	return spec.ID{Namespace: namespace, Name: name}
}

// PoweredOn is the power that Ironic last saw, or nil if it does not know.
func PoweredOn(n *node.Node) *bool {
	if n.Power != node.PowerOn && n.Power != node.PowerOff {
		return nil
	}
	return new(n.Power == node.PowerOn)
}
