package ironic

import (
	"context"
	"net/url"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

type eventJSON struct {
	Severity string       `json:"severity"`
	Type     string       `json:"event_type"`
	Text     string       `json:"event"`
	At       node.Instant `json:"created_at"`
}

// events is the node's whole history, oldest first. It is empty where Ironic keeps none, or does not show it. Older
// releases cannot sort it, so the newest events are on the last page.
func (c *Client) events(ctx context.Context, n *node.Node) ([]eventJSON, error) {
	events, err := list[eventJSON](ctx, c, "nodes/"+n.UUID+"/history", url.Values{"detail": {"true"}})
	if isKind(err, Forbidden) || isKind(err, NotFound) {
		return nil, nil
	}
	return events, err
}

// history has the events that bear on the proof of an erase.
func (c *Client) history(ctx context.Context, n *node.Node) (*step.History, error) {
	events, err := c.events(ctx, n)
	history := step.History{}
	for _, event := range events {
		if kind, matters := eventKind(event); matters {
			history = append(history, step.Event{Kind: kind, At: event.At})
		}
	}
	return &history, err
}

// lastFailure is the last error in the node's history, or zero.
func (c *Client) lastFailure(ctx context.Context, n *node.Node) eventJSON {
	events, _ := c.events(ctx, n) // it only adds a reason to a failure that is known already
	for _, event := range slices.Backward(events) {
		if event.Severity == "ERROR" {
			return event
		}
	}
	return eventJSON{}
}

// unjudgedSince is when work began whose result no record has yet: a reset or a job. It is empty if there is none.
func unjudgedSince(n *node.Node) node.Instant {
	host, claim := n.HostRecord(), n.BoundClaim()
	resets := func(power node.PowerRecord) bool { return power.Phase == node.Resetting && n.Shows(power.Intent) }
	began := func(job *node.Job) bool { return job != nil && n.Shows(job.Intent) }
	switch {
	case resets(claim.Power) || resets(host.Power):
		return n.PowerChangedAt
	case began(claim.Servicing.Job) || began(host.Servicing.Job):
		return n.Receipts.Service
	case began(host.Preparation.Job):
		return n.Receipts.Clean
	}
	return ""
}

// withLastError restores last_error from the history where it still matters: in a failed state, or after work that would
// otherwise be judged a success. From Ironic 31 on, each power sync clears that field.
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

// WithLastErrors gives the nodes of a listing the reasons that reading each by itself would find.
func (c *Client) WithLastErrors(ctx context.Context, nodes []*node.Node) []*node.Node {
	explained := make([]*node.Node, len(nodes))
	for i, n := range nodes {
		explained[i] = c.withLastError(ctx, n)
	}
	return explained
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
