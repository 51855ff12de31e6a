package core

import "strings"

var allStates = []State{
	Enroll, Verifying, Manageable, Inspecting, InspectWait, InspectFailed, Cleaning, CleanWait, CleanHold, CleanFailed,
	Available, Deploying, DeployWait, DeployHold, DeployFailed, Active, Deleting, TeardownFailed, Adopting, AdoptFailed,
	Rescuing, RescueWait, Rescue, RescueFailed, Unrescuing, UnrescueFailed, Servicing, ServiceWait, ServiceHold,
	ServiceFailed, unknownState,
}

const unknownState State = "polishing"

const nodeUUID = "11111111-1111-4111-8111-111111111111"

// targetOf is the target that Ironic shows in a transitional state.
func targetOf(state State) State {
	switch {
	case state.AtRest() || state == unknownState:
		return ""
	case state.In(Verifying, Inspecting, InspectWait):
		return Manageable
	case state.In(Cleaning, CleanWait, CleanHold, Deleting):
		return Available
	case state.In(Rescuing, RescueWait):
		return Rescue
	}
	return Active
}

func testHost() Host {
	return Host{
		ID: ID{"infra", "a"}, Manager: "ops", BootMode: UEFI, Cleaning: CleanMetadata, Inspection: InspectDisabled,
		Labels: map[string]string{"rack": "r1"},
		Access: Access{
			Driver: "redfish", HasBMC: true, CredentialsVersion: "1",
			DriverInfo: Settings{"redfish_address": "https://bmc.example"}, Secrets: Settings{"redfish_password": "secret"},
		},
	}
}

func testImage(digit string) Workload {
	return Workload{URL: "http://images.example/" + digit, Checksum: strings.Repeat(digit, 64)}
}

func testClaim() Claim {
	return Claim{
		ID: ID{"infra", "web"}, UID: "uid-1", Manager: "web", InstallID: "install-1", MayErase: true, MayMove: true,
		Workload: testImage("1"), ReprovisionMode: ByRebuild, Power: PowerGoal{Online: new(true), RebootMode: Soft},
	}
}

// enrolled is a finished, free host, and the wish that it fulfils.
func enrolled() (Host, *Node) {
	want := testHost()
	node := Foresee(want.Goal(), Observed{}).Seen.Node
	node.UUID, node.Power = nodeUUID, PowerOff
	want.UUID, want.Prior = nodeUUID, node.Host
	return want, node
}

// installed is a host with a finished claim on it, and that claim.
func installed() (Claim, *Node) {
	_, node := enrolled()
	want := testClaim()
	bind := NextClaim(want, Observed{Node: node, Fleet: &Fleet{Nodes: []*Node{node}}, SearchedBinding: true})
	node = Foresee(want.Goal(), Observed{Node: node.launched(bind.Action.(Write))}).Seen.Node
	want.HostUUID, want.Prior, want.InstallID = nodeUUID, node.Claim, "install-2"
	return want, node
}

func inState(n *Node, state State) *Node {
	after := *n
	after.State, after.TargetState = state, targetOf(state)
	if state.Failed() {
		after.LastError = "the original cause"
	}
	return &after
}

// story is a forecast in a few words: the verbs, then how it ends.
func story(f Forecast) string {
	var words []string
	for _, step := range f.Steps {
		switch action := step.Action.(type) {
		case SetState:
			words = append(words, string(action.Verb))
		case DeleteNode:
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
