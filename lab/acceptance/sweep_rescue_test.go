package acceptance

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	coreclaim "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	corehost "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	corenode "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	corerescue "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// sweptRescues are rows of the fault sweep. The ramdisk's run on fake hardware, which boots no agent.
var sweptRescues = []sweptOperation{
	{
		name: "rescue by ISO", repeatable: true, creates: true, costly: true,
		verbs: []string{"soft power off", "power on"}, machine: &machineCounts{boots: 1, media: 1},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{runningHost(w)}, sweptConfig{runningHost(w), sweptRescue{iso: w.ISOURL}}
		},
		check: lastBootWas(sim.BootLiveISO),
	},
	{
		name: "end a rescue by ISO", repeatable: true, costly: true,
		verbs: []string{"soft power off", "power on"}, machine: &machineCounts{boots: 1, media: 1},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{runningHost(w), sweptRescue{iso: w.ISOURL}}, sweptConfig{runningHost(w)}
		},
		check: lastBootWas(sim.BootDisk),
	},
	{
		name: "rescue by ramdisk", repeatable: true, creates: true, costly: true, sample: interrupted, verbs: []string{"rescue"},
		change: func(*sweptWorld) (before, after sweptConfig) {
			return sweptConfig{runningFakeHost}, sweptConfig{runningFakeHost, sweptRescue{}}
		},
	},
	{
		name: "end a rescue by ramdisk", repeatable: true, costly: true, verbs: []string{"unrescue"},
		change: func(*sweptWorld) (before, after sweptConfig) {
			return sweptConfig{runningFakeHost, sweptRescue{}}, sweptConfig{runningFakeHost}
		},
	},
	{
		name: "bind under a quota", repeatable: true, creates: true, costly: true,
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{sweptHost{name: "a"}, sweptQuota{}}, sweptConfig{sweptHost{name: "a"}, sweptQuota{}, tenantsReservation(w, "web")}
		},
	},
	{
		name: "move under a quota", repeatable: true, costly: true,
		change: func(w *sweptWorld) (before, after sweptConfig) {
			return sweptConfig{sweptHost{name: "a"}, sweptQuota{}, tenantsReservation(w, fmt.Sprint(w.round))},
				sweptConfig{sweptHost{name: "a"}, sweptQuota{}, tenantsReservation(w, fmt.Sprint(w.round+1))}
		},
	},
	{
		name: "release under a quota", repeatable: true, costly: true, verbs: []string{"deleted"},
		change: func(w *sweptWorld) (before, after sweptConfig) {
			namespace := w.namespace + "-tenant-web"
			installed := sweptClaim{lines: []string{fmt.Sprintf("namespace = %q", namespace)}, set: func(c *coreclaim.Spec) { c.ID.Namespace = namespace }}
			return sweptConfig{sweptHost{name: "a"}, sweptQuota{}, installed}, sweptConfig{sweptHost{name: "a"}, sweptQuota{}}
		},
		check: func(w *sweptWorld) { assert.NotContains(w.t, w.node("a").field("traits"), "_TENANT_") },
	},
}

var runningFakeHost = sweptHost{
	name: "a", lines: []string{"externally_provisioned = true", "online = true"},
	set: func(h *corehost.Spec) { h.External, h.Power.Online = true, new(true) },
}

func lastBootWas(source sim.BootSource) func(*sweptWorld) {
	return func(w *sweptWorld) {
		boots := w.machine.Record().Boots
		assert.Equal(w.t, source, boots[len(boots)-1].Source)
	}
}

// sweptRescue is a rescue of host "a". With no ISO it boots the ramdisk.
type sweptRescue struct{ iso string }

func (sweptRescue) address() string { return "rescue.fix" }

func (r sweptRescue) hcl(*world) string {
	if r.iso == "" {
		return rescue(`host = "a"`, `password_wo = "open-sesame"`)
	}
	return rescue(`host = "a"`, isoURL(r.iso))
}

func (r sweptRescue) want(p *process, saved savedResource) corerescue.Spec {
	want := corerescue.Spec{
		Host: spec.ID{Namespace: p.w.namespace, Name: "a"}, UID: cmp.Or(saved.uid, uuid.NewString()),
		Manager: p.manager, AdoptExisting: p.adoptExisting, Kind: corenode.RescueByISO, ISOURL: r.iso, Mode: spec.Soft,
	}
	if r.iso == "" {
		want.Kind, want.Password = corenode.RescueByRamdisk, "open-sesame"
	}
	if saved.node != nil {
		want.HostUUID, want.Prior = saved.node.UUID, saved.node.Rescue
	}
	return want
}

func (r sweptRescue) converge(ctx context.Context, p *process, saved savedResource) (savedResource, error) {
	want := r.want(p, saved)
	node, err := p.reach(ctx, want.Goal())
	return savedResource{uid: want.UID, node: node}, err
}

func (r sweptRescue) destroy(ctx context.Context, p *process, saved savedResource) error {
	_, err := p.reach(ctx, r.want(p, saved).EndGoal())
	return err
}

func (r sweptRescue) foresee(ctx context.Context, p *process, saved savedResource) (core.Forecast, error) {
	var question step.Question = step.ReadDrive{}
	if r.iso == "" {
		question = step.CheckRescue{}
	}
	seen, err := p.observe(ctx, saved, question)
	return core.Foresee(r.want(p, saved).Goal(), seen), err
}

// sweptQuota lets each of the world's tenants have one host.
type sweptQuota struct{}

func (sweptQuota) address() string { return "host_deploy_policy.quota" }

func (sweptQuota) hcl(w *world) string {
	return policy("quota", "max_hosts = 1", fmt.Sprintf("host_claim_namespaces = { name_matches = %q }", tenantsOf(w)))
}

func tenantsOf(w *world) string { return "^" + w.namespace + "-tenant-" }

func (sweptQuota) converge(ctx context.Context, p *process, _ savedResource) (savedResource, error) {
	quota := spec.Policy{ID: spec.ID{Namespace: p.w.namespace, Name: "quota"}, Claims: &spec.Admission{NameMatches: tenantsOf(p.w)}, MaxHosts: new(int64(1))}
	return savedResource{}, registry.Create(ctx, p.client, registry.Entry{Kind: registry.Policy, ID: quota.ID.String(), Manager: p.manager, Policy: &quota}, false)
}

func (sweptQuota) destroy(ctx context.Context, p *process, _ savedResource) error {
	return p.client.DeleteEntry(ctx, registry.Policy, p.w.id("quota"))
}

func (sweptQuota) foresee(context.Context, *process, savedResource) (core.Forecast, error) {
	return core.Forecast{}, nil // no swept operation changes it
}

func tenantsReservation(w *sweptWorld, tenant string) sweptClaim {
	namespace := w.namespace + "-tenant-" + tenant
	return sweptClaim{
		lines: []string{fmt.Sprintf("namespace = %q", namespace), "image = null"},
		set:   func(c *coreclaim.Spec) { c.ID.Namespace, c.Workload = namespace, spec.Workload{} },
	}
}
