package app

import (
	"cmp"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Memory is what a resource's last refresh or apply saw. A plan rests on it alone, so that the plan comes out the same
// when Terraform makes it again at apply. It also has the record to restore if Ironic loses its own.
//
// It is stored as JSON between runs. That leaves out parts of the node, so a caller that keeps state in memory must
// still pass it through JSON to see what the provider sees.
type Memory struct {
	// OpenImport is above zero from an import until the first update that succeeds. It is a number under this key
	// because version 0.2.0 stored one there.
	OpenImport int `json:"import_age,omitempty"`
	// UnfinishedUID is the uid of the host's create, if that create failed. Another uid in the host's record then shows that
	// a later create has resumed the host.
	UnfinishedUID string `json:"unfinished_uid,omitempty"`
	// Adopter is the AdoptedBy of a host's record when the host entered this state.
	Adopter string `json:"adopter,omitempty"`
	// Node is nil if it was missing.
	Node       *node.Node        `json:"node,omitempty"`
	Ports      *[]node.Port      `json:"ports,omitempty"`
	PortGroups *[]node.PortGroup `json:"port_groups,omitempty"`
	Registry   *spec.Registry    `json:"directory,omitempty"`
	// BIOS has only the settings that the host declares.
	BIOS *spec.BIOSConfig `json:"bios,omitempty"`
	// Firmware is read only for a host that declares a version.
	Firmware *spec.FirmwareVersions `json:"firmware,omitempty"`
	// Witness is what was last seen of the node before it went missing, came back from a backup or lost its claim. It is nil
	// at other times.
	Witness *node.Witness `json:"witness,omitempty"`

	// Past is the history of a claim's host. State keeps this copy because an undeploy removes the history from the node.
	Past node.Past `json:"past,omitempty"`
	// Host is the last known record of the host. It is set only while Node has no record, or has one from a backup.
	Host      *node.HostRecord      `json:"host,omitempty"`
	Claim     *node.ClaimRecord     `json:"claim,omitempty"`
	Imported  *claim.Imported       `json:"imported,omitempty"`
	DataImage *node.DataImageRecord `json:"data_image,omitempty"`
	Rescue    *node.RescueRecord    `json:"rescue,omitempty"`
	Drive     *step.Drive           `json:"drive,omitempty"`
}

// Observed is where a forecast starts.
func (m Memory) Observed() step.Observed {
	return step.Observed{Node: m.Node, Ports: m.Ports, PortGroups: m.PortGroups, Registry: m.Registry, BIOS: m.BIOS, Firmware: value(m.Firmware), Drive: m.Drive}
}

// HostRecord is the host's record as last seen, also if Ironic has lost it since.
func (m Memory) HostRecord() *node.HostRecord {
	if m.Host == nil && m.Node != nil {
		return m.Node.Host
	}
	return m.Host
}

// witness returns the stored Witness or, if there is none, the one that the function of derives from the stored node.
func (m Memory) witness(of func(*node.Node) node.Witness) node.Witness {
	if m.Witness == nil && m.Node != nil {
		return of(m.Node)
	}
	return value(m.Witness)
}

// OfHost is a host's next memory, given what a refresh or apply saw.
func (m Memory) OfHost(seen step.Observed, manager string) Memory {
	next := Memory{Node: seen.Node, Ports: seen.Ports, PortGroups: seen.PortGroups, UnfinishedUID: m.UnfinishedUID, Adopter: m.Adopter}
	if seen.Node != nil {
		next.BIOS = seen.BIOS.Only(seen.Node.HostRecord().Preparation.Settings)
	}
	if seen.Firmware != nil {
		next.Firmware = &seen.Firmware
	}
	known := host.Spec{Prior: m.HostRecord(), LastSeen: m.witness((*node.Node).HostWitness), Manager: cmp.Or(manager, value(m.HostRecord()).Manager)}
	if seen.Node == nil || known.IronicIsBehind(seen.Node) {
		next.Witness = &known.LastSeen
	}
	if next.Witness != nil || seen.Node.Host == nil {
		next.Host = m.HostRecord()
	} else if seen.Registry != nil {
		next.Registry = seen.Registry.Only(seen.Node.Host.Manager, manager)
	}
	return next
}

// OfClaim is a claim's next memory, given its host or former host.
func (m Memory) OfClaim(want claim.Spec, n *node.Node) Memory {
	next := Memory{Node: n.TenantView(), Claim: want.Record(n)}
	if want.Owns(n) || want.HasBegunRelease(n) {
		if next.Past = n.Past; n.Past == "" && n.UUID == want.HostUUID {
			next.Past = m.Past
		}
	}
	// A claim that has seen its host go to the pool or to another must never take that host back as its own.
	if next.Claim == nil && (n == nil || want.Owns(n) || want.CanReturnTo(n)) {
		next.Claim, next.Imported = m.Claim, m.Imported
		if !want.Owns(n) || want.IronicIsBehind(n) {
			next.Witness = &want.LastSeen
		}
	}
	return next
}

// JustImported reports whether the resource has been imported, and no update has succeeded since. Only such an update
// shows that the configuration has been applied: Terraform tells a provider nothing of an apply that changes nothing.
func (m Memory) JustImported() bool { return m.OpenImport > 0 }

// RefreshedFrom carries an open import over a refresh.
func (m Memory) RefreshedFrom(before Memory) Memory {
	m.OpenImport = before.OpenImport
	return m
}

// UpdatedFrom carries an open import over an update that failed, which may not have recorded the first triggers.
func (m Memory) UpdatedFrom(before Memory, failure *step.Failure) Memory {
	if failure != nil {
		m.OpenImport = before.OpenImport
	}
	return m
}
