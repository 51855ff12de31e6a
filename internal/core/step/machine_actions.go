package step

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// MachineActions is a set of things that are done to a machine. A plan reports it as planned_actions.
type MachineActions uint16

// The things that can be done to a machine, in the order in which a plan lists them. Those that lose data come first.
const (
	EraseFull MachineActions = 1 << iota
	EraseMetadata
	WriteRootDisk
	BuildRAID
	Flash
	SetBIOS
	Inspect
	BurnIn
	DrainNode
	Abort
	Reboot
	PowerOn
	PowerOff
)

// actionWords are in the order of the constants. Users' policies compare them, so they never change.
var actionWords = []string{
	"erase_full", "erase_metadata", "write_root_disk", "build_raid", "flash", "set_bios", "inspect", "burn_in", "drain", "abort",
	"reboot", "power_on", "power_off",
}

// DataLoss is the actions that lose what is on a disk.
const DataLoss = EraseFull | EraseMetadata | WriteRootDisk | BuildRAID

// Has reports whether the set has any of the given actions.
func (a MachineActions) Has(others MachineActions) bool { return a&others != 0 }

// Words names the actions. It is nil for the empty set.
func (a MachineActions) Words() (words []string) {
	for i, word := range actionWords {
		if a.Has(1 << i) {
			words = append(words, word)
		}
	}
	return words
}

// Then is the set for a run that does these actions and then the next ones. A power-off and a later start make a reboot,
// so PowerOff stays only if it is the last thing that happens to the power.
func (a MachineActions) Then(next MachineActions) MachineActions {
	if a.Has(PowerOff) && next.Has(PowerOn|Reboot) {
		a = a&^PowerOff | Reboot
	}
	if a |= next; a.Has(Reboot) {
		a &^= PowerOn
	}
	return a
}

// EraseAction is the action of an erase in this mode. The mode auto stands for an erase whose kind is not known yet.
func EraseAction(mode spec.CleaningMode) MachineActions {
	switch mode {
	case "", spec.CleanDisabled:
		return 0
	case spec.CleanMetadata:
		return EraseMetadata
	case spec.CleanFull:
		return EraseFull
	}
	return EraseFull | EraseMetadata
}

// ActionsOf is what the write does to the machine of this node. A write that erases all disks and does not say how counts
// as a full erase, as the site's own cleaning does.
func ActionsOf(w Write, n *node.Node) MachineActions {
	var actions MachineActions
	described := w.describe()
	if described.actions != nil {
		actions = described.actions(n)
	}
	if described.effect(n) == ErasesAllDisks && !actions.Has(DataLoss) {
		actions = actions.Then(EraseFull | Reboot)
	}
	return actions
}

// actions is what the verb does to the machine.
func (s SetState) actions(n *node.Node) MachineActions {
	actions := stepActions(s.Steps)
	switch s.Verb {
	case node.Inspect:
		actions |= Inspect
	case node.Abort:
		if actions |= Abort; n.RunsBurnIn() {
			actions |= PowerOff
		}
	case node.Undeploy:
		actions |= PowerOff
	}
	switch effect := s.effect(n); {
	case effect == ErasesRootDisk && n.DeployOverride != "ramdisk", effect == ErasesAllDisks && s.Verb == node.Deploy:
		actions |= WriteRootDisk | Reboot
	case effect == Reboots, effect == ErasesRootDisk, s.Verb == node.Clean, s.Verb == node.Service:
		actions |= Reboot
	}
	return actions
}

func stepActions(steps spec.DriverSteps) MachineActions {
	actions := EraseAction(steps.Erase)
	if steps.RAID != nil {
		actions |= BuildRAID
	}
	if len(steps.Flash) > 0 {
		actions |= Flash
	}
	if len(steps.Settings) > 0 {
		actions |= SetBIOS
	}
	if steps.BurnIn.Part != "" {
		actions |= BurnIn
	}
	if steps.TestsDisks() {
		actions |= EraseMetadata // the test destroys what is on the disks, and may not reach every block
	}
	return actions
}

var powerActions = map[node.PowerState]MachineActions{
	node.PowerOn: PowerOn, node.PowerOff: PowerOff, node.SoftPowerOff: PowerOff, node.Reboot: Reboot, node.SoftReboot: Reboot,
}

// ActionsOfErrand is what the errand does to the running system.
func ActionsOfErrand(e Errand) MachineActions {
	if _, drains := e.(Drain); drains {
		return DrainNode
	}
	return 0
}
