package acceptance

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
)

// sweptResource is one resource in two forms that mean the same: HCL for the CLI, and goals for the core.
type sweptResource interface {
	// address leaves out "baremetal_".
	address() string
	hcl(w *world) string
	// converge is a Create if saved is zero, and else an Update.
	converge(ctx context.Context, p *process, saved savedResource) (savedResource, error)
	destroy(ctx context.Context, p *process, saved savedResource) error
	foresee(ctx context.Context, p *process, saved savedResource) (core.Forecast, error)
}

// sweptHost is fake hardware that is not inspected, unless lines and set both say otherwise.
type sweptHost struct {
	name  string
	lines []string
	set   func(*core.Host)
}

func (h sweptHost) address() string { return "host." + h.name }

func (h sweptHost) hcl(*world) string { return fakeHost(h.name, h.lines...) }

func (h sweptHost) want(p *process, saved savedResource) core.Host {
	want := core.Host{
		ID: core.ID{Namespace: p.w.namespace, Name: h.name}, Manager: p.manager, AdoptExisting: p.adoptExisting,
		Access:   core.Access{Driver: "fake-hardware", DriverInfo: core.Settings{}},
		BootMode: core.UEFI, Cleaning: core.CleanMetadata, Inspection: core.InspectDisabled, Power: core.PowerGoal{RebootMode: core.Soft},
	}
	if saved.node != nil {
		want.UUID, want.Prior = saved.node.UUID, saved.node.Host
	}
	if h.set != nil {
		h.set(&want)
	}
	return want
}

func (h sweptHost) converge(ctx context.Context, p *process, saved savedResource) (savedResource, error) {
	node, err := p.reach(ctx, h.want(p, saved).Goal())
	return savedResource{node: node}, err
}

func (h sweptHost) destroy(ctx context.Context, p *process, saved savedResource) error {
	_, err := p.reach(ctx, h.want(p, saved).RemovalGoal())
	return err
}

func (h sweptHost) foresee(ctx context.Context, p *process, saved savedResource) (core.Forecast, error) {
	var seen core.Observed
	for _, question := range []core.Question{core.ReadNode{Ref: saved.node.UUID}, core.ListPorts{}} {
		if err := p.client.Answer(ctx, question, &seen); err != nil {
			return core.Forecast{}, err
		} else if seen.Node == nil {
			return core.Forecast{}, fmt.Errorf("host %s is missing", h.name)
		}
	}
	return core.Foresee(h.want(p, saved).Goal(), seen), nil
}

// sweptClaim is named "web", and installs the lab's image on any host of the world.
type sweptClaim struct {
	lines []string
	set   func(*core.Claim)
}

func (sweptClaim) address() string { return "host_claim.web" }

func (c sweptClaim) hcl(w *world) string { return w.claim("web", c.lines...) }

// refresh gives the claim as its plan has it, and its host as the refresh before that plan sees it.
func (c sweptClaim) refresh(ctx context.Context, p *process, saved savedResource) (want core.Claim, node *core.Node, err error) {
	want = core.Claim{
		ID: core.ID{Namespace: p.w.namespace, Name: "web"}, UID: uuid.NewString(), InstallID: uuid.NewString(),
		Manager: p.manager, AdoptExisting: p.adoptExisting, Selector: core.Selector{Namespace: p.w.namespace},
		Workload:        core.Workload{URL: p.w.ImageURL, Checksum: p.w.ImageChecksum},
		ReprovisionMode: core.ByRebuild, Power: core.PowerGoal{Online: new(true), RebootMode: core.Soft},
	}
	if c.set != nil {
		c.set(&want)
	}
	if saved.node == nil {
		return want, nil, nil
	}
	want.UID, want.HostUUID = saved.uid, saved.node.UUID
	node, err = p.client.Node(ctx, want.HostUUID)
	if want.Prior = want.Record(node); want.Prior == nil && want.Holds(node) {
		want.Prior = saved.node.Claim
	}
	return want, node, err
}

func (c sweptClaim) converge(ctx context.Context, p *process, saved savedResource) (savedResource, error) {
	want, node, err := c.refresh(ctx, p, saved)
	if err != nil {
		return saved, err
	}
	want.MayMove = saved.node == nil
	want.MayErase = saved.node == nil || want.Foresee(node).Effect().Erases()
	node, err = p.reach(ctx, want.Goal())
	return savedResource{uid: want.UID, node: node}, err
}

func (c sweptClaim) destroy(ctx context.Context, p *process, saved savedResource) error {
	want, node, err := c.refresh(ctx, p, saved)
	if err != nil {
		return err
	}
	want.MayErase = want.ForeseeRelease(node).Effect().Erases()
	_, err = p.reach(ctx, want.ReleaseGoal())
	return err
}

func (c sweptClaim) foresee(ctx context.Context, p *process, saved savedResource) (core.Forecast, error) {
	want, node, err := c.refresh(ctx, p, saved)
	return want.Foresee(node).Forecast, err
}
