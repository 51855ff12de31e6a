package step

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"

// sparesDisks reports whether a deploy runs no step that writes. That is known only for the two interfaces whose
// writing steps the request turns off, and only if instance_info names the interface and selects no deploy template.
func sparesDisks(request SetState, n *node.Node) bool {
	if request.Verb != node.Deploy || !request.KeepDisks || request.CustomMethod != "" || n.DeployTemplates {
		return false
	}
	return n.DeployOverride == node.CustomAgentDeploy || n.DeployOverride == node.DirectDeploy && !n.HasSoftwareRAID
}
