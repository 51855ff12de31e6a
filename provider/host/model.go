package host

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/networkdata"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// Model is the configuration, plan or state of a host.
type Model struct {
	ID              *string            `tfsdk:"id"`
	UUID            *string            `tfsdk:"uuid"`
	Name            *string            `tfsdk:"name"`
	Namespace       *string            `tfsdk:"namespace"`
	BMC             *bmcModel          `tfsdk:"bmc"`
	BootMAC         *string            `tfsdk:"boot_mac_address"`
	BootMode        *string            `tfsdk:"boot_mode"`
	Architecture    *string            `tfsdk:"architecture"`
	Description     *string            `tfsdk:"description"`
	Labels          bridge.StringMap   `tfsdk:"labels"`
	Addresses       addressesModel     `tfsdk:"addresses"`
	Online          *bool              `tfsdk:"online"`
	RebootTrigger   *string            `tfsdk:"reboot_trigger"`
	RebootMode      *string            `tfsdk:"reboot_mode"`
	DisablePowerOff *bool              `tfsdk:"disable_power_off"`
	CleaningMode    *string            `tfsdk:"automated_cleaning_mode"`
	InspectionMode  *string            `tfsdk:"inspection_mode"`
	InspectTrigger  *string            `tfsdk:"inspect_trigger"`
	Expect          *expectModel       `tfsdk:"expect"`
	BurnIn          *burnInModel       `tfsdk:"burn_in"`
	RootDeviceHints *bridge.HintsModel `tfsdk:"root_device_hints"`
	NetworkData     *string            `tfsdk:"preprovisioning_network_data"`
	External        *bool              `tfsdk:"externally_provisioned"`
	Detached        *bool              `tfsdk:"detached"`
	Paused          *bool              `tfsdk:"paused"`
	Cordoned        *bool              `tfsdk:"cordoned"`
	Standby         *bool              `tfsdk:"standby"`
	UnparkTrigger   *string            `tfsdk:"unpark_trigger"`
	TakeOverFrom    *string            `tfsdk:"take_over_from"`
	Lessee          *string            `tfsdk:"lessee"`
	Ironic          *overrideModel     `tfsdk:"ironic"`
	Timeouts        timeouts.Value     `tfsdk:"timeouts"`
	PlannedActions  bridge.StringList  `tfsdk:"planned_actions"`
	wiringModel
	preparationModel
	eraseModel
	StatusModel
}

type bmcModel struct {
	Address         *string `tfsdk:"address"`
	Username        *string `tfsdk:"username"`
	Password        *string `tfsdk:"password_wo"`
	PasswordVersion *string `tfsdk:"password_wo_version"`
	Insecure        *bool   `tfsdk:"disable_certificate_verification"`
}

type overrideModel struct {
	Driver         *string          `tfsdk:"driver"`
	Interfaces     bridge.StringMap `tfsdk:"interfaces"`
	DriverInfo     bridge.StringMap `tfsdk:"driver_info"`
	Secrets        bridge.StringMap `tfsdk:"driver_info_wo"`
	SecretsVersion *string          `tfsdk:"driver_info_wo_version"`
	Properties     bridge.StringMap `tfsdk:"properties"`
	ResourceClass  *string          `tfsdk:"resource_class"`
	ConductorGroup *string          `tfsdk:"conductor_group"`
}

const (
	// The three lengths are Ironic's own limits. maxFieldBytes keeps a JSON field well within the 64 KB of a MariaDB
	// column.
	maxDescriptionLength    = 4096
	maxResourceClassLength  = 80
	maxConductorGroupLength = 255
	maxFieldBytes           = 32 << 10
	// versionSeparator joins password_wo_version and driver_info_wo_version, which the record stores as one text.
	versionSeparator = "\n"
)

var (
	parseBootMode       = spec.OneOf(spec.UEFI, spec.UEFISecureBoot, spec.Legacy)
	parseCleaningMode   = spec.OneOf(spec.CleanAuto, spec.CleanMetadata, spec.CleanFull, spec.CleanDisabled)
	parseInspectionMode = spec.OneOf(spec.InspectAgent, spec.InspectFast, spec.InspectDisabled)
	// settingKey is what Ironic accepts in the path of a patch.
	settingKey = regexp.MustCompile(`^[\w-]{1,255}$`)
)

// Spec is what the configuration asks for.
func (m Model) Spec(reader *bridge.Reader, s bridge.Settings) host.Spec {
	override, at := bridge.Value(m.Ironic), path.Root("ironic")
	addresses := m.Addresses.read(reader)
	host := host.Spec{
		ID: reader.ID(m.Namespace, m.Name, s.Namespace), Manager: s.Manager, AdoptExisting: s.AdoptExisting,
		TakeOverFrom:    bridge.Parse(reader, path.Root("take_over_from"), m.TakeOverFrom, bridge.Checked(spec.CheckName)),
		BootMAC:         bridge.Parse(reader, path.Root("boot_mac_address"), m.BootMAC, spec.ParseMAC),
		BootMode:        cmp.Or(bridge.Parse(reader, path.Root("boot_mode"), m.BootMode, parseBootMode), spec.UEFI),
		Architecture:    bridge.Parse(reader, path.Root("architecture"), m.Architecture, spec.ParseArchitecture),
		Description:     bridge.Parse(reader, path.Root("description"), m.Description, bridge.AtMost(maxDescriptionLength)),
		Labels:          reader.Labels(path.Root("labels"), m.Labels),
		RootDeviceHints: m.RootDeviceHints.Hints(reader),
		Addresses:       addresses,
		NetworkData:     readRamdiskNetworkData(reader, m.NetworkData, addresses),
		Cleaning:        cmp.Or(bridge.Parse(reader, path.Root("automated_cleaning_mode"), m.CleaningMode, parseCleaningMode), spec.CleanAuto),
		Inspection:      cmp.Or(bridge.Parse(reader, path.Root("inspection_mode"), m.InspectionMode, parseInspectionMode), spec.InspectAgent),
		InspectTrigger:  reader.ShortText(path.Root("inspect_trigger"), m.InspectTrigger),
		Expect:          m.Expect.expectation(reader),
		UnparkTrigger:   reader.ShortText(path.Root("unpark_trigger"), m.UnparkTrigger),
		Power:           reader.Power(m.Online, m.RebootTrigger, m.RebootMode),
		DisablePowerOff: bridge.Value(m.DisablePowerOff), External: bridge.Value(m.External), Detached: bridge.Value(m.Detached), Paused: bridge.Value(m.Paused),
		Properties:    readSettings(reader, at.AtName("properties"), override.Properties),
		ResourceClass: override.ResourceClass, Cordoned: bridge.Value(m.Cordoned), Standby: bridge.Value(m.Standby),
	}
	bridge.Parse(reader, at.AtName("resource_class"), override.ResourceClass, bridge.AtMost(maxResourceClassLength))
	bridge.Parse(reader, at.AtName("conductor_group"), override.ConductorGroup, bridge.AtMost(maxConductorGroupLength))
	if override.ConductorGroup != nil {
		host.ConductorGroup = new(folded(*override.ConductorGroup))
	}
	host.Lessee, host.Wiring = bridge.Parse(reader, path.Root("lessee"), m.Lessee, spec.ParseProjectID), m.wiring(reader, host.BootMAC)
	bmc := m.bmc(reader)
	host.Access = m.access(reader, bmc, s)
	m.declare(reader, &host)
	m.declareErase(reader, &host)
	host.BurnIn = m.BurnIn.burnIn(reader, host)
	m.checkTogether(reader, host, bmc)
	return host
}

func readSettings(reader *bridge.Reader, at path.Path, entries bridge.StringMap) spec.Settings {
	size := 0
	for key, text := range entries {
		if size += len(key) + len(bridge.Value(text)); !settingKey.MatchString(key) {
			reader.Reject(at.AtMapKey(key), "a key may have only letters, digits, \"_\" and \"-\"")
		}
	}
	if size > maxFieldBytes {
		reader.Reject(at, fmt.Sprintf("the entries are %d bytes long in all, and the limit is %d", size, maxFieldBytes))
	}
	return entries.Values()
}

func folded(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

// bmc parses the BMC's address. The result is zero for a host without one.
func (m Model) bmc(reader *bridge.Reader) ironic.BMC {
	return bridge.Parse(reader, path.Root("bmc").AtName("address"), bridge.Value(m.BMC).Address, ironic.ParseBMC)
}

// access merges the provider's ramdisk, the BMC's details and the ironic attribute. Where they set the same key, the
// later one wins.
func (m Model) access(reader *bridge.Reader, bmc ironic.BMC, s bridge.Settings) host.Access {
	login, override, at := bridge.Value(m.BMC), bridge.Value(m.Ironic), path.Root("ironic")
	hasNetworkData := strings.TrimSpace(bridge.Value(m.NetworkData)) != "" || reader.Unknown("preprovisioning_network_data")
	access := host.Access{
		Driver: cmp.Or(folded(bridge.Value(override.Driver)), bmc.Driver), HasBMC: m.BMC != nil, Preferred: bmc.Preferred,
		Interfaces: spec.Settings{}, DriverInfo: ramdiskOf(s, bmc.BootsISO || m.BMC == nil, hasNetworkData), Secrets: spec.Settings{},
		CredentialsVersion: strings.TrimSuffix(reader.ShortText(path.Root("bmc").AtName("password_wo_version"), login.PasswordVersion)+
			versionSeparator+reader.ShortText(at.AtName("driver_info_wo_version"), override.SecretsVersion), versionSeparator),
	}
	maps.Copy(access.Interfaces, bmc.Interfaces)
	maps.Copy(access.DriverInfo, bmc.DriverInfo)
	if bmc.Protocol != "" {
		if login.Username != nil {
			access.DriverInfo[bmc.UsernameKey()] = strings.TrimSpace(*login.Username)
		}
		if bridge.Value(login.Insecure) {
			access.DriverInfo[bmc.VerifyKey()] = "false"
		}
		if login.Password != nil || reader.Unknown("bmc.password_wo") {
			access.Secrets[bmc.PasswordKey()] = bridge.WithoutLineEnd(bridge.Value(login.Password))
		}
	}

	for key, name := range override.Interfaces.Values() {
		kind := strings.TrimSuffix(folded(key), "_interface")
		switch {
		case !slices.Contains(ironic.InterfaceKinds, kind):
			reader.Reject(at.AtName("interfaces").AtMapKey(key), fmt.Sprintf("%q is not a kind of interface; use one of %q", key, ironic.InterfaceKinds))
		case folded(name) == "":
			delete(access.Interfaces, kind) // Ironic's default, whatever the address implies
		default:
			access.Interfaces[kind] = folded(name)
		}
	}
	for key, text := range readSettings(reader, at.AtName("driver_info"), override.DriverInfo) {
		if access.DriverInfo[key] = text; ironic.LooksSecret(key) {
			reader.Reject(at.AtName("driver_info").AtMapKey(key), "this looks like a secret, and would be stored in state; put it in driver_info_wo")
		}
	}
	for key, secret := range readSettings(reader, at.AtName("driver_info_wo"), override.Secrets) {
		access.Secrets[key] = secret
		delete(access.DriverInfo, key)
	}
	if slices.Contains(slices.Collect(maps.Values(access.Secrets)), spec.Mask) {
		reader.Reject(path.Root("bmc"), "a secret is "+spec.Mask+", which is how Ironic masks one; give the real value")
	}
	return access
}

// checkTogether applies the rules that span attributes.
func (m Model) checkTogether(reader *bridge.Reader, host host.Spec, bmc ironic.BMC) {
	if m.BMC == nil && host.Access.Driver == "" && !reader.Unknown("bmc", "ironic.driver") {
		reader.Reject(path.Root("bmc"), "set bmc, or ironic.driver for a machine that no BMC address describes")
	}
	if host.DisablePowerOff && m.Online != nil && !*m.Online {
		reader.Reject(path.Root("online"), "online cannot be false while disable_power_off is set")
	}
	m.checkStandby(reader, host)
	if host.TakeOverFrom != "" && host.TakeOverFrom == host.Manager {
		reader.Reject(path.Root("take_over_from"), "this is the provider's own manager; name the one that has the host now")
	}
	if bmc.Protocol == "" || reader.Unknown("ironic") || bridge.Value(m.Ironic).Driver != nil {
		return
	}
	if m.BMC.Username != nil && strings.TrimSpace(*m.BMC.Username) == "" {
		reader.Reject(path.Root("bmc").AtName("username"), "the user name is empty")
	}
	if m.BMC.Password != nil && bridge.WithoutLineEnd(*m.BMC.Password) == "" {
		reader.Reject(path.Root("bmc").AtName("password_wo"), "the password is empty")
	}
	if host.BootMode == spec.UEFISecureBoot && !bmc.SecureBoot {
		reader.Reject(path.Root("boot_mode"), "IPMI cannot turn on secure boot; use a Redfish address, or boot_mode \"UEFI\"")
	}
	if host.Inspection == spec.InspectFast && bmc.Protocol != "redfish" {
		reader.Reject(path.Root("inspection_mode"), "mode \"fast\" needs a Redfish address; use \"agent\" or \"disabled\"")
	}
	if m.BootMAC == nil && !reader.Unknown("boot_mac_address") && bmc.NeedsMAC {
		reader.Reject(path.Root("boot_mac_address"), "a libvirt:// address needs boot_mac_address")
	}
}

// saved is the host that this state and private state describe.
func (m Model) saved(s bridge.Settings, private bridge.PrivateState) app.Host {
	return app.Host{Spec: m.Spec(bridge.StateReader(), s), UUID: bridge.Value(m.UUID), Manager: bridge.Value(m.Manager), Memory: private.Memory}
}

func (m *Model) setID(id spec.ID) {
	m.ID, m.Namespace, m.Name = new(id.String()), &id.Namespace, &id.Name
}

// readRamdiskNetworkData reads a host's preprovisioning_network_data, and puts in the addresses that it names.
func readRamdiskNetworkData(reader *bridge.Reader, text *string, addresses spec.HostAddresses) spec.Document {
	at := path.Root("preprovisioning_network_data")
	document := reader.Document(at, text, maxFieldBytes)
	if document.NamesHostInterfaces() {
		reader.Reject(at, "a link has host_interface, which only a claim's network_data can use: the ramdisk needs its network "+
			"before it can inspect the interfaces. Give the link's mac_address")
	}
	if err := document.CheckHostAddresses(); err != nil {
		reader.Reject(at, err.Error())
		return nil
	}
	resolved, mismatch := document.WithAddresses(addresses)
	if mismatch != nil && !reader.Unknown("addresses") {
		reader.Reject(at, mismatch.Detail)
	}
	return resolved
}

// checkRamdiskNetworkData checks network data against the schema that Ironic has by default. Data that the node already
// has is not checked, because the site may have given Ironic another schema.
func checkRamdiskNetworkData(reader *bridge.Reader, document spec.Document, n *node.Node) {
	if text := document.String(); text != "" && text != bridge.Value(n).NetworkData {
		if err := networkdata.CheckForRamdisk(text); err != nil {
			reader.Reject(path.Root("preprovisioning_network_data"), "Ironic takes only OpenStack's network_data.json, which the "+
				"network_data function writes. At "+err.Error())
		}
	}
}
