package host

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Ironic tells a machine to boot the deploy ramdisk only once. A second boot during a firmware job would therefore start
// whatever the disk holds. There are two such boots: Ironic reboots to apply a flash, and a BIOS may restart by itself to
// take new settings. So while a free host's firmware changes, Ironic is told to set the boot device persistently.

const (
	forceBootKey = "force_persistent_boot_device"
	alwaysForced = "Always"
	// forcedByUsKey is beside forceBootKey in driver_info, and tells our entry from the operator's.
	forcedByUsKey = "baremetal_forces_boot_device"
)

// keepToRamdisk is zero once every reboot of the job will boot the ramdisk. It leaves an entry of the operator's as it
// is, since "Never" is there for a BMC that cannot keep a boot device.
func (d decision) keepToRamdisk(steps spec.DriverSteps, request step.Key) step.Step {
	n := d.Node
	if len(steps.Flash)+len(steps.Settings) == 0 || !n.HasAgent() {
		return step.Step{}
	}
	if _, set := n.DriverInfo[forceBootKey]; !set {
		return step.Do("keep the machine from booting its disk", step.UpdateNode{
			DriverInfo: spec.Edits{Set: spec.Settings{forceBootKey: alwaysForced, forcedByUsKey: "yes"}},
		})
	}
	if len(steps.Flash) == 0 || n.Power != node.PowerOn || n.DisablePowerOff || d.restartsIntoRamdisk() {
		return step.Step{}
	}
	// With fast track, Ironic would flash under a ramdisk that runs already, and not set the boot device at all.
	off := step.Do(string(node.PowerOff), step.SetPower{Target: node.PowerOff}).As(powerOffFor(request))
	return d.NoRetry(off, step.PowerAdvice).RecordedAs(node.PowerError)
}

func powerOffFor(request step.Key) step.Key { return "power off for " + request }

// stopForcingBoot removes what keepToRamdisk has set. An install sets the boot device itself.
func (d decision) stopForcingBoot() step.Step {
	ours := d.ownEntries(forcedByUsKey, forceBootKey)
	if len(ours) == 0 || d.fastTrackUse() != "" {
		return step.Step{}
	}
	return step.Do("stop forcing the boot device", step.UpdateNode{DriverInfo: spec.Edits{Remove: ours}})
}

// ownEntries lists what to remove from driver_info to take back an entry that the provider has set beside a marker. An
// entry that the configuration has declared since stays.
func (d decision) ownEntries(marker, key string) []string {
	if _, ours := d.Node.DriverInfo[marker]; !ours {
		return nil
	}
	_, set := d.Node.DriverInfo[key]
	if _, declared := d.want.Access.DriverInfo[key]; set && !declared {
		return []string{marker, key}
	}
	return []string{marker}
}
