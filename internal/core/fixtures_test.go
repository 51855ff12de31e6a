package core_test

import (
	"fmt"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

var allStates = []node.State{
	node.Enroll, node.Verifying, node.Manageable, node.Inspecting, node.InspectWait, node.InspectFailed, node.Cleaning, node.CleanWait, node.CleanHold, node.CleanFailed,
	node.Available, node.Deploying, node.DeployWait, node.DeployHold, node.DeployFailed, node.Active, node.Deleting, node.TeardownFailed, node.Adopting, node.AdoptFailed,
	node.Rescuing, node.RescueWait, node.Rescue, node.RescueFailed, node.Unrescuing, node.UnrescueFailed, node.Servicing, node.ServiceWait, node.ServiceHold,
	node.ServiceFailed, unknownState,
}

const unknownState node.State = "polishing"

const nodeUUID = "11111111-1111-4111-8111-111111111111"

// targetOf is the target that Ironic shows in a transitional state.
func targetOf(state node.State) node.State {
	switch {
	case state.AtRest() || state == unknownState:
		return ""
	case state.In(node.Verifying, node.Inspecting, node.InspectWait):
		return node.Manageable
	case state.In(node.Cleaning, node.CleanWait, node.CleanHold, node.Deleting):
		return node.Available
	case state.In(node.Rescuing, node.RescueWait):
		return node.Rescue
	}
	return node.Active
}

func testHost() host.Spec {
	return host.Spec{
		ID: spec.ID{Namespace: "infra", Name: "a"}, Manager: "ops", BootMode: spec.UEFI, Cleaning: spec.CleanAuto, Inspection: spec.InspectDisabled,
		Labels: map[string]string{"rack": "r1"}, RootDeviceHints: spec.Hints{SerialNumber: "ROOT"},
		Access: host.Access{
			Driver: "redfish", HasBMC: true, CredentialsVersion: "1",
			DriverInfo: spec.Settings{"redfish_address": "https://bmc.example"}, Secrets: spec.Settings{"redfish_password": "secret"},
		},
	}
}

func testImage(digit string) spec.Workload {
	return spec.Workload{URL: "http://images.example/" + digit, Checksum: strings.Repeat(digit, 64)}
}

func testClaim() claim.Spec {
	return claim.Spec{
		ID: spec.ID{Namespace: "infra", Name: "web"}, UID: "uid-1", Manager: "web", InstallID: "install-1", Permit: step.AnyLoss, MayMove: true,
		Workload: testImage("1"), ReprovisionMode: spec.ByRebuild, Power: spec.Power{Online: new(true), RebootMode: spec.Soft},
	}
}

// enrolled is a finished, free host, and its spec.
func enrolled() (host.Spec, *node.Node) {
	want := testHost()
	n := core.Foresee(want.Goal(), step.Observed{}).Seen.Node
	n.UUID, n.Power = nodeUUID, node.PowerOff
	want.UUID, want.Prior = nodeUUID, n.Host
	return want, n
}

// installed is a host with a finished claim on it, and that claim.
func installed() (claim.Spec, *node.Node) {
	_, n := enrolled()
	want := testClaim()
	bind := claim.Next(want, step.Observed{Node: n, Fleet: &step.Fleet{Nodes: []*node.Node{n}}, SearchedBinding: true, Image: &step.ImageCheck{}})
	n = core.Foresee(want.Goal(), step.Observed{Node: step.Accepted(n, bind.Action.(step.Write))}).Seen.Node
	want.HostUUID, want.Prior, want.InstallID = nodeUUID, n.Claim, "install-2"
	return want, n
}

func inState(n *node.Node, state node.State) *node.Node {
	after := *n
	after.State, after.TargetState = state, targetOf(state)
	if state.Failed() {
		after.LastError = "the original cause"
	}
	return &after
}

// story is a forecast in a few words: the verbs, then how it ends.
func story(f core.Forecast) string {
	var words []string
	for _, next := range f.Steps {
		switch action := next.Action.(type) {
		case step.SetState:
			words = append(words, string(action.Verb))
		case step.DeleteNode:
			words = append(words, "delete")
		}
	}
	switch {
	case f.NeedsHost:
		words = append(words, "bind")
	case f.Failure != nil && strings.Contains(f.Failure.Reason, "the original cause"):
		words = append(words, "cause")
	case f.Failure != nil:
		words = append(words, "refuse")
	}
	return strings.Join(words, " ")
}

// lastErase is what last_erase reports.
func lastErase(n *node.Node) string {
	if note := n.LastErase(); note != nil {
		return fmt.Sprint(note.Mode, note.Time)
	}
	return ""
}
