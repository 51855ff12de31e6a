package acceptance

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	coreclaim "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	coredataimage "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	corehost "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	corenode "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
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

// sweptHost is not inspected, unless lines and set both say so. Without a server it is fake hardware.
type sweptHost struct {
	name   string
	server *sim.Server
	lines  []string
	set    func(*corehost.Spec)
}

func (h sweptHost) address() string { return "host." + h.name }

func (h sweptHost) hcl(*world) string {
	if h.server != nil {
		return host(h.name, h.server, h.lines...)
	}
	return fakeHost(h.name, h.lines...)
}

func (h sweptHost) want(p *process, saved savedResource) corehost.Spec {
	want := corehost.Spec{
		ID: spec.ID{Namespace: p.w.namespace, Name: h.name}, Manager: p.manager, AdoptExisting: p.adoptExisting,
		Access:   corehost.Access{Driver: "fake-hardware", DriverInfo: spec.Settings{}},
		BootMode: spec.UEFI, Cleaning: spec.CleanAuto, Inspection: spec.InspectDisabled, Power: spec.Power{RebootMode: spec.Soft},
	}
	if h.server != nil {
		bmc, err := ironic.ParseBMC(h.server.BMCAddress())
		require.NoError(p.w.t, err)
		bmc.DriverInfo[bmc.UsernameKey()] = h.server.Username
		want.BootMAC, want.Access = h.server.MAC, corehost.Access{
			HasBMC: true, Driver: bmc.Driver, Interfaces: bmc.Interfaces, Preferred: bmc.Preferred, DriverInfo: bmc.DriverInfo,
			Secrets: spec.Settings{bmc.PasswordKey(): h.server.Password},
		}
	}
	if saved.node != nil {
		want.UUID, want.Prior = saved.node.UUID, saved.node.Host
	} else {
		want.UID = uuid.NewString()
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
	seen, err := p.observe(ctx, saved, step.ListPorts{})
	want := h.want(p, saved)
	if err == nil && len(want.Firmware.Settings) > 0 {
		err = p.client.Answer(ctx, step.ReadBIOS{}, &seen)
	}
	if err == nil && len(want.Wiring.Groups) > 0 {
		err = p.client.Answer(ctx, step.ListPortGroups{}, &seen)
	}
	return want.Foresee(seen), err
}

// sweptClaim is named "web", and installs the lab's image on any host of the world.
type sweptClaim struct {
	lines []string
	set   func(*coreclaim.Spec)
}

func (sweptClaim) address() string { return "host_claim.web" }

func (c sweptClaim) hcl(w *world) string { return w.claim("web", c.lines...) }

// refresh gives the claim as its plan has it, and its host as the refresh before that plan sees it.
func (c sweptClaim) refresh(ctx context.Context, p *process, saved savedResource) (want coreclaim.Spec, node *corenode.Node, err error) {
	want = coreclaim.Spec{
		ID: spec.ID{Namespace: p.w.namespace, Name: "web"}, UID: uuid.NewString(), InstallID: uuid.NewString(),
		Manager: p.manager, AdoptExisting: p.adoptExisting, Selector: spec.Selector{Namespace: p.w.namespace},
		Workload:        spec.Workload{URL: p.w.ImageURL, Checksum: p.w.ImageChecksum},
		ReprovisionMode: spec.ByRebuild, Power: spec.Power{Online: new(true), RebootMode: spec.Soft},
	}
	if c.set != nil {
		c.set(&want)
	}
	if saved.node == nil {
		return want, nil, nil
	}
	want.UID, want.HostUUID, want.Past = saved.uid, saved.node.UUID, saved.node.Past
	node, err = p.client.Node(ctx, want.HostUUID)
	if want.Prior = want.Record(node); want.Prior == nil && want.Owns(node) {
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
	if saved.node == nil || want.Foresee(node).Effect().Erases() {
		want.Permit = want.UpdatePermit(node)
	}
	node, err = p.reach(ctx, want.Goal())
	return savedResource{uid: want.UID, node: node}, err
}

func (c sweptClaim) destroy(ctx context.Context, p *process, saved savedResource) error {
	want, node, err := c.refresh(ctx, p, saved)
	if err != nil {
		return err
	}
	want.Permit = want.ReleasePermit(node)
	_, err = p.reach(ctx, want.ReleaseGoal())
	if failure := (*step.Failure)(nil); errors.As(err, &failure) && want.Abandons(failure, node) {
		_, err = p.reach(ctx, want.AbandonGoal(node))
	}
	return err
}

func (c sweptClaim) foresee(ctx context.Context, p *process, saved savedResource) (core.Forecast, error) {
	want, node, err := c.refresh(ctx, p, saved)
	return want.Foresee(node).Forecast, err
}

// sweptImage is a data image on host "a".
type sweptImage struct {
	url    string
	reboot bool
}

func (sweptImage) address() string { return "data_image.cfg" }

func (i sweptImage) hcl(w *world) string {
	return fmt.Sprintf("resource \"baremetal_data_image\" \"cfg\" {\n  host = %q\n  url = %q\n  reboot = %t\n}\n", w.id("a"), i.url, i.reboot)
}

func (i sweptImage) want(p *process, saved savedResource) coredataimage.Spec {
	want := coredataimage.Spec{
		Host: spec.ID{Namespace: p.w.namespace, Name: "a"}, UID: cmp.Or(saved.uid, uuid.NewString()),
		Manager: p.manager, AdoptExisting: p.adoptExisting, URL: i.url, Reboot: i.reboot,
	}
	if saved.node != nil {
		want.HostUUID, want.Prior = saved.node.UUID, saved.node.DataImage
	}
	return want
}

func (i sweptImage) converge(ctx context.Context, p *process, saved savedResource) (savedResource, error) {
	want := i.want(p, saved)
	node, err := p.reach(ctx, want.Goal())
	return savedResource{uid: want.UID, node: node}, err
}

func (i sweptImage) destroy(ctx context.Context, p *process, saved savedResource) error {
	_, err := p.reach(ctx, i.want(p, saved).RemovalGoal())
	return err
}

func (i sweptImage) foresee(ctx context.Context, p *process, saved savedResource) (core.Forecast, error) {
	seen, err := p.observe(ctx, saved, step.ReadDrive{})
	return core.Foresee(i.want(p, saved).Goal(), seen), err
}

// observe reads a resource's node afresh, and asks one more question about it.
func (p *process) observe(ctx context.Context, saved savedResource, question step.Question) (seen step.Observed, err error) {
	if seen.Node, err = p.client.Node(ctx, saved.node.UUID); seen.Node == nil {
		return seen, cmp.Or(err, fmt.Errorf("node %s is missing", saved.node.Name))
	}
	err = p.client.Answer(ctx, question, &seen)
	return seen, err
}

// sweptManager says that the world's manager is present.
type sweptManager struct{}

func (sweptManager) address() string { return "manager.this" }

func (sweptManager) hcl(*world) string { return "resource \"baremetal_manager\" \"this\" {\n}\n" }

func (sweptManager) converge(ctx context.Context, p *process, _ savedResource) (savedResource, error) {
	err := registry.Create(ctx, p.client, registry.Entry{Kind: registry.Manager, ID: p.manager, Manager: p.manager}, p.adoptExisting)
	return savedResource{}, cmp.Or(err, ctx.Err())
}

func (sweptManager) destroy(ctx context.Context, p *process, _ savedResource) error {
	return p.client.DeleteEntry(ctx, registry.Manager, p.manager)
}

func (sweptManager) foresee(ctx context.Context, p *process, _ savedResource) (core.Forecast, error) {
	found, err := p.client.Entry(ctx, registry.Manager, p.manager)
	if found == nil {
		err = cmp.Or(err, fmt.Errorf("manager %s is missing", p.manager))
	}
	return core.Forecast{}, err
}
