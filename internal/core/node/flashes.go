package node

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"

// AnnouncedFlashes are the images of the jobs that the host or its claim has announced, and not judged yet.
func (n *Node) AnnouncedFlashes() (components []spec.Component) {
	record := n.HostRecord()
	for _, job := range []*Job{record.Preparation.Job, record.Servicing.Job, n.BoundClaim().Servicing.Job} {
		if job != nil {
			components = append(components, job.Flash...)
		}
	}
	return components
}
