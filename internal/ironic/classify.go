package ironic

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// This file and errors.go are the only places that read Ironic's English. They do so before secrets are hidden in it,
// since a password may be any word of it.

// maintenanceReasons are part of the stored format.
var maintenanceReasons = map[node.Maintainer]string{
	node.ForDetachment: "Detached by terraform-provider-baremetal",
	node.ForOneWrite:   "Being changed by terraform-provider-baremetal",
	node.ForErase:      "Waiting to be erased by terraform-provider-baremetal",
}

// redaction is what Ironic's policy puts in the place of a field, even of one that is null.
var redaction = regexp.MustCompile(`^\*\* (Value )?Redacted - [Rr]equires baremetal:node:get:\w+ permission\. \*\*$`)

// dropRedactions empties the fields that Ironic hides, so that none passes for a lock or an error.
func (j *nodeJSON) dropRedactions() (errorHidden bool) {
	if errorHidden = redaction.MatchString(j.LastError); errorHidden {
		j.LastError = ""
	}
	if redaction.MatchString(j.Reservation) {
		j.Reservation = ""
	}
	for _, field := range []*object{&j.DriverInfo, &j.Internal} {
		if redaction.MatchString(field.text("content")) {
			*field = nil
		}
	}
	return errorHidden
}

// refusedRule finds the rule of Ironic's policy in a refusal.
var refusedRule = regexp.MustCompile(`baremetal:[\w:]*\w`)

// Classify fills in what follows from the node's LastError and MaintenanceReason.
func Classify(n *node.Node) {
	n.Maintainer, n.Trouble = maintainerOf(n), node.Trouble{Kind: troubleKind(n.LastError)}
	text := n.LastError
	if n.Trouble.Kind == node.HandlerFailed {
		text = cmp.Or(n.MaintenanceReason, text)
	}
	n.Trouble.Component = failedComponent(n, text)
	n.Trouble.InSettings = strings.Contains(text, "apply_configuration") && !strings.Contains(text, "does not support")
	n.Trouble.WrongTypes = settingsOfWrongType(text)
}

// wrongType matches the message PropertyValueTypeError of Redfish's Base registry, in its older and its newer words. A BMC
// may give the path of the property before its name.
var wrongType = regexp.MustCompile(`for the property (?:\S*/)?([^\s/]+) is (?:of a different type|not a type)`)

// settingsOfWrongType names the BIOS settings whose type the BMC has refused.
func settingsOfWrongType(text string) (names []string) {
	if !strings.Contains(text, "BIOS apply configuration failed") {
		return nil
	}
	for _, match := range wrongType.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(names, match[1]) {
			names = append(names, match[1])
		}
	}
	return names
}

func maintainerOf(n *node.Node) node.Maintainer {
	for maintainer, reason := range maintenanceReasons {
		if n.MaintenanceReason == reason {
			return maintainer
		}
	}
	// A person who sets maintenance after Ironic has done so changes the reason, and leaves the fault.
	switch {
	case n.Fault == "",
		n.Fault == node.PowerFault && !strings.HasPrefix(n.MaintenanceReason, "During sync_power_state"),
		n.Fault == node.CleanFault && n.LastError != "" && n.MaintenanceReason != n.LastError:
		return node.BySomebody
	}
	return node.ByIronic
}

func troubleKind(text string) node.TroubleKind {
	switch {
	case strings.Contains(text, "No free conductor workers"):
		return node.NoFreeWorker
	case strings.HasPrefix(text, "Failed to change power state"):
		return node.PowerChangeFailed
	case strings.Contains(text, "sync_power_state"):
		return node.PowerSyncFailed
	case strings.Contains(text, "Timeout reached while servicing"):
		return node.ServicingTimedOut
	case strings.Contains(text, "can't be resumed by conductor"), strings.Contains(text, "due to conductor take over"):
		return node.ConductorLost
	case strings.Contains(text, "Could not find method: erase_block_device"):
		return node.SecureEraseFailed
	case strings.HasPrefix(text, "Unexpected error"):
		return node.HandlerFailed
	}
	return burnInTrouble(text)
}

var (
	// noBurnInTool is a program that the agent could not start, a fio without its engine, or an agent without the step.
	noBurnInTool = regexp.MustCompile(`(stress-ng|fio) \(\w+\) failed with error \[Errno|engine libaio not loadable|does not support this clean step.*burnin_`)
	// failedBurnIn is a program that has ended in an error, or a machine that hung or crashed under the load. Ironic's
	// timeout names a step only if the ramdisk had booted.
	failedBurnIn = regexp.MustCompile(`(stress-ng|fio) \(\w+\) failed|Timeout reached while cleaning.*burnin_`)
)

// burnInTrouble is empty unless the error says how a test has ended.
func burnInTrouble(text string) node.TroubleKind {
	switch {
	case noBurnInTool.MatchString(text):
		return node.BurnInToolMissing
	case failedBurnIn.MatchString(text):
		return node.BurnInFailed
	}
	return ""
}

var componentInStep = regexp.MustCompile(`'component': '([^']+)'`)

// failedComponent finds the firmware component whose flash has failed, by the step or the URL that the error quotes. Ironic
// keeps no other note of how far it got.
func failedComponent(n *node.Node, text string) (name string) {
	if match := componentInStep.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	longest := 0 // one URL can be part of another
	for _, component := range n.HostRecord().Preparation.Components {
		if len(component.URL) > longest && strings.Contains(text, component.URL) {
			name, longest = component.Name, len(component.URL)
		}
	}
	return name
}

// lacksOnlyRescuePassword reads why a node is not valid for rescue. Ironic looks for the password last, and has one only
// during a rescue.
func lacksOnlyRescuePassword(reason string) bool {
	return strings.Contains(reason, "instance_info/rescue_password")
}

// eventKind says what an event of the history means for an erase. It is false for one that means nothing.
func eventKind(event eventJSON) (step.EventKind, bool) {
	cleaning := strings.Contains(event.Type, "cleaning_")
	touchesDisks := strings.Contains(event.Text, "'erase_devices") || strings.Contains(event.Text, "'delete_configuration'")
	succeeded := strings.Contains(event.Text, "completed successfully")
	installed := event.Type == "deployment_end" && succeeded
	switch began, ended := strings.HasSuffix(event.Type, "_start"), strings.HasSuffix(event.Type, "_end"); {
	case event.Severity == "ERROR":
		return step.ErrorEvent, true
	case cleaning && began && touchesDisks:
		return step.EraseBegan, true
	case cleaning && began && strings.Contains(event.Text, "'"+burnInPrefix):
		return step.BurnInBegan, true
	case cleaning && ended && succeeded:
		return step.CleaningSucceeded, true
	case installed && strings.Contains(event.Text, "'"+eraseSteps[spec.CleanMetadata]+"'"):
		return step.InstalledWithWipe, true
	case installed && strings.Contains(event.Text, "'step'"): // an event that lists no steps says nothing of a wipe
		return step.InstalledWithoutWipe, true
	default:
		return step.OtherWork, began || ended
	}
}

// jobEvent reads an event that tells of the start or the end of an install, a cleaning or a servicing. flow is Ironic's
// word for that job, and is empty for any other event. Only a start has an activity.
func jobEvent(event eventJSON) (flow string, activity overview.Activity, began bool) {
	if flow, ended := strings.CutSuffix(event.Type, "_end"); ended {
		return flow, "", false
	}
	switch flow, began = strings.CutSuffix(event.Type, "_start"); {
	case !began:
		return "", "", false
	case flow == "deployment":
		return flow, overview.Installing, true
	}
	for _, mode := range []spec.CleaningMode{spec.CleanFull, spec.CleanMetadata} {
		if strings.HasSuffix(flow, "cleaning") && strings.Contains(event.Text, "'"+eraseSteps[mode]+"'") {
			return flow, overview.CleaningWith(mode), true
		}
	}
	return flow, overview.Working, true
}
