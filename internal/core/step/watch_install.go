package step

import (
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// InstallWipe is what a run has seen of the wipe with which the node's latest install may have begun. Ironic forgets an
// install's steps when it ends.
type InstallWipe struct {
	// watched says that Ironic has accepted this run's request for such an install, and that the run has not lost sight of it.
	watched bool
	// shown is what Ironic last showed of an install's steps, and receipt is the deploy receipt of that install.
	shown   node.WipeStep
	receipt node.Instant
}

// Of says whether the install that has put the node's system in place had a wipe.
func (w InstallWipe) Of(n *node.Node) node.WipeStep {
	switch {
	case w.shown != node.WipeUnknown && w.receipt == n.Receipts.Deploy:
		return w.shown
	case w.watched:
		return node.Wipes
	}
	return node.WipeUnknown
}

func (w *InstallWipe) see(n *node.Node, gap time.Duration) {
	if n.WipeStep != node.WipeUnknown {
		w.shown, w.receipt = n.WipeStep, n.Receipts.Deploy
	}
	w.watched = w.watched && gap <= watchGap && n.State != node.DeployFailed
}
