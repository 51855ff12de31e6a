package node

import "fmt"

// CurrentStep is the deploy, clean or service step that Ironic is running. It is zero between steps.
type CurrentStep struct {
	// Name has the interface and the step, as in "deploy.write_image".
	Name string `json:"name,omitempty"`
	// AbortAsked says that Ironic has been told to abort, and will do so when this step ends.
	AbortAsked bool `json:"abort_asked,omitempty"`
}

// The deploy steps that the provider knows by name.
const (
	// BootAgentStep boots the deploy ramdisk and waits for its agent. It writes nothing.
	BootAgentStep  = "deploy.deploy"
	WipeDisksStep  = "deploy.erase_devices_metadata"
	WriteImageStep = "deploy.write_image"
)

// WipeStep says whether an install has WipeDisksStep among its steps.
type WipeStep int

// Ironic settles an install's steps when the agent has called back. Until then, and after the install, they are unknown.
const (
	WipeUnknown WipeStep = iota
	NoWipe
	Wipes
	// WipedBefore is for an install with no wipe that has replaced one which had a wipe. Only the history can show that.
	WipedBefore
)

// WorkingSince is when the present stage of Ironic's work began: the boot of the ramdisk or, once its agent has called
// back, the agent's first step. It is empty for a node at rest.
//
// Ironic notes no time for a step, and moves the time of the node's state at each heartbeat. So that time serves only where
// no agent is at work, or the credentials see nothing better.
func (n *Node) WorkingSince() Instant {
	var agentBegan Instant
	switch {
	case n.State.AtRest():
		return ""
	case !n.AgentRuns:
		return n.StateChangedAt
	case n.State.In(Deploying, DeployWait, DeployHold):
		agentBegan = n.Receipts.Deploy
	case n.State.In(Cleaning, CleanWait, CleanHold):
		agentBegan = n.Receipts.Clean
	case n.State.In(Servicing, ServiceWait, ServiceHold):
		agentBegan = n.Receipts.Service
	}
	if agentBegan == "" || n.Step.Name == "" {
		return n.StateChangedAt
	}
	return latest(agentBegan, n.PowerChangedAt)
}

// Progress says what Ironic is doing and since when, in words that follow "the node is". It is empty for a node at rest.
func (n *Node) Progress() string {
	if n.State.AtRest() {
		return ""
	}
	words := fmt.Sprintf("in Ironic's state %q", n.State)
	if n.Step.Name != "" {
		words += fmt.Sprintf(", at step %q", n.Step.Name)
	}
	if since := n.WorkingSince().Seconds(); since != "" {
		words += ", since " + since
	}
	return words
}
