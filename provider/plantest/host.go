package plantest

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/host"
)

// A host that is not inspected, and two RAID layouts to add to it.
var (
	HostArguments = Arguments{
		"root_device_hints": `{"serial_number": "ROOT"}`,
		"name":              `"a"`, "inspection_mode": `"disabled"`,
		"bmc": `{"address": "redfish-virtualmedia://bmc.example/redfish/v1/Systems/1", "username": "admin", "password_wo": "secret"}`,
	}
	OneVolume  = Arguments{"raid": `{"software_volumes": [{"level": "1"}]}`}
	TwoVolumes = Arguments{"raid": `{"software_volumes": [{"level": "1", "size_gibibytes": 20}, {"level": "0"}]}`}
)

// Host is a host in state. Its node comes from the core's model of Ironic.
type Host struct {
	*Planner
	Model host.Model
	Seen  step.Observed
}

// Enrol plans a new host, and registers it in the core's model of Ironic.
func Enrol(t *testing.T, config Arguments) *Host {
	h := &Host{Planner: New(t, host.NewResource())}
	model, plan := PlannedModel[host.Model](t, h.Plan(config))
	model.BMC.Password = new("secret") // a plan has no write-only values
	want := host.PermitOf(plan).Grant(model.Spec(plan, Settings), uuid.NewString())
	model.BMC.Password = nil

	forecast := want.Foresee(step.Observed{})
	require.Nil(t, forecast.Failure)
	h.Model, h.Seen = model, forecast.Seen
	h.Seen.Node.UUID, h.Seen.Node.Power = "11111111-1111-4111-8111-111111111111", node.PowerOff
	h.Model.UUID = &h.Seen.Node.UUID
	h.Refresh()
	return h
}

// Refresh saves state as it follows from the node.
func (h *Host) Refresh() {
	h.Model.PlannedActions = nil // the server clears it whenever Terraform loads a state
	h.Model.ObserveRAID(h.Seen.Node)
	h.Model.StatusModel = host.NewStatus(h.Seen.Node, "")
	Save(h.Planner, h.Model, app.Memory{}.OfHost(h.Seen, bridge.DefaultName))
}

// InspectedArguments are HostArguments with inspection enabled.
var InspectedArguments = HostArguments.With(Arguments{"inspection_mode": `"agent"`})

// InspectedHost is a host with InspectedArguments whose hardware is known.
func InspectedHost(t *testing.T) *Host {
	h := Enrol(t, InspectedArguments)
	h.Seen.Node.Host.Hardware = &spec.Hardware{RAMMebibytes: 1024}
	h.Refresh()
	return h
}

// SomeHardware has one interface and two disks.
func SomeHardware() *spec.Hardware {
	return &spec.Hardware{
		RAMMebibytes: 4096, CPU: spec.CPU{Arch: "x86_64", Count: 8},
		NICs:    []spec.NIC{{Name: "eno1", MAC: "52:54:00:00:00:01", PXE: true}},
		Storage: []spec.Disk{{Name: "/dev/sda", SizeBytes: 1 << 40, SerialNumber: "ROOT"}, {Name: "/dev/sdb", SizeBytes: 1 << 41, Rotational: new(true)}},
	}
}
