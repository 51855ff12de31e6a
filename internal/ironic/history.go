package ironic

import (
	"context"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

type eventJSON struct {
	Severity string       `json:"severity"`
	Text     string       `json:"event"`
	At       node.Instant `json:"created_at"`
}

// lastFailure is the last error in the node's history. It is zero where Ironic keeps none, or does not show it.
func (c *Client) lastFailure(ctx context.Context, n *node.Node) eventJSON {
	reply, _ := get[struct {
		History []eventJSON `json:"history"`
	}](ctx, c, nil, "nodes", n.UUID, "history")
	for _, event := range slices.Backward(reply.History) {
		if event.Severity == "ERROR" {
			return event
		}
	}
	return eventJSON{}
}

// unjudgedSince is when work began whose result no record has yet: a reset, a job or an erase. It is empty if there is none.
func unjudgedSince(n *node.Node) node.Instant {
	host, claim := n.HostRecord(), n.BoundClaim()
	resets := func(power node.PowerRecord) bool { return power.Phase == node.Resetting && n.Shows(power.Intent) }
	began := func(job *node.Job) bool { return job != nil && n.Shows(job.Intent) }
	switch {
	case resets(claim.Power) || resets(host.Power):
		return n.PowerChangedAt
	case began(claim.Servicing.Job) || began(host.Servicing.Job):
		return n.Receipts.Service
	case began(host.Preparation.Job) || (n.Releasing() || claim.Dirty) && n.Erased(spec.CleanMetadata):
		return n.Receipts.Clean
	}
	return ""
}

// withLastError puts back a reason that still matters and that Ironic has cleared, as each power sync does from
// Ironic 31 on: that of a failed state, or of work that would otherwise be judged a success.
func (c *Client) withLastError(ctx context.Context, n *node.Node) *node.Node {
	if n == nil || n.LastError != "" || n.Busy() {
		return n
	}
	since := unjudgedSince(n)
	if !n.State.Failed() && since == "" {
		return n
	}
	event := c.lastFailure(ctx, n)
	if !n.State.Failed() && event.At.Seconds() < since.Seconds() {
		return n
	}
	restored := *n
	restored.LastError = event.Text
	Classify(&restored)
	restored.Maintainer, restored.LastError = n.Maintainer, c.secrets.redact(event.Text)
	return &restored
}

// InstallFailure is why the node's last install failed, with no BMC details. The history serves for a host that an
// earlier provider gave back.
func (c *Client) InstallFailure(ctx context.Context, n *node.Node) string {
	switch {
	case n == nil || !n.LastInstallFailed():
		return ""
	case n.InstallFailure != "":
		return n.InstallFailure
	}
	return n.HideBMC(c.secrets.redact(c.lastFailure(ctx, n).Text))
}
