package provider

import (
	"context"
	"encoding/json"
	"regexp"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/quick"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// forgettingActions clears planned_actions whenever Terraform loads a resource from state.
//
// An apply must save the value that it planned, but the value means nothing to the next plan. If a refresh cleared it,
// Terraform would report that as a change made outside of it, after every apply. Terraform asks for an upgrade of each
// state that it loads, even in the current version, and looks for such changes only afterwards.
type forgettingActions struct{ *quick.Server }

func (s forgettingActions) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if req.RawState == nil || !listedActions.Match(req.RawState.JSON) {
		return s.Server.UpgradeResourceState(ctx, req)
	}
	var attributes map[string]json.RawMessage
	if err := json.Unmarshal(req.RawState.JSON, &attributes); err != nil {
		return nil, err
	}
	delete(attributes, bridge.PlannedActionsName)
	cleared := *req
	cleared.RawState = &tfprotov6.RawState{JSON: spec.Encode(attributes)}
	return s.Server.UpgradeResourceState(ctx, &cleared)
}

// listedActions spares decoding the states in which the attribute is null already.
var listedActions = regexp.MustCompile(`"` + bridge.PlannedActionsName + `":\s*\[`)
