package claim

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// This file is the claim's side of a host's addresses. They belong to the host, and taking a host is atomic, so they need no
// pool and no lock.

// maxFixedIPs keeps the record small for network data with an address on each of many VLANs.
const maxFixedIPs = 64

// AddressNames lists the host's addresses that the claim names.
func (c Spec) AddressNames() []string {
	return slices.Concat(c.ConfigDrive.NetworkData.AddressNames(), c.Rollout.Ready.AddressNames())
}

// fixedIPs are those that an install's network data writes out.
func (d decision) fixedIPs() []netip.Addr {
	ips := d.want.ConfigDrive.NetworkData.FixedIPs()
	if d.want.ConfigDrive.NetworkData == nil {
		ips = ramdiskNetworkData(d.Node).FixedIPs()
	}
	return ips[:min(len(ips), maxFixedIPs)]
}

// checkAddresses refuses to install a host that lacks an address which the claim names, or shares one with another node. The
// addresses that the installed system has already are not looked for, so a rollout lists no fleet.
func (d decision) checkAddresses() step.Step {
	addresses := d.Node.HostRecord().Addresses
	if d.want.Workload.IsZero() {
		return step.Step{}
	}
	if name := addresses.IPs().Lacking(d.want.AddressNames()); name != "" {
		return step.Refuse(installStep, spec.LackOfAddress(name, addresses).Detail,
			"Nothing was erased. Correct the name, or have the operator add it to the host's addresses.")
	}
	installed := d.record.Installed.IPs()
	isInstalled := func(ip netip.Addr) bool { return slices.Contains(installed, ip) }
	question := step.FindAddresses{
		IPs: slices.DeleteFunc(addresses.IPs().List(), isInstalled), WrittenOut: slices.DeleteFunc(d.fixedIPs(), isInstalled),
	}
	return d.IfAddressIsTaken(question, func(use step.AddressUse) step.Step {
		advice := "Have the operator give one of the two hosts another address."
		if !slices.Contains(question.IPs, use.IP) {
			advice = "Write another address into network_data, or use host_address."
		}
		return step.Refuse(installStep, "it would share an address: "+use.String(), "Nothing was erased. "+advice)
	})
}

// checkProbedAddresses refuses a check that names an address which the running system does not have, and so could never pass.
func (d decision) checkProbedAddresses() step.Step {
	names := d.want.Rollout.Ready.AddressNames()
	if len(names) == 0 || d.record.Installed == nil || !d.isWanted(d.record.Installed) {
		return step.Step{}
	}
	name := d.Node.SystemAddresses().Lacking(names)
	if name == "" {
		return step.Step{}
	}
	return step.Refuse("check {"+name+"}", fmt.Sprintf("the installed system has no address %q", name),
		"A system gets its host's addresses when it is installed. Once the host has this one, change reprovision_trigger, which "+
			"reinstalls it. Until then, name another address in ready_when.")
}

// withAddresses is the node with a stand-in for each address that the claim names and the host lacks. The operator may add those
// earlier in the same apply.
func (c Spec) withAddresses(n *node.Node) *node.Node {
	names := c.AddressNames()
	if n == nil || n.HostRecord().Addresses.IPs().Lacking(names) == "" {
		return n
	}
	after, record := *n, n.HostRecord()
	record.Addresses = spec.HostAddresses{}
	for _, name := range names {
		record.Addresses[name] = spec.HostAddress{Address: netip.MustParsePrefix("192.0.2.2/32"), Gateway: netip.MustParseAddr("192.0.2.1")}
	}
	maps.Copy(record.Addresses, n.HostRecord().Addresses)
	after.Host = &record
	return &after
}

// UnknownAddress is a name in the claim that no host has, neither now nor after the plan. It is empty if there is none, and
// if the plan cannot tell, as when it sees no host at all. known lists the names that hosts do have.
func (c Spec) UnknownAddress(nodes []*node.Node, outlook Outlook) (name string, known []string) {
	all, hosts := spec.HostAddresses{}, 0
	add := func(record *node.HostRecord) {
		if record != nil {
			maps.Copy(all, record.Addresses)
			hosts++
		}
	}
	for _, n := range nodes {
		add(n.Host)
	}
	for _, planned := range outlook.Hosts {
		add(planned.Record)
	}
	if outlook.Open || hosts == 0 {
		return "", nil
	}
	return all.IPs().Lacking(c.AddressNames()), slices.Sorted(maps.Keys(all))
}

// UninstalledProbe is an address that the check and the network data both write out, and that the system on the node was not
// given. applied is the network data in state, which serves for an install that has noted no addresses.
func (c Spec) UninstalledProbe(n *node.Node, applied spec.Document) (netip.Addr, bool) {
	installed := applied.FixedIPs()
	if install := n.Installed(); install != nil && install.Inputs != nil {
		installed = install.IPs()
	}
	for _, ip := range c.Rollout.Ready.FixedIPs() {
		if slices.Contains(c.ConfigDrive.NetworkData.FixedIPs(), ip) && !slices.Contains(installed, ip) {
			return ip, true
		}
	}
	return netip.Addr{}, false
}
