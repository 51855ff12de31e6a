package claim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/contend"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Neutron ports are attached only while a system is on its way or installed. An attached port has the machine's MAC
// address, and a cleaning on the same network could then not make a port of its own.

// UnknownVIF stands in a plan for a Neutron port that is still to be created.
const UnknownVIF = "known after apply"

const (
	holderKey step.Key = "Neutron port in use"
)

// plug makes the wanted Neutron ports the attached ones. It leaves alone those that somebody else has attached.
func (d decision) plug() step.Step { return d.attachOnly(d.want.VIFs) }

// replug is plug for a system that is running.
func (d decision) replug() step.Step {
	if d.Node.State != node.Active || d.want.Workload.IsZero() {
		return step.Step{}
	}
	return d.plug()
}

// unplug detaches the claim's Neutron ports from a host that has no system. An undeploy does that by itself.
func (d decision) unplug() step.Step { return d.attachOnly(nil) }

// attachOnly records a port before it attaches it, and forgets one after it has detached it.
func (d decision) attachOnly(wanted []string) step.Step {
	owned := d.record.VIFs
	switch {
	case len(wanted)+len(owned) == 0:
		return step.Step{}
	case d.VIFs == nil:
		return step.AskVIFs()
	}
	missing := slices.DeleteFunc(slices.Clone(wanted), func(id string) bool { return slices.Contains(*d.VIFs, id) })
	if len(missing) > 0 {
		if next := d.checkVIFs(); next.Action != nil {
			return next
		}
	}
	for _, id := range owned {
		if slices.Contains(*d.VIFs, id) && !slices.Contains(wanted, id) {
			return step.DetachNeutronPort(id)
		}
	}
	switch {
	case !slices.Equal(owned, wanted):
		d.record.VIFs = wanted
		return d.save("record its Neutron ports")
	case len(missing) == 0:
		return step.Step{}
	}
	attach := step.Do("attach Neutron port "+missing[0], step.AttachVIF{ID: missing[0]})
	if d.Run.Tried[attach.Key] > 2 {
		return step.Fail(attach.Name, "Ironic accepts the request, and attaches nothing", "Have the operator check the host's ports and its network interface.")
	}
	return attach
}

func (d decision) askNeutron() step.Step {
	return step.Ask("look up the Neutron ports", step.CheckNeutron{VIFs: spec.Without(d.want.VIFs, UnknownVIF)})
}

// checkVIFs is zero if nothing shows that the wanted ports cannot be attached.
func (d decision) checkVIFs() step.Step {
	const name = "attach its Neutron ports"
	switch n := d.Node; {
	case len(d.want.VIFs) == 0:
	case n != nil && n.Interfaces["network"] == "noop":
		return step.Refuse(name, "the host's network interface is \"noop\", which attaches none",
			"Nothing was erased. Remove vifs, or have the operator set ironic.interfaces.network to \"flat\" or \"neutron\".")
	case d.Neutron == nil:
		return d.askNeutron()
	case len(d.Neutron.Missing) > 0:
		return step.Refuse(name, "Neutron shows this project no port "+strings.Join(d.Neutron.Missing, " or "),
			"Nothing was erased. Correct vifs: it takes the ids of ports, not those of networks.")
	}
	if problem := d.portInUse(); problem != "" {
		return contend.Outwait(d.Observed, holderKey, "wait for another claim to give up a Neutron port").Or(step.Refuse(name, problem,
			"That machine keeps its port. Give this claim a port of its own, or remove the port from the other first and apply again."))
	}
	return step.Step{}
}

// portInUse names a wanted port that another machine has. Ironic would attach it all the same, and so cut that one off.
func (d decision) portInUse() string {
	if d.Neutron == nil {
		return ""
	}
	for _, id := range d.want.VIFs {
		for _, holder := range d.Neutron.Holders[id] {
			// A claim that is being replaced has let go by the time that its successor attaches.
			predecessor := holder.Consumer() == d.want.ID.String() && !holder.OfAnotherProject()
			if !predecessor && (d.Node == nil || holder.UUID != d.Node.UUID) {
				return fmt.Sprintf("Neutron port %s is attached to host %s for claim %s", id, holder.Label(), holder.Claim.ID)
			}
		}
	}
	return ""
}

// Disconnects are the Neutron ports that the claim would detach from its running system.
func (c Spec) Disconnects(n *node.Node) []string {
	if !c.Owns(n) || !n.RunsClaimsSystem() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.BoundClaim().VIFs), func(id string) bool { return slices.Contains(c.VIFs, id) })
}

// unplugAbandoned frees the ports for a successor, from which the host's later undeploy would otherwise unbind them.
// Nothing may keep a claim from abandoning its host, so it asks nothing and accepts a refusal.
func (d decision) unplugAbandoned() step.Step {
	for _, id := range d.record.VIFs {
		if next := step.DetachNeutronPort(id).IfAllowed(); !d.Tried(next.Key) && d.Node.State.AtRest() {
			return next
		}
	}
	return step.Step{}
}

// checkNetworks finds an install that would fail for want of a Neutron port, which Ironic finds only after the erase.
func (d decision) checkNetworks() step.Step {
	n := d.Node
	switch {
	case d.want.Workload.IsZero():
		return step.Step{}
	case len(d.want.VIFs) > 0 || n == nil || !needsVIF(n):
		return d.checkVIFs()
	case d.Neutron == nil:
		return d.askNeutron()
	case !slices.Contains(d.Neutron.Demanding, n.Interfaces["network"]):
		return step.Step{}
	case d.VIFs == nil:
		return step.AskVIFs()
	}
	// A port that somebody else has attached will do, unless an undeploy is about to detach it.
	foreign := slices.ContainsFunc(*d.VIFs, func(id string) bool { return !slices.Contains(d.record.VIFs, id) })
	if foreign && (!n.State.Running() || d.rebuilding()) {
		return step.Step{}
	}
	return step.Refuse(installStep, fmt.Sprintf("the host's network interface is %q, which needs a Neutron port, and vifs names none", n.Interfaces["network"]),
		"Nothing was erased. Create a port in Neutron and put its id into vifs. Where Neutron has no part in the machine's "+
			"network, the operator can set ironic.interfaces.network to \"noop\" instead.")
}

// adviceOnCleaning is the advice after a failed cleaning. For a project's credentials it adds a cause that Ironic does not
// report: Ironic makes the cleaning's Neutron port with its own account, and then looks for the port with the caller's
// token.
func (d decision) adviceOnCleaning() string {
	if d.Node.SeenBy == "" || !d.Node.UsesNeutron() {
		return cleanAdvice
	}
	return cleanAdvice + " If Ironic could not create Neutron ports, the host's cleaning_network must be one that this project owns: " +
		`see the guide "OpenStack".`
}

func needsVIF(n *node.Node) bool { return n.UsesNeutron() && n.HasAgent() }

// networksDiffer reports whether the claim has Neutron ports and the host takes none, or the host needs one and the claim
// has none. Such a host is chosen last.
func (c Spec) networksDiffer(n *node.Node) bool {
	if len(c.VIFs) > 0 {
		return !n.UsesNeutron()
	}
	return needsVIF(n)
}

func (d decision) networkDoubts() (doubts []Doubt) {
	if problem := d.portInUse(); problem != "" && d.Run.Waited[holderKey] == 0 {
		doubts = append(doubts, Doubt{"one of its vifs is in use", problem + ". Unless the same apply frees it, apply stops before this claim erases anything."})
	}
	links := d.want.ConfigDrive.NetworkData.LinksWithoutMTU()
	onlyReplugged := d.Run.Found != nil && d.isWanted(d.Run.Found.Installed())
	if d.Neutron == nil || !d.Neutron.Rewrites || len(links) == 0 || onlyReplugged || d.want.Workload.Format == spec.LiveISO {
		return doubts
	}
	return append(doubts, Doubt{
		"Ironic will replace its network_data with Neutron's",
		fmt.Sprintf("It does so when a Neutron port is attached and a link has no mtu, as with %q, unless Neutron's port goes to a port group or the site "+
			"sets [conductor] disable_metadata_mtu_check. Give every link, bond and VLAN an mtu, and network_data reaches the machine unchanged.", links),
	})
}
