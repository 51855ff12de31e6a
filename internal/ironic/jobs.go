package ironic

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
)

// Jobs lists the node's installs and cleanings that have succeeded, and the one under way, oldest first. Ironic notes no
// start for a cleaning that has to boot the ramdisk, so those are left out.
func (c *Client) Jobs(ctx context.Context, n *node.Node) ([]overview.Job, error) {
	events, err := c.events(ctx, n)
	return jobsIn(events), err
}

func jobsIn(events []eventJSON) (jobs []overview.Job) {
	var (
		open     overview.Job
		openFlow string
	)
	for _, event := range events {
		switch flow, activity, began := jobEvent(event); {
		case began:
			open, openFlow = overview.Job{Activity: activity, Began: event.At}, flow
		case event.Severity == "ERROR":
			openFlow = ""
		case flow != "":
			if open.Ended = event.At; flow == openFlow {
				jobs = append(jobs, open)
			}
			openFlow = ""
		}
	}
	if openFlow != "" {
		jobs = append(jobs, open)
	}
	return jobs
}
