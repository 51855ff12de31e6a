package provider

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// hostStatusModel is what the host resource and the data sources report.
type hostStatusModel struct {
	ProvisioningState *string          `tfsdk:"provisioning_state"`
	OperationalStatus *string          `tfsdk:"operational_status"`
	ErrorType         *string          `tfsdk:"error_type"`
	ErrorMessage      *string          `tfsdk:"error_message"`
	PoweredOn         *bool            `tfsdk:"powered_on"`
	Consumer          *string          `tfsdk:"consumer"`
	Manager           *string          `tfsdk:"manager"`
	Hardware          *hardwareModel   `tfsdk:"hardware"`
	Conditions        []conditionModel `tfsdk:"conditions"`
}

func hostStatusAttributes() attributes {
	return attributes{
		"provisioning_state": computedString("What is being done with the host, also when that has failed: `registering`, " +
			"`inspecting`, `preparing`, `available`, `provisioning`, `provisioned`, `deprovisioning`, `externally provisioned` or `parked`."),
		"operational_status": computedString("`OK`, `error`, `detached`, `servicing`, or `maintenance` if somebody else put the node into it."),
		"error_type": computedString("What failed, such as `registration error`, `inspection error`, `provisioning error` or " +
			"`power management error`. Null without an error."),
		"error_message": computedString("Ironic's reason for the error or maintenance. Null without one."),
		"powered_on":    computedBool("The power that Ironic last saw. Null if it does not know."),
		"consumer":      computedString("The id of the claim that holds the host, or another tool's instance UUID. Null for a free host."),
		"manager":       computedString("The manager that the host belongs to."),
		"hardware":      hardwareAttribute(),
		"conditions": conditionsAttribute("`Registered`, `Ready`, `Provisioned`, `Available`, `Synchronized`, `Cordoned` and `HardwareStale` only while they are true, " +
			"and `BootMACFound` only while it is false"),
	}
}

// hostStatus reports on the node as the reader may see it. whole has the BMC details that a failure's text is cleared of.
func (b *backend) hostStatus(ctx context.Context, whole, node *node.Node) hostStatusModel {
	return newHostStatus(node, b.client.InstallFailure(ctx, whole))
}

// newHostStatus follows from the node alone, so that a plan can tell what its forecast changes.
func newHostStatus(node *node.Node, installFailure string) hostStatusModel {
	model := hostStatusModel{
		PoweredOn: app.PoweredOn(node), Consumer: orNull(node.Consumer()), Manager: orNull(node.HostRecord().Manager),
		Hardware: newHardwareModel(node.HostRecord().Hardware),
	}
	model.set(node.Status(installFailure))
	return model
}

func (m *hostStatusModel) set(status node.HostStatus) {
	m.ProvisioningState, m.OperationalStatus = new(string(status.State)), new(string(status.Operational))
	m.ErrorType, m.ErrorMessage = orNull(string(status.Error.Type)), orNull(status.Error.Message)
	m.Conditions = newConditionModels(status.Conditions)
}
