package node

import (
	"cmp"
	"slices"
)

// Deploy interfaces that an undo can go through.
const (
	DirectDeploy      = "direct"
	CustomAgentDeploy = "custom-agent"
)

// Intact says that the installed system was on the disk when the node had this deploy receipt.
//
// Ironic forgets a deploy's steps when that fails. But before it gives an agent any step, it asks that agent for its
// list of steps and notes the time, which it never removes. While that receipt stays, nothing has been written.
type Intact struct {
	Receipt Instant `json:"receipt,omitempty"`
}

// DeployInterface is the one in effect, where autodetect has made its choice.
func (n *Node) DeployInterface() string {
	return cmp.Or(n.DeployOverride, n.DetectedDeploy, n.Interfaces["deploy"])
}

// IntactNow is the evidence to store for a system that is known to be on the disk. It is nil where a write could leave
// no receipt: with another kind of deploy, or with a template's steps.
func (n *Node) IntactNow() *Intact {
	byAgent := slices.Contains([]string{DirectDeploy, CustomAgentDeploy, "bootc", "autodetect"}, n.DeployInterface())
	if !byAgent || n.DeployTemplates {
		return nil
	}
	return &Intact{n.Receipts.Deploy}
}

// Shows reports whether the evidence still holds on the node.
//
// A system that Ironic has adopted has no receipt, and neither has any node where Ironic's policy hides them. The time of
// the last power change, which a deploy sets and the policy hides as well, tells the two apart.
func (i *Intact) Shows(n *Node) bool {
	now, visible := n.IntactNow(), n.Receipts.Deploy != "" || n.PowerChangedAt != ""
	return visible && i != nil && now != nil && *i == *now
}
