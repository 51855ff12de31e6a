package claim

import (
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Consequence is what a change of an attribute means for the installed system.
type Consequence int

// The consequences. The zero value is the gravest.
const (
	// Reinstalls attributes can install the host again. Workload.Identity and the trigger decide whether a change does.
	Reinstalls Consequence = iota
	// WaitsForInstall attributes are read only by an install. A change reinstalls only while the create is unfinished.
	WaitsForInstall
	// KeepsSystem attributes neither cause an install nor wait for one.
	KeepsSystem
)

// Attribute is an argument of baremetal_host_claim.
type Attribute struct {
	// Name is the path in HCL. The name of an object stands for all that is in it.
	Name     string
	OnChange Consequence
	// Inert says that the value has no bearing on the status that a finished claim reports.
	Inert bool
	// input reads the value that an install uses. It is nil for a secret, of which not even a digest may be stored.
	input func(Spec) any
}

const hintsAttribute = "root_device_hints"

// Attributes lists every argument of a claim. The names and values of the inputs are stored format: see Spec.Inputs.
var Attributes = []Attribute{
	{Name: "image.url", OnChange: Reinstalls},
	{Name: "image.checksum", OnChange: Reinstalls},
	{Name: "image.format", OnChange: Reinstalls},
	{Name: "custom_deploy", OnChange: Reinstalls},
	{Name: "reprovision_trigger", OnChange: Reinstalls},

	{Name: "user_data_wo", OnChange: WaitsForInstall, Inert: true},
	{Name: "image.pull_secret_wo", OnChange: WaitsForInstall, Inert: true},
	{Name: "user_data_wo_version", OnChange: WaitsForInstall, Inert: true, input: func(c Spec) any { return c.UserDataVersion }},
	{Name: "meta_data", OnChange: WaitsForInstall, Inert: true, input: func(c Spec) any { return c.ConfigDrive.MetaData }},
	{Name: "network_data", OnChange: WaitsForInstall, Inert: true, input: func(c Spec) any { return c.ConfigDrive.NetworkData }},
	{Name: hintsAttribute, OnChange: WaitsForInstall, input: func(c Spec) any { return c.RootDeviceHints }},

	{Name: "name", OnChange: KeepsSystem},
	{Name: "namespace", OnChange: KeepsSystem},
	{Name: "host_selector", OnChange: KeepsSystem, Inert: true},
	{Name: "failure_domain", OnChange: KeepsSystem, Inert: true},
	{Name: "image.url_wo", OnChange: KeepsSystem, Inert: true},
	{Name: "image.checksum_type", OnChange: KeepsSystem},
	{Name: "image.precheck", OnChange: KeepsSystem, Inert: true},
	{Name: "vifs", OnChange: KeepsSystem},
	{Name: "online", OnChange: KeepsSystem},
	{Name: "reboot_trigger", OnChange: KeepsSystem},
	{Name: "reboot_mode", OnChange: KeepsSystem, Inert: true},
	{Name: "reprovision_mode", OnChange: KeepsSystem},
	{Name: "protected", OnChange: KeepsSystem},
	{Name: "detached", OnChange: KeepsSystem},
	{Name: "paused", OnChange: KeepsSystem},
	{Name: "on_release_failure", OnChange: KeepsSystem},
	{Name: "group", OnChange: KeepsSystem},
	{Name: "ready_when", OnChange: KeepsSystem},
	{Name: "drain", OnChange: KeepsSystem},
	{Name: "timeouts", OnChange: KeepsSystem, Inert: true},
}

// IsInput reports whether the attribute waits for an install, and is no secret. Only then can a change of it be seen.
func (a Attribute) IsInput() bool { return a.input != nil }

// AttributeNames lists the attributes that pass the test.
func AttributeNames(test func(Attribute) bool) (names []string) {
	for _, a := range Attributes {
		if test(a) {
			names = append(names, a.Name)
		}
	}
	return names
}

// Inputs has a digest of each input, by the attribute's name. A create stores them with its install, so a different
// digest for the same value would reinstall the hosts of unfinished creates after an upgrade.
func (c Spec) Inputs() map[string]string {
	digests := map[string]string{}
	for _, a := range Attributes {
		if a.IsInput() {
			digests[a.Name] = spec.ShortDigest(a.input(c))
		}
	}
	return digests
}

// CorrectableInputs has the digests of the inputs that an unfinished create has installed on the node.
// It is empty if a change of the inputs would not reinstall the node.
func (c Spec) CorrectableInputs(n *node.Node) map[string]string {
	if n == nil {
		return nil
	}
	return c.correctable(n.BoundClaim(), n.Installed())
}

// Corrections names the inputs whose change would make an apply install the node again.
func (c Spec) Corrections(n *node.Node) []string { return c.changedInputs(c.CorrectableInputs(n)) }

// correctable returns the digests of the inputs with which an unfinished create has installed. It returns none for an
// imported claim, because an import cannot recover the inputs, so a generated configuration would seem to change them.
func (c Spec) correctable(record node.ClaimRecord, install *node.Install) map[string]string {
	if !record.Unfinished || install == nil || c.JustImported {
		return nil
	}
	return install.Inputs
}

// changedInputs names the inputs that differ from the stored digests. One with no stored digest has not changed.
func (c Spec) changedInputs(stored map[string]string) []string {
	return AttributeNames(func(a Attribute) bool {
		digest, known := stored[a.Name]
		return known && a.IsInput() && digest != spec.ShortDigest(a.input(c))
	})
}

// correctsByCleaning reports whether the corrected inputs of an unfinished create take a clean reinstall. They do if the
// hints have changed, since a rebuild keeps to the same disk, and if a rebuild could not tell which disk that is.
func (d decision) correctsByCleaning() bool {
	corrections := d.want.changedInputs(d.want.correctable(d.record, d.record.Installed))
	if len(corrections) == 0 {
		return false
	}
	_, known := rebuildDisk(d.Node, *d.record.Installed, d.want.RootDeviceHints)
	return !known || slices.Contains(corrections, hintsAttribute)
}
