package review

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// judgeDestroy goes by the resource's state, because a destroy has no planned values. The result has no effect if the
// machine is left alone.
func judgeDestroy(kind string, before attributes) Change {
	change := Change{Operation: Destroy, Host: before.show("host"), Effect: Touches}
	var actions step.MachineActions
	switch kind {
	case claimType:
		actions = judgeRelease(&change, before)
	case hostType:
		change.Host, change.Remark = before.show("id"), "The host leaves Ironic, and its disks are not erased."
		keepsRunning := before.values["detached"].isTrue() || before.values["externally_provisioned"].isTrue()
		if isOff := before.values["powered_on"].isFalse(); !keepsRunning && !isOff {
			actions = step.PowerOff
		}
	case "baremetal_power_hold":
		actions, change.Remark = step.PowerOn, "Only if no other hold is left, and the machine should be online."
	case "baremetal_rescue":
		actions, change.Remark = step.Reboot, "The machine leaves its rescue system."
	case "baremetal_data_image":
		if change.Remark = "The image is ejected."; before.values["reboot"].isTrue() {
			actions = step.Reboot
		}
	default:
		change.Effect, change.Uncertain, change.Remark = Erases, true, unknownKind
	}
	change.Actions = append([]string{}, actions.Words()...)
	return change
}

// judgeRelease fills in the effect of a claim's destroy, and returns its actions.
func judgeRelease(change *Change, before attributes) (actions step.MachineActions) {
	change.Effect, change.Detail = Erases, before.show("on_release")
	switch mode := before.values["release_erase_mode"]; spec.CleaningMode(mode.text()) {
	case spec.CleanFull:
		actions = step.EraseFull
	case spec.CleanMetadata:
		actions = step.EraseMetadata
	case spec.CleanDisabled:
		change.Remark = "The system is removed. No disk is erased, since the host has cleaning disabled."
	default:
		// State that an earlier version wrote, and that has not been refreshed, has no mode even if it has a system.
		hasNothingToLose := !mode.isAbsent() && !mode.isSet() && !before.values["on_release"].isSet() && !before.values["install_id"].isSet()
		if hasNothingToLose {
			change.Effect = ""
			return 0
		}
		change.Uncertain, change.Remark = true, "The state does not say how the host is erased."
	}
	if before.values["drain"].isSet() {
		actions |= step.DrainNode
	}
	if node.ProvisioningState(before.values["provisioning_state"].text()) == node.StateProvisioning {
		actions |= step.Abort
	}
	return actions | step.PowerOff
}
