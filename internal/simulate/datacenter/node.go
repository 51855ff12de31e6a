package datacenter

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const conductorHost = "localhost"

var interfaceKinds = [...]string{
	"bios", "boot", "console", "deploy", "firmware", "inspect", "management", "network", "power", "raid", "rescue", "storage", "vendor",
}

type node struct {
	uuid, name, description, owner, lessee, driver, resourceClass, shard, instanceUUID, parent string

	conductorGroup plain
	interfaces     [len(interfaceKinds)]string

	state, targetState, power, targetPower, reservation, lastError   string
	maintenanceReason, fault, retiredReason, protectedReason, health string
	maintenance, retired, protected, disablePowerOff                 bool
	automatedClean                                                   *bool

	driverInfo, properties, instanceInfo, extra, networkData, internal object
	raidConfig, raidTarget, cleanStep, deployStep, serviceStep         object
	traits                                                             []string

	createdAt, updatedAt, stateChangedAt, inspectionStartedAt, inspectedAt time.Time

	history []*historyEvent
	// inventory, bios and firmware are Ironic's copies, from when it last asked the machine.
	inventory object
	bios      map[string]string
	firmware  []component

	// agent is the one at agent_url.
	agent *agent
	// task is the change of provision state that is under way.
	task        *task
	failedSyncs int
	// gone marks a node that has been deleted or replaced by a restore, so that its pending work is dropped.
	gone     bool
	rendered map[string]encoded
}

func (n *node) field(name string) any {
	switch name {
	case "uuid":
		return &n.uuid
	case "name":
		return &n.name
	case "description":
		return &n.description
	case "owner":
		return &n.owner
	case "lessee":
		return &n.lessee
	case "driver":
		return &n.driver
	case "shard":
		return &n.shard
	case "resource_class":
		return &n.resourceClass
	case "instance_uuid":
		return &n.instanceUUID
	case "parent_node":
		return &n.parent
	case "conductor_group":
		return &n.conductorGroup
	case "provision_state":
		return &n.state
	case "target_provision_state":
		return &n.targetState
	case "power_state":
		return &n.power
	case "target_power_state":
		return &n.targetPower
	case "reservation":
		return &n.reservation
	case "last_error":
		return &n.lastError
	case "maintenance":
		return &n.maintenance
	case "maintenance_reason":
		return &n.maintenanceReason
	case "fault":
		return &n.fault
	case "health":
		return &n.health
	case "retired":
		return &n.retired
	case "retired_reason":
		return &n.retiredReason
	case "protected":
		return &n.protected
	case "protected_reason":
		return &n.protectedReason
	case "disable_power_off":
		return &n.disablePowerOff
	case "automated_clean":
		return &n.automatedClean
	case "driver_info":
		return &n.driverInfo
	case "properties":
		return &n.properties
	case "instance_info":
		return &n.instanceInfo
	case "extra":
		return &n.extra
	case "network_data":
		return &n.networkData
	case "driver_internal_info":
		return &n.internal
	case "raid_config":
		return &n.raidConfig
	case "target_raid_config":
		return &n.raidTarget
	case "clean_step":
		return &n.cleanStep
	case "deploy_step":
		return &n.deployStep
	case "service_step":
		return &n.serviceStep
	case "traits":
		return &n.traits
	case "created_at":
		return &n.createdAt
	case "updated_at":
		return &n.updatedAt
	case "provision_updated_at":
		return &n.stateChangedAt
	case "inspection_started_at":
		return &n.inspectionStartedAt
	case "inspection_finished_at":
		return &n.inspectedAt
	}
	if kind, isInterface := strings.CutSuffix(name, "_interface"); isInterface && slices.Contains(interfaceKinds[:], kind) {
		return n.ownInterface(kind)
	}
	return nil
}

const (
	writableNodeFields = "name,description,owner,lessee,driver,resource_class,shard,instance_uuid,conductor_group,maintenance," +
		"retired,retired_reason,protected,protected_reason,disable_power_off,automated_clean,driver_info,properties," +
		"instance_info,extra,network_data,bios_interface,boot_interface,console_interface,deploy_interface," +
		"firmware_interface,inspect_interface,management_interface,network_interface,power_interface,raid_interface," +
		"rescue_interface,storage_interface,vendor_interface"
	stateFields   = "provision_state,target_provision_state,power_state,target_power_state,last_error,provision_updated_at,raid_config,target_raid_config"
	allNodeFields = "uuid," + writableNodeFields + "," + stateFields + ",parent_node,reservation,maintenance_reason,fault,health," +
		"driver_internal_info,clean_step,deploy_step,service_step,traits,created_at,updated_at,inspection_started_at,inspection_finished_at"
)

func (n *node) ownInterface(kind string) *string {
	return &n.interfaces[slices.Index(interfaceKinds[:], kind)]
}

// uses is the interface that does the node's work of a kind. An entry of instance_info overrides the node's own.
func (n *node) uses(kind string) string {
	return cmp.Or(text(n.instanceInfo[kind+"_interface"]), *n.ownInterface(kind))
}

func (n *node) locked() bool { return n.reservation != "" }

func (n *node) in(states ...string) bool { return slices.Contains(states, n.state) }

func (n *node) forget(keys ...string) {
	for _, key := range keys {
		delete(n.internal, key)
	}
}

// save must follow every change of a node.
func (d *Datacenter) save(n *node) { n.updatedAt, n.rendered = d.stamp(), nil }

// acquire takes the node's lock for the length of a request, which moves updated_at even if nothing else changes.
func (d *Datacenter) acquire(n *node) error {
	if n.locked() {
		return conflict("Node %s is locked by host %s, please retry after the current operation is completed.", n.uuid, n.reservation)
	}
	d.save(n)
	return nil
}
