package app

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// Host is the state of a host.
type Host struct {
	// Spec is the configuration as last applied.
	Spec host.Spec
	UUID string
	// Manager is the one in the node's record.
	Manager string
	Memory  Memory
}

// Existing completes a configuration with the facts that only state has, such as the node's UUID and last record.
func (h Host) Existing(want host.Spec) host.Spec {
	n := h.Memory.Node
	want.UUID, want.Prior, want.KnownMissing, want.KnownParked = h.UUID, h.Memory.HostRecord(), n == nil, n != nil && n.Custody().LeftWithData()
	want.ID, want.LastSeen = completeID(want.ID, h.Spec.ID), h.Memory.witness((*node.Node).HostWitness)
	want.Manager, want.JustImported = cmp.Or(want.Manager, h.Manager), h.Memory.JustImported()
	want.UID, want.KnownAdopter = h.Memory.UnfinishedUID, h.Memory.Adopter
	want.KnownBehind = want.IronicIsBehind(n)
	want.KnownMissing = want.KnownMissing || want.KnownBehind
	return want
}

// completeID takes the parts of an id that are not known yet from state.
func completeID(id, prior spec.ID) spec.ID {
	return spec.ID{Namespace: cmp.Or(id.Namespace, prior.Namespace), Name: cmp.Or(id.Name, prior.Name)}
}

// HostRefreshed is the result of a host's refresh. A host whose node is missing stays in state.
type HostRefreshed struct {
	Refreshed[Host]
	// ShowsDrift says that the refresh should report settings of the node that differ from state. It is false for another
	// manager's host. It is also false for a paused host, whose drift cannot be repaired yet and would show in every plan.
	ShowsDrift bool
	// InstallFailure is why the last install on the host failed, if it did.
	InstallFailure string
}

// RefreshHost reads everything that a plan of the host needs.
func (a *App) RefreshHost(ctx context.Context, prior Host, timeout time.Duration) (r HostRefreshed) {
	object := "host " + prior.UUID
	if prior.Spec.ID.Name != "" {
		object = "host " + prior.Spec.ID.String()
	}
	ctx, cancel, ok := a.Begin(ctx, object, ReadLimit().Unless(timeout), &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	seen, err := a.ObserveHost(ctx, prior.UUID)
	n := seen.Node
	// The BIOS costs a request, so it is read only for a host that declares settings.
	if err == nil && n != nil && n.State != node.Enroll && len(prior.Spec.Firmware.Settings)+len(n.HostRecord().Preparation.Settings) > 0 {
		seen.BIOS, err = a.client.BIOS(ctx, n)
	}
	if err == nil && n != nil && n.State != node.Enroll && spec.NamesVersions(n.HostRecord().Preparation.Components) {
		seen.Firmware, err = a.client.FirmwareVersions(ctx, n)
	}
	if err != nil {
		r.Explain(ctx, object, "refresh", err)
		return r
	}
	r.State, r.Seen = prior, seen
	r.State.Memory = prior.Memory.OfHost(seen, a.config.Manager).RefreshedFrom(prior.Memory)
	if n == nil {
		return r
	}
	if r.State.Memory.Witness != nil {
		return r // the node is from a backup, and says nothing that state should take over
	}
	if r.Gone = prior.Existing(prior.Spec).ResumedByAnother(n); r.Gone {
		// A destroy could not tell, because Terraform withholds the memory of a tainted host from it.
		r.warn("Another create has resumed host "+n.Label(), "The create in this state had not finished, so the host is removed from this state.")
		return r
	}
	r.ShowsDrift = !n.Paused() && !a.OwnedByAnother(n)
	if id, named := n.ID(); named && r.ShowsDrift {
		r.State.Spec.ID = id
	}
	r.State.Manager, r.InstallFailure = n.HostRecord().Manager, a.client.InstallFailure(ctx, n)
	r.warnOfOwnParent(n)
	return r
}

// OwnedByAnother reports whether the node is a host of another manager than this App's.
func (a *App) OwnedByAnother(n *node.Node) bool {
	return n.Host != nil && a.config.Manager != "" && n.Host.Manager != a.config.Manager
}

// ObserveHost reads a node and its ports, and the registry if the host is another manager's. Call Begin first.
func (a *App) ObserveHost(ctx context.Context, uuid string) (seen step.Observed, err error) {
	if seen.Node, err = a.client.RefreshHost(ctx, uuid); seen.Node == nil {
		return seen, err
	}
	if seen.Ports, err = a.client.RefreshPorts(ctx, uuid); err == nil && seen.Node.HostRecord().Wiring.HasGroups() {
		seen.PortGroups, err = a.client.RefreshPortGroups(ctx, uuid)
	}
	if err == nil && a.OwnedByAnother(seen.Node) {
		seen.Registry, err = a.client.Registry(ctx, ironic.Recent)
	}
	return seen, err
}

// HostApplied is the result of a host's create or update.
type HostApplied struct {
	Applied[Host]
	// InstallFailure is why the last install on the host failed, if it did.
	InstallFailure string
}

// ApplyHost creates the host if prior is nil, and else updates it.
func (a *App) ApplyHost(ctx context.Context, config host.Spec, prior *Host, permit HostPermit, timeout time.Duration) (r HostApplied) {
	want, before := permit.Grant(config, a.config.NewID()), value(prior).Memory
	if prior != nil {
		want = prior.Existing(want)
	} else {
		want.UID = a.config.NewID()
	}
	limit := MachineLimit().Unless(timeout)
	a.drive(ctx, want.Goal(), limit, &r.Report, func(ctx context.Context, seen step.Observed, failure *step.Failure) {
		n := seen.Node
		r.Seen, r.State = seen, value(prior)
		if prior == nil {
			begun := failure != nil && n != nil && n.HostRecord().Manager == want.Manager && n.Host.Unfinished && n.Host.UID == want.UID
			valuable := begun && n.Host.Preparation.HasResults()
			if r.Save = r.created(failure, begun, valuable, step.ImportBlock("baremetal_host", want.ID.Name, want.ID.String())); r.Save == SaveNothing {
				return
			}
			r.State.Spec, r.State.UUID = config, n.UUID
			a.created.hosts.Store(n.UUID, true)
			before.Adopter = n.HostRecord().AdoptedBy
		} else if r.Save = SaveKept; failure != nil {
			r.fail(failure)
			a.client.StopAwaitingMachine(want.UUID)
		} else {
			r.State.Spec = config
		}
		if n != nil {
			seen.Ports, seen.PortGroups = cmp.Or(seen.Ports, before.Ports), cmp.Or(seen.PortGroups, before.PortGroups)
			r.State.Memory = before.OfHost(seen, a.config.Manager).UpdatedFrom(before, failure)
			r.State.Manager, r.InstallFailure = n.HostRecord().Manager, a.client.InstallFailure(ctx, n)
			if r.State.Memory.UnfinishedUID = ""; failure != nil && n.HostRecord().Unfinished && n.Host.UID == want.UID {
				r.State.Memory.UnfinishedUID = want.UID
			} else if failure != nil {
				r.State.Memory.UnfinishedUID = before.UnfinishedUID
			}
		}
	})
	return r
}

// DestroyHost removes the host's node, or hands a host that was taken over back. It erases nothing.
func (a *App) DestroyHost(ctx context.Context, prior Host, timeout time.Duration) (report Report) {
	// With create_before_destroy, the create that replaces a failed one resumes its node. That node is the new object's now.
	if _, resumed := a.created.hosts.Load(prior.UUID); resumed {
		report.warnOfTakeOver("Host " + prior.Spec.ID.String())
		return report
	}
	a.remove(ctx, prior.Existing(prior.Spec).RemovalGoal(), MachineLimit().Unless(timeout), &report)
	return report
}

// HostImported is the result of a host's import. The state's Spec has only the id.
type HostImported struct {
	Imported[Host]
	Hardware *spec.Hardware
}

// ImportHost accepts a host's id, its bare name, or its node's name or UUID.
func (a *App) ImportHost(ctx context.Context, id string) (r HostImported) {
	ctx, cancel, ok := a.Begin(ctx, "host "+id, ReadLimit(), &r.Report)
	defer cancel()
	if !ok {
		return r
	}
	r.Node, r.Hardware = a.FindHostAndHardware(ctx, id, &r.Report)
	switch n := r.Node; {
	case n == nil:
	case n.Unreadable != "":
		r.refuse("Host "+n.Label()+" cannot be imported", spec.Capitalise(n.Unreadable)+".")
	case a.OwnedByAnother(n):
		r.refuse("Host "+n.Label()+" belongs to another manager", fmt.Sprintf("Its manager is %[1]q, and this provider's is %[2]q. "+
			"If this state is that manager's, set manager = %[1]q on the provider. To move the host here, declare it with "+
			"take_over_from = %[1]q and do not import it.", n.Host.Manager, a.config.Manager))
	default:
		r.State = Host{Spec: host.Spec{ID: ImportedID(n, a.config.Namespace)}, UUID: n.UUID, Memory: Memory{OpenImport: 1, Adopter: n.HostRecord().AdoptedBy}}
	}
	return r
}
