package step

import (
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// StartMaintenance puts the node into maintenance, or changes what the maintenance is for.
type StartMaintenance struct {
	write
	For node.Maintainer
}

func (s StartMaintenance) describe() description {
	return describeMark(func(n *node.Node) { n.Maintenance, n.Maintainer = true, s.For })
}

// EndMaintenance takes the node out of maintenance, and clears its fault.
type EndMaintenance struct{ write }

func (EndMaintenance) describe() description {
	return describeMark(func(n *node.Node) { n.Maintenance, n.Maintainer, n.MaintenanceReason, n.Fault = false, "", "", "" })
}

// AddTrait adds one trait.
type AddTrait struct {
	write
	Trait string
}

func (a AddTrait) describe() description {
	return describeMark(func(n *node.Node) { n.Traits = append(spec.Without(n.Traits, a.Trait), a.Trait) })
}

// RemoveTrait removes one trait.
type RemoveTrait struct {
	write
	Trait string
}

func (r RemoveTrait) describe() description {
	return describeMark(func(n *node.Node) { n.Traits = spec.Without(n.Traits, r.Trait) })
}

// SetRAIDTarget tells Ironic the volumes that a cleaning is to build. It touches no disk.
type SetRAIDTarget struct {
	write
	RAID spec.RAID
}

func (s SetRAIDTarget) describe() description {
	return describeMark(func(n *node.Node) { n.HasSoftwareRAID, n.RAIDVolumes = s.RAID.BuildsSoftwareRAID(), nil })
}

// describeMark describes a write that only notes something on the node, and whose reply does not show the node.
func describeMark(change func(*node.Node)) description {
	return description{effect: harmless, reply: ByReading, words: bookKeeping, model: func(w *World) { change(w.Node) }, outdates: noAnswer}
}
