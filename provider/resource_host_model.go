package provider

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

type hostModel struct {
	ID              *string        `tfsdk:"id"`
	UUID            *string        `tfsdk:"uuid"`
	Name            *string        `tfsdk:"name"`
	Namespace       *string        `tfsdk:"namespace"`
	BMC             *bmcModel      `tfsdk:"bmc"`
	BootMAC         *string        `tfsdk:"boot_mac_address"`
	BootMode        *string        `tfsdk:"boot_mode"`
	Architecture    *string        `tfsdk:"architecture"`
	Description     *string        `tfsdk:"description"`
	Labels          stringMap      `tfsdk:"labels"`
	Online          *bool          `tfsdk:"online"`
	RebootTrigger   *string        `tfsdk:"reboot_trigger"`
	RebootMode      *string        `tfsdk:"reboot_mode"`
	DisablePowerOff *bool          `tfsdk:"disable_power_off"`
	CleaningMode    *string        `tfsdk:"automated_cleaning_mode"`
	InspectionMode  *string        `tfsdk:"inspection_mode"`
	InspectTrigger  *string        `tfsdk:"inspect_trigger"`
	RootDeviceHints *hintsModel    `tfsdk:"root_device_hints"`
	NetworkData     *string        `tfsdk:"preprovisioning_network_data"`
	External        *bool          `tfsdk:"externally_provisioned"`
	Detached        *bool          `tfsdk:"detached"`
	Paused          *bool          `tfsdk:"paused"`
	Cordoned        *bool          `tfsdk:"cordoned"`
	UnparkTrigger   *string        `tfsdk:"unpark_trigger"`
	TakeOverFrom    *string        `tfsdk:"take_over_from"`
	Lessee          *string        `tfsdk:"lessee"`
	Ironic          *overrideModel `tfsdk:"ironic"`
	Timeouts        timeouts.Value `tfsdk:"timeouts"`
	wiringModel
	preparationModel
	eraseModel
	hostStatusModel
}

type bmcModel struct {
	Address         *string `tfsdk:"address"`
	Username        *string `tfsdk:"username"`
	Password        *string `tfsdk:"password_wo"`
	PasswordVersion *string `tfsdk:"password_wo_version"`
	Insecure        *bool   `tfsdk:"disable_certificate_verification"`
}

type overrideModel struct {
	Driver         *string   `tfsdk:"driver"`
	Interfaces     stringMap `tfsdk:"interfaces"`
	DriverInfo     stringMap `tfsdk:"driver_info"`
	Secrets        stringMap `tfsdk:"driver_info_wo"`
	SecretsVersion *string   `tfsdk:"driver_info_wo_version"`
	Properties     stringMap `tfsdk:"properties"`
	ResourceClass  *string   `tfsdk:"resource_class"`
	ConductorGroup *string   `tfsdk:"conductor_group"`
}

const (
	// The lengths are Ironic's. The last keeps a JSON field well within the 64 KB of a MariaDB column.
	maxDescriptionLength    = 4096
	maxResourceClassLength  = 80
	maxConductorGroupLength = 255
	maxFieldBytes           = 32 << 10
	// versionSeparator joins the two versions of write-only values in the record.
	versionSeparator = "\n"
)

var (
	parseBootMode       = spec.OneOf(spec.UEFI, spec.UEFISecureBoot, spec.Legacy)
	parseCleaningMode   = spec.OneOf(spec.CleanAuto, spec.CleanMetadata, spec.CleanFull, spec.CleanDisabled)
	parseInspectionMode = spec.OneOf(spec.InspectAgent, spec.InspectFast, spec.InspectDisabled)
	// settingKey is what Ironic accepts in the path of a patch.
	settingKey = regexp.MustCompile(`^[\w-]{1,255}$`)
)

// host is what the configuration asks for.
func (m hostModel) host(reader *configReader, s settings) host.Spec {
	override, at := value(m.Ironic), path.Root("ironic")
	host := host.Spec{
		ID: reader.id(m.Namespace, m.Name, s.namespace), Manager: s.manager, AdoptExisting: s.adoptExisting,
		TakeOverFrom:    parse(reader, path.Root("take_over_from"), m.TakeOverFrom, checked(spec.CheckName)),
		BootMAC:         parse(reader, path.Root("boot_mac_address"), m.BootMAC, spec.ParseMAC),
		BootMode:        cmp.Or(parse(reader, path.Root("boot_mode"), m.BootMode, parseBootMode), spec.UEFI),
		Architecture:    parse(reader, path.Root("architecture"), m.Architecture, spec.ParseArchitecture),
		Description:     parse(reader, path.Root("description"), m.Description, atMost(maxDescriptionLength)),
		Labels:          reader.labels(path.Root("labels"), m.Labels),
		RootDeviceHints: m.RootDeviceHints.hints(reader),
		NetworkData:     reader.ramdiskNetworkData(m.NetworkData),
		Cleaning:        cmp.Or(parse(reader, path.Root("automated_cleaning_mode"), m.CleaningMode, parseCleaningMode), spec.CleanAuto),
		Inspection:      cmp.Or(parse(reader, path.Root("inspection_mode"), m.InspectionMode, parseInspectionMode), spec.InspectAgent),
		InspectTrigger:  reader.shortText(path.Root("inspect_trigger"), m.InspectTrigger),
		UnparkTrigger:   reader.shortText(path.Root("unpark_trigger"), m.UnparkTrigger),
		Power:           reader.power(m.Online, m.RebootTrigger, m.RebootMode),
		DisablePowerOff: value(m.DisablePowerOff), External: value(m.External), Detached: value(m.Detached), Paused: value(m.Paused),
		Properties:    reader.settings(at.AtName("properties"), override.Properties),
		ResourceClass: override.ResourceClass, Cordoned: value(m.Cordoned),
	}
	parse(reader, at.AtName("resource_class"), override.ResourceClass, atMost(maxResourceClassLength))
	parse(reader, at.AtName("conductor_group"), override.ConductorGroup, atMost(maxConductorGroupLength))
	if override.ConductorGroup != nil {
		host.ConductorGroup = new(folded(*override.ConductorGroup))
	}
	host.Lessee, host.Wiring = parse(reader, path.Root("lessee"), m.Lessee, spec.ParseProjectID), m.wiring(reader, host.BootMAC)
	bmc := m.bmc(reader)
	host.Access = m.access(reader, bmc, s)
	m.declare(reader, &host)
	m.declareErase(reader, &host)
	m.checkTogether(reader, host, bmc)
	return host
}

func (r *configReader) settings(at path.Path, entries stringMap) spec.Settings {
	size := 0
	for key, text := range entries {
		if size += len(key) + len(value(text)); !settingKey.MatchString(key) {
			r.reject(at.AtMapKey(key), "a key may have only letters, digits, \"_\" and \"-\"")
		}
	}
	if size > maxFieldBytes {
		r.reject(at, fmt.Sprintf("the entries are %d bytes long in all, and the limit is %d", size, maxFieldBytes))
	}
	return entries.values()
}

func folded(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

// bmc is what the address implies, or zero without one.
func (m hostModel) bmc(reader *configReader) ironic.BMC {
	return parse(reader, path.Root("bmc").AtName("address"), value(m.BMC).Address, ironic.ParseBMC)
}

// access merges the provider's ramdisk, the BMC's details and the ironic attribute. The later ones win.
func (m hostModel) access(reader *configReader, bmc ironic.BMC, s settings) host.Access {
	login, override, at := value(m.BMC), value(m.Ironic), path.Root("ironic")
	access := host.Access{
		Driver: cmp.Or(folded(value(override.Driver)), bmc.Driver), HasBMC: m.BMC != nil, Preferred: bmc.Preferred,
		Interfaces: spec.Settings{}, DriverInfo: s.ramdisk(bmc.BootsISO || m.BMC == nil), Secrets: spec.Settings{},
		CredentialsVersion: strings.TrimSuffix(reader.shortText(path.Root("bmc").AtName("password_wo_version"), login.PasswordVersion)+
			versionSeparator+reader.shortText(at.AtName("driver_info_wo_version"), override.SecretsVersion), versionSeparator),
	}
	maps.Copy(access.Interfaces, bmc.Interfaces)
	maps.Copy(access.DriverInfo, bmc.DriverInfo)
	if bmc.Protocol != "" {
		if login.Username != nil {
			access.DriverInfo[bmc.UsernameKey()] = strings.TrimSpace(*login.Username)
		}
		if value(login.Insecure) {
			access.DriverInfo[bmc.VerifyKey()] = "false"
		}
		if login.Password != nil || reader.unknown("bmc.password_wo") {
			access.Secrets[bmc.PasswordKey()] = withoutLineEnd(value(login.Password))
		}
	}

	for key, name := range override.Interfaces.values() {
		kind := strings.TrimSuffix(folded(key), "_interface")
		switch {
		case !slices.Contains(ironic.InterfaceKinds, kind):
			reader.reject(at.AtName("interfaces").AtMapKey(key), fmt.Sprintf("%q is not a kind of interface; use one of %q", key, ironic.InterfaceKinds))
		case folded(name) == "":
			delete(access.Interfaces, kind) // Ironic's default, whatever the address implies
		default:
			access.Interfaces[kind] = folded(name)
		}
	}
	for key, text := range reader.settings(at.AtName("driver_info"), override.DriverInfo) {
		if access.DriverInfo[key] = text; ironic.LooksSecret(key) {
			reader.reject(at.AtName("driver_info").AtMapKey(key), "this looks like a secret, and would be stored in state; put it in driver_info_wo")
		}
	}
	for key, secret := range reader.settings(at.AtName("driver_info_wo"), override.Secrets) {
		access.Secrets[key] = secret
		delete(access.DriverInfo, key)
	}
	if slices.Contains(slices.Collect(maps.Values(access.Secrets)), spec.Mask) {
		reader.reject(path.Root("bmc"), "a secret is "+spec.Mask+", which is how Ironic masks one; give the real value")
	}
	return access
}

// ramdisk is the provider's deploy ramdisk, as entries of driver_info.
func (s settings) ramdisk(bootsISO bool) spec.Settings {
	switch {
	case s.deployISO != "" && bootsISO:
		return spec.Settings{"deploy_iso": s.deployISO}
	case s.deployKernel != "":
		return spec.Settings{"deploy_kernel": s.deployKernel, "deploy_ramdisk": s.deployRamdisk}
	}
	return spec.Settings{}
}

// checkTogether applies the rules that span attributes.
func (m hostModel) checkTogether(reader *configReader, host host.Spec, bmc ironic.BMC) {
	if m.BMC == nil && host.Access.Driver == "" && !reader.unknown("bmc", "ironic.driver") {
		reader.reject(path.Root("bmc"), "set bmc, or ironic.driver for a machine that no BMC address describes")
	}
	if host.DisablePowerOff && m.Online != nil && !*m.Online {
		reader.reject(path.Root("online"), "online cannot be false while disable_power_off is set")
	}
	if host.TakeOverFrom != "" && host.TakeOverFrom == host.Manager {
		reader.reject(path.Root("take_over_from"), "this is the provider's own manager; name the one that has the host now")
	}
	if bmc.Protocol == "" || reader.unknown("ironic") || value(m.Ironic).Driver != nil {
		return
	}
	if m.BMC.Username != nil && strings.TrimSpace(*m.BMC.Username) == "" {
		reader.reject(path.Root("bmc").AtName("username"), "the user name is empty")
	}
	if m.BMC.Password != nil && withoutLineEnd(*m.BMC.Password) == "" {
		reader.reject(path.Root("bmc").AtName("password_wo"), "the password is empty")
	}
	if host.BootMode == spec.UEFISecureBoot && !bmc.SecureBoot {
		reader.reject(path.Root("boot_mode"), "IPMI cannot turn on secure boot; use a Redfish address, or boot_mode \"UEFI\"")
	}
	if host.Inspection == spec.InspectFast && bmc.Protocol != "redfish" {
		reader.reject(path.Root("inspection_mode"), "mode \"fast\" needs a Redfish address; use \"agent\" or \"disabled\"")
	}
	if m.BootMAC == nil && !reader.unknown("boot_mac_address") && bmc.NeedsMAC {
		reader.reject(path.Root("boot_mac_address"), "a libvirt:// address needs boot_mac_address")
	}
}
