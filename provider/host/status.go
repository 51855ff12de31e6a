package host

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// StatusModel is what the host resource and the data sources report.
type StatusModel struct {
	ProvisioningState *string                 `tfsdk:"provisioning_state"`
	OperationalStatus *string                 `tfsdk:"operational_status"`
	ErrorType         *string                 `tfsdk:"error_type"`
	ErrorMessage      *string                 `tfsdk:"error_message"`
	PoweredOn         *bool                   `tfsdk:"powered_on"`
	Health            *string                 `tfsdk:"health"`
	Consumer          *string                 `tfsdk:"consumer"`
	Manager           *string                 `tfsdk:"manager"`
	Hardware          *bridge.HardwareModel   `tfsdk:"hardware"`
	Conditions        []bridge.ConditionModel `tfsdk:"conditions"`
}

func statusAttributes() bridge.Attributes {
	return bridge.Attributes{
		"provisioning_state": bridge.ComputedString("What is being done with the host, also when that has failed: `registering`, " +
			"`inspecting`, `preparing`, `available`, `provisioning`, `provisioned`, `deprovisioning`, `externally provisioned` or `parked`."),
		"operational_status": bridge.ComputedString("`OK`, `error`, `detached`, `servicing`, or `maintenance` if somebody else put the node into it."),
		"error_type": bridge.ComputedString("What failed, such as `registration error`, `inspection error`, `provisioning error` or " +
			"`power management error`. Null without an error."),
		"error_message": bridge.ComputedString("Ironic's reason for the error or maintenance. Null without one."),
		"powered_on":    bridge.ComputedBool("The power that Ironic last saw. Null if it does not know."),
		"health": bridge.ComputedString("`OK`, `Warning` or `Critical`, as a Redfish BMC last told Ironic. A critical host takes no new claim, " +
			"and keeps its present one. Null before Ironic API 1.109, and until Ironic has checked the power."),
		"consumer": bridge.ComputedString("The id of the claim that holds the host, or another tool's instance UUID. Null for a free host."),
		"manager":  bridge.ComputedString("The manager that the host belongs to."),
		"hardware": bridge.HardwareAttribute(),
		"conditions": bridge.ConditionsAttribute("`Registered`, `Ready`, `Provisioned`, `Available`, `Synchronized`, `Cordoned` and `HardwareStale` only while they are true, " +
			"`HardwareAsExpected` with `expect`, `BurnInPassed` with `burn_in` or after its failure, " +
			"and `BootMACFound` and `PortsFound` only while they are false"),
	}
}

// readStatus returns the status of the node shown, which may be a tenant's view of the node whole. It needs the whole
// node to hide the BMC's details in the text of a failed install.
func readStatus(ctx context.Context, b *bridge.Backend, whole, node *node.Node) StatusModel {
	return NewStatus(node, b.Client.InstallFailure(ctx, whole))
}

// NewStatus derives the status from the node alone. A plan can therefore compare the status before and after its
// forecast.
func NewStatus(node *node.Node, installFailure string) StatusModel {
	model := StatusModel{
		PoweredOn: app.PoweredOn(node), Consumer: bridge.OrNull(node.Consumer()), Manager: bridge.OrNull(node.HostRecord().Manager),
		Health: bridge.OrNull(string(node.Health)), Hardware: bridge.NewHardwareModel(node.HostRecord().Hardware),
	}
	model.set(node.Status(installFailure))
	return model
}

func (m *StatusModel) set(status node.HostStatus) {
	m.ProvisioningState, m.OperationalStatus = new(string(status.State)), new(string(status.Operational))
	m.ErrorType, m.ErrorMessage = bridge.OrNull(string(status.Error.Type)), bridge.OrNull(status.Error.Message)
	m.Conditions = bridge.NewConditionModels(status.Conditions)
}
