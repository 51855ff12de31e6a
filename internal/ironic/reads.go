package ironic

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

var _ core.Ironic = (*Client)(nil)

// Answer implements core.Ironic.
func (c *Client) Answer(ctx context.Context, q step.Question, seen *step.Observed) error {
	switch q := q.(type) {
	case step.ReadNode:
		if q.ToCreate {
			if absent, err := c.probablyAbsent(ctx, q.Ref); absent || err != nil {
				return fill(&seen.Node)(nil, err)
			}
		}
		err := fill(&seen.Node)(c.readBack(ctx, q.Ref))
		// A claim learns at no cost which hosts this process's other claims have taken meanwhile.
		switch {
		case seen.Fleet == nil:
		case seen.Fleet.Partial:
			seen.Fleet = seen.Fleet.With(sortedByName(c.fleet.known()))
		default:
			seen.Fleet = seen.Fleet.With(c.fleet.byName())
		}
		return err
	case step.FindBinding:
		if q.ToCreate && c.probablyUnbound(q.InstanceUUID) {
			return nil
		}
		node, err := c.BoundNode(ctx, q.InstanceUUID)
		if node != nil {
			seen.Node = node
		}
		return err
	case step.ListFleet:
		if q.MayBePartial {
			nodes, partial, err := c.Pool(ctx)
			return fill(&seen.Fleet)(&step.Fleet{Nodes: nodes, Partial: partial}, err)
		}
		nodes, err := c.Nodes(ctx, maxAge(q.Fresh))
		return fill(&seen.Fleet)(&step.Fleet{Nodes: nodes, Fresh: q.Fresh}, err)
	case step.ReadRegistry:
		read := c.Policies
		if q.Managers {
			read = c.Registry
		}
		return fill(&seen.Registry)(read(ctx, min(maxAge(q.Fresh), policyAge)))
	case step.FindTwins:
		twins, err := c.Twins(ctx, q, seen.Node)
		return fill(&seen.Twins)(&step.Twins{Of: q, Nodes: twins}, err)
	case step.ListPorts:
		return fill(&seen.Ports)(c.ports(ctx, seen.Node.UUID))
	case step.ListPortGroups:
		return fill(&seen.PortGroups)(c.portGroupsOf(ctx, seen.Node.UUID))
	case step.ListVIFs:
		return fill(&seen.VIFs)(c.VIFs(ctx, seen.Node))
	case step.CheckNeutron:
		return fill(&seen.Neutron)(c.checkNeutron(ctx, q.VIFs))
	case step.ReadInventory:
		return fill(&seen.Inventory)(c.inventory(ctx, seen.Node))
	case step.CheckBMC:
		return fill(&seen.BMC)(c.checkBMC(ctx, seen.Node))
	case step.ReadHistory:
		return fill(&seen.History)(c.history(ctx, seen.Node))
	case step.ReadIdentity:
		return fill(&seen.Identity)(c.identity(ctx, seen.Node))
	case step.CheckRescue:
		return fill(&seen.RescueCheck)(c.checkRescue(ctx, seen.Node))
	case step.CheckImage:
		return fill(&seen.Image)(c.checkImage(ctx, q))
	case step.FindAddresses:
		return fill(&seen.AddressUses)(c.AddressUses(ctx, q, seen.Node))
	case step.FindMACs:
		return fill(&seen.MACOwners)(c.macOwners(ctx, q.MACs))
	case step.ReadDrive:
		return fill(&seen.Drive)(c.Drive(ctx, seen.Node, q))
	case step.ReadBIOS:
		return fill(&seen.BIOS)(c.BIOS(ctx, seen.Node))
	case step.ReadFirmware:
		return fill(&seen.Firmware)(c.FirmwareVersions(ctx, seen.Node))
	case step.ReadDriver:
		driver, err := c.drivers.of(q.Name).get(ctx, time.Hour, func() (*step.Driver, error) { return c.driver(ctx, q.Name) })
		if q.IfAllowed && isKind(err, Forbidden) {
			driver, err = &step.Driver{Assumed: true}, nil
		}
		return fill(&seen.Driver)(driver, err)
	}
	return fmt.Errorf("no request is known for %T", q)
}

// fill stores the answer to a question. If the question has failed, the earlier answer stays.
func fill[T any](field *T) func(T, error) error {
	return func(value T, err error) error {
		if err == nil {
			*field = value
		}
		return err
	}
}

func maxAge(fresh bool) time.Duration {
	if fresh {
		return 0
	}
	return Recent
}

// Node reads one node by UUID or name. It is nil only if Ironic itself says that there is none.
func (c *Client) Node(ctx context.Context, ref string) (*node.Node, error) {
	if strings.Trim(ref, ".") == "" {
		return nil, nil
	}
	asked := time.Now()
	reply, err := get[nodeJSON](ctx, c, nil, "nodes", ref)
	switch {
	case isKind(err, NotFound):
		c.fleet.lost(ref)
		return nil, nil
	case err != nil:
		return nil, err
	case uuid.Validate(ref) == nil || strings.EqualFold(reply.Name, ref):
		// Dated by the request, so that a slow reply cannot hide a binding that a later listing shows.
		n := c.withLastError(ctx, c.decodeNode(reply))
		n.AskedAt = asked
		c.fleet.note(n.UUID, n, asked)
		return n, nil
	}
	// Ironic 21 answers for "x" when asked for "x.json", and some names are other parts of the API.
	nodes, err := c.Nodes(ctx, 0)
	if i := slices.IndexFunc(nodes, func(n *node.Node) bool { return n.Name == ref }); i >= 0 {
		return c.withLastError(ctx, nodes[i]), nil
	}
	return nil, err
}

// BoundNode finds the node with this instance_uuid, or with the form of it that is the project's own. It is nil if there is none.
func (c *Client) BoundNode(ctx context.Context, instanceUUID string) (*node.Node, error) {
	nodes, err := c.listNodes(ctx, url.Values{"instance_uuid": {instanceUUID}})
	if project := c.limitedTo(); len(nodes) == 0 && err == nil && project != "" {
		nodes, err = c.listNodes(ctx, url.Values{"instance_uuid": {spec.BindingIn(project, instanceUUID)}})
	}
	if len(nodes) == 0 {
		return nil, err
	}
	return c.withLastError(ctx, c.fleet.saw(nodes[0])), nil
}

func (c *Client) listNodes(ctx context.Context, query url.Values) ([]*node.Node, error) {
	version, err := c.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return listAs(ctx, c, "nodes", nodeQuery(version, query), c.decodeNode)
}

func nodeQuery(version Version, query url.Values) url.Values {
	query.Set("fields", nodeFields(version))
	if version >= childNodesVersion {
		query.Set("include_children", "true") // Debian's Ironic 29 makes every node that is updated its own child
	}
	return query
}

// checkBMC tests the BMC's login with a read that logs in. Validating the node would not do, because that passes with a
// wrong password.
func (c *Client) checkBMC(ctx context.Context, node *node.Node) (*step.BMCCheck, error) {
	check := &step.BMCCheck{}
	err := retry(ctx, func() error {
		err := c.send(ctx, request{method: http.MethodGet, path: bootDevicePath(node)})
		var refusal *Error
		if !errors.As(err, &refusal) || !slices.Contains([]Kind{Internal, Rejected, Unsupported}, refusal.Kind) {
			return err
		}
		if refusal.Kind != Unsupported {
			check.Problem = refusal.Reason
		}
		return nil
	})
	return check, err
}

func (c *Client) driver(ctx context.Context, name string) (*step.Driver, error) {
	reply, err := get[object](ctx, c, nil, "drivers", name)
	if isKind(err, NotFound) || isKind(err, Rejected) {
		return nil, &Error{Reason: fmt.Sprintf("Ironic has no conductor for driver %q", name),
			advice: "Add it to enabled_hardware_types in Ironic's configuration, or use a BMC address that needs another driver."}
	}
	driver := &step.Driver{Enabled: map[string][]string{}}
	for _, kind := range InterfaceKinds {
		driver.Enabled[kind] = reply.list("enabled_" + kind + "_interfaces")
	}
	return driver, err
}
