package suitability

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// Ironic tells only its API version, so a release is known by that.
const (
	apiOf21 = 82
	apiOf29 = 96
	apiOf35 = 111
	apiOf38 = 113
	apiOf39 = 115
)

var testedReleases = map[int]string{apiOf21: "21.4", apiOf29: "29", apiOf38: "38", apiOf39: "39"}

// features are those that the provider refuses on an older API.
var features = []struct {
	api  int
	name string
}{
	{86, "firmware_components"}, {87, "update_policy with on_reboot"}, {89, "data images"}, {89, "a rescue by ISO"}, {95, "disable_power_off"},
}

func (f Facts) version() []Finding {
	findings := []Finding{found(Note, fmt.Sprintf("API 1.%d. The provider supports it, and is tested on older and newer releases only.", f.API), "")}
	if release, tested := testedReleases[f.API]; tested {
		findings[0] = found(OK, fmt.Sprintf("API 1.%d, that of Ironic %s, on which the provider is tested.", f.API, release), "")
	}
	var missing []string
	for _, feature := range features {
		if f.API < feature.api {
			missing = append(missing, fmt.Sprintf("%s (1.%d)", feature.name, feature.api))
		}
	}
	if len(missing) > 0 {
		findings = append(findings, found(Note, "These need a newer API: "+strings.Join(missing, ", ")+".", "Upgrade Ironic, if you want them."))
	}
	return findings
}

// faults are the known faults of the release, and those that the nodes show.
func (f Facts) faults() (findings []Finding) {
	const otherBuild = "Run an Ironic without this fault. The guide \"Limits\" describes it."
	hasBeenUpdated := func(n *node.Node) bool { return n.Host != nil }
	if nodes := f.nodesWhere(func(n *node.Node) bool { return n.OwnParent }); nodes != "" {
		findings = append(findings, found(Warning, "Ironic makes each node that is updated its own parent, as Debian's build of 29.0.5 does: "+
			nodes+". It hides such nodes from other clients, and no longer checks their power.", otherBuild))
	} else if f.API == apiOf29 && !slices.ContainsFunc(f.Nodes, hasBeenUpdated) {
		findings = append(findings, found(Unseen, "Whether this is Debian's build of 29.0.5, which makes each node that is updated its own parent.",
			"Check again once a host is enrolled."))
	}
	if f.API == apiOf29 {
		findings = append(findings,
			found(Unseen, "Whether Ironic 29 turns away the agent that it boots for servicing, as it does by default.",
				"For update_policy with on_reboot, set [api] restrict_lookup = false."),
			found(Unseen, "Whether sushy is Debian 13's, with which Ironic never sees a firmware update end.",
				"On each conductor, create the folder sushy/standard_registries under /usr/lib/python3/dist-packages."))
	}
	if f.API >= apiOf35 && f.API <= apiOf38 && f.usesAutodetect() {
		findings = append(findings, found(Warning, "On Ironic 35 to 38, the deploy interface autodetect runs no clean step. The provider "+
			"works around that for its own erases, but a cleaning that another tool asks for erases nothing.",
			"Upgrade to Ironic 39, or set [DEFAULT] default_deploy_interface = direct and change the nodes that have autodetect."))
	}
	if nodes := f.nodesWhere(func(n *node.Node) bool { return n.Unreadable != "" }); nodes != "" {
		findings = append(findings, found(Problem, "This version cannot read the provider's records on "+nodes+".",
			"Upgrade, if a newer provider wrote them. `baremetal status` gives the reason for each."))
	}
	if !slices.ContainsFunc(findings, func(finding Finding) bool { return finding.Level != Unseen }) {
		findings = append(findings, found(OK, "None of the known faults shows.", ""))
	}
	return findings
}

func (f Facts) usesAutodetect() bool {
	byDefault := f.Drivers != nil && slices.ContainsFunc(*f.Drivers, func(d Driver) bool { return d.Default["deploy"] == "autodetect" })
	return byDefault || slices.ContainsFunc(f.Nodes, func(n *node.Node) bool { return n.Autodetects })
}

func (f Facts) history() []Finding {
	const (
		lossOfProof = "an erase that ends while no apply watches is done again"
		turnOn      = "Set [conductor] node_history = true"
	)
	var finding Finding
	switch h := f.History; {
	case h.Hidden:
		finding = found(Warning, "These credentials may not read a node's history, so an error may lack Ironic's reason, and "+lossOfProof+".",
			"Allow them baremetal:node:history:get in Ironic's policy.")
	case h.HasJobs:
		finding = found(OK, "Ironic records installs, cleanings and errors in each node's history.", "")
	case f.API <= apiOf29:
		finding = found(Note, "This release records no installs or cleanings in a node's history, so "+lossOfProof+".", "Upgrade Ironic, to avoid that.")
	case h.Worked == 0:
		finding = found(Unseen, "Whether Ironic keeps a history of each node: no agent has worked on one yet.", "Check again after the first install.")
	case h.HasEvents:
		finding = found(Warning, "The history of nodes that were installed or cleaned does not tell of that, so "+lossOfProof+".",
			"Set [conductor] record_step_flows_in_history = true, where the release has that option.")
	default:
		finding = found(Warning, "Nodes that were installed or cleaned have no history, so an error may lack Ironic's reason, and "+lossOfProof+".",
			turnOn+", and record_step_flows_in_history = true.")
	}
	return []Finding{finding}
}

// settings are those of ironic.conf, which the API shows only through their traces on nodes.
func (f Facts) settings() []Finding {
	const passes = "Keep [deploy] shred_random_overwrite_iterations at 1 or more."
	shredding := found(Unseen, "How disks are erased. A frozen SATA disk fails a full erase, by default.",
		"Set [deploy] continue_if_disk_secure_erase_fails = true to overwrite such a disk. "+passes)
	if nodes := f.nodesWhere(func(n *node.Node) bool { return n.ShredsNothing }); nodes != "" {
		shredding = found(Warning, "At the last cleaning of "+nodes+", Ironic was set to overwrite a disk no times. No full erase can succeed so.", passes)
	}
	return []Finding{
		shredding,
		found(Unseen, "Whether Ironic has a deploy ramdisk.",
			"Set [conductor] deploy_kernel and deploy_ramdisk, and bootloader for virtual media with UEFI; or set deploy_iso on the provider."),
		found(Unseen, "Whether Ironic reaches the BMCs, and the machines reach Ironic and your images.", "Enrol and install one host."),
		found(Unseen, "Whether the database is MariaDB with snapshot isolation, on which an install can, rarely, hang.",
			"Set innodb_snapshot_isolation = OFF there."),
	}
}
