package job

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// This file has the functions of the rows that prepare a free host.

func dueFirmware(o step.Observed) spec.DriverSteps {
	due := o.Node.DueComponents()
	return spec.DriverSteps{Flash: due[:min(len(due), 1)]}
}

func afterFlash(r node.HostRecord, _ *node.Job, result Result) node.HostRecord {
	for _, component := range result.Flashed {
		r.Preparation.Flashed = r.Preparation.Flashed.Edited(spec.Edits{Set: spec.Settings{component.Name: component.Digest}})
	}
	return r
}

func dueSettings(o step.Observed) spec.DriverSteps {
	if !o.Node.SettingsDue() || o.BIOS == nil {
		return spec.DriverSteps{}
	}
	p := o.Node.HostRecord().Preparation
	return spec.DriverSteps{Settings: o.BIOS.ChangesAfter(p.Settings, p.TypeRefusals())}
}

func dueRAID(o step.Observed) spec.DriverSteps {
	switch p := o.Node.HostRecord().Preparation; {
	case !p.RAIDDue():
		return spec.DriverSteps{}
	case p.BuiltKind != "" && p.BuiltKind != p.RAID.Kind:
		// The old volumes are deleted first, since each kind has its own interface and a node has one at a time.
		return spec.DriverSteps{RAID: &spec.RAID{Kind: p.BuiltKind}}
	default:
		return spec.DriverSteps{RAID: p.RAID}
	}
}

// afterRAID records the layout. It also drops the list of disks, by which root device hints and selectors would be misjudged.
func afterRAID(r node.HostRecord, ended *node.Job, result Result) node.HostRecord {
	job, succeeded := cmp.Or(ended.RAID, &node.RAIDJob{}), result.Failure == nil
	p := &r.Preparation
	p.Built, p.RAIDID, p.BuiltKind = "", "", job.Kind
	if succeeded {
		p.Built, p.RAIDID = job.Layout, job.ID
		if job.Volumes == 0 {
			p.BuiltKind = ""
		}
	}
	if r.Hardware != nil {
		hardware := *r.Hardware
		hardware.Storage = nil
		r.Hardware = &hardware
	}
	if succeeded && !p.RAIDDue() && r.Inspection.Mode != spec.InspectDisabled && !r.External {
		r.Inspection.Due, r.Inspection.AfterRAID = true, true
	}
	return r
}
