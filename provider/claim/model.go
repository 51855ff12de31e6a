package claim

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// Model is the configuration, plan or state of a claim.
type Model struct {
	ID                 *string               `tfsdk:"id"`
	Name               *string               `tfsdk:"name"`
	Namespace          *string               `tfsdk:"namespace"`
	Selector           *bridge.SelectorModel `tfsdk:"host_selector"`
	FailureDomain      *string               `tfsdk:"failure_domain"`
	Image              *imageModel           `tfsdk:"image"`
	CustomDeploy       *customDeployModel    `tfsdk:"custom_deploy"`
	UserData           *string               `tfsdk:"user_data_wo"`
	UserDataVersion    *string               `tfsdk:"user_data_wo_version"`
	MetaData           *string               `tfsdk:"meta_data"`
	NetworkData        *string               `tfsdk:"network_data"`
	VIFs               bridge.StringList     `tfsdk:"vifs"`
	RootDeviceHints    *bridge.HintsModel    `tfsdk:"root_device_hints"`
	Online             *bool                 `tfsdk:"online"`
	RebootTrigger      *string               `tfsdk:"reboot_trigger"`
	RebootMode         *string               `tfsdk:"reboot_mode"`
	ReprovisionTrigger *string               `tfsdk:"reprovision_trigger"`
	ReprovisionMode    *string               `tfsdk:"reprovision_mode"`
	Protected          *bool                 `tfsdk:"protected"`
	Detached           *bool                 `tfsdk:"detached"`
	Paused             *bool                 `tfsdk:"paused"`
	OnReleaseFailure   *string               `tfsdk:"on_release_failure"`
	Timeouts           timeouts.Value        `tfsdk:"timeouts"`
	PlannedActions     bridge.StringList     `tfsdk:"planned_actions"`
	rolloutModel
	statusModel
}

type statusModel struct {
	UID               *string                 `tfsdk:"uid"`
	Host              *string                 `tfsdk:"host"`
	HostUUID          *string                 `tfsdk:"host_uuid"`
	InstallID         *string                 `tfsdk:"install_id"`
	Addresses         map[string]string       `tfsdk:"addresses"`
	HostLabels        map[string]string       `tfsdk:"host_labels"`
	Installed         *installedModel         `tfsdk:"installed"`
	OnRelease         *string                 `tfsdk:"on_release"`
	ReleaseEraseMode  *string                 `tfsdk:"release_erase_mode"`
	ProvisioningState *string                 `tfsdk:"provisioning_state"`
	PoweredOn         *bool                   `tfsdk:"powered_on"`
	LastReboot        *string                 `tfsdk:"last_reboot"`
	Hardware          *bridge.HardwareModel   `tfsdk:"hardware"`
	Conditions        []bridge.ConditionModel `tfsdk:"conditions"`
}

type imageModel struct {
	URL          *string `tfsdk:"url"`
	SecretURL    *string `tfsdk:"url_wo"`
	Checksum     *string `tfsdk:"checksum"`
	ChecksumType *string `tfsdk:"checksum_type"`
	Format       *string `tfsdk:"format"`
	Precheck     *bool   `tfsdk:"precheck"`
	PullSecret   *string `tfsdk:"pull_secret_wo"`
}

type customDeployModel struct {
	Method *string `tfsdk:"method"`
}

const (
	// These limits together keep a request below the 1 MiB that proxies commonly allow, and within a MariaDB row.
	maxUserDataBytes = 512 << 10
	maxDocumentBytes = 128 << 10
)

var (
	parseReprovisionMode = spec.OneOf(spec.ByRebuild, spec.ByCleaning)
	stepName             = regexp.MustCompile(`^\w{1,255}$`)
)

// Spec is what the configuration asks for.
func (m Model) Spec(reader *bridge.Reader, s bridge.Settings) claim.Spec {
	want := claim.Spec{
		ID: reader.ID(m.Namespace, m.Name, s.Namespace), Manager: s.Manager, AdoptExisting: s.AdoptExisting,
		Selector: bridge.Value(m.Selector).Selector(reader),
		FailureDomain: bridge.Parse(reader, path.Root("failure_domain"), m.FailureDomain,
			bridge.Checked(func(domain string) error { return spec.CheckLabel(spec.FailureDomainLabel, domain) })),
		Workload:       m.workload(reader),
		PullSecret:     strings.TrimSpace(bridge.Value(bridge.Value(m.Image).PullSecret)),
		SkipImageCheck: !*cmp.Or(bridge.Value(m.Image).Precheck, new(true)),
		ConfigDrive: spec.ConfigDrive{
			UserData:    readUserData(reader, m.UserData),
			MetaData:    reader.Document(path.Root("meta_data"), m.MetaData, maxDocumentBytes),
			NetworkData: readNetworkData(reader, m.NetworkData),
		},
		UserDataVersion:    bridge.Value(m.UserDataVersion),
		VIFs:               readVIFs(reader, m.VIFs),
		RootDeviceHints:    m.RootDeviceHints.Hints(reader),
		ReprovisionTrigger: reader.ShortText(path.Root("reprovision_trigger"), m.ReprovisionTrigger),
		ReprovisionMode:    cmp.Or(bridge.Parse(reader, path.Root("reprovision_mode"), m.ReprovisionMode, parseReprovisionMode), spec.ByRebuild),
		Power:              reader.Power(cmp.Or(m.Online, new(true)), m.RebootTrigger, m.RebootMode),
		Protected:          bridge.Value(m.Protected), Detached: bridge.Value(m.Detached), Paused: bridge.Value(m.Paused),
		AbandonOnFailure: bridge.Parse(reader, path.Root("on_release_failure"), m.OnReleaseFailure, parseOnReleaseFailure) == abandonOnFailure,
	}
	want.Rollout = m.rollout(reader, want.ConfigDrive.MetaData)
	return want
}

func (m Model) workload(reader *bridge.Reader) spec.Workload {
	image, at := bridge.Value(m.Image), path.Root("image")
	problems := len(reader.Diags.Errors())
	workload := spec.Workload{
		URL:          reader.URL(at.AtName("url"), image.URL, spec.ParseImageURL),
		Checksum:     reader.URL(at.AtName("checksum"), image.Checksum, spec.ParseChecksum),
		ChecksumType: bridge.Parse(reader, at.AtName("checksum_type"), image.ChecksumType, spec.ParseChecksumType),
		Format:       bridge.Parse(reader, at.AtName("format"), image.Format, spec.ParseImageFormat),
		CustomMethod: bridge.Parse(reader, path.Root("custom_deploy").AtName("method"), bridge.Value(m.CustomDeploy).Method, parseStepName),
	}
	if m.Image != nil && (image.URL == nil || image.SecretURL != nil) && !reader.Unknown("image.url") {
		workload.URL, workload.WriteOnly = image.secretURL(reader), true
	}
	if workload.URL == "" || len(reader.Diags.Errors()) > problems || reader.Unknown("image.checksum", "image.format", "custom_deploy") {
		return workload
	}
	if err := workload.CheckChecksum(); err != nil {
		reader.Reject(at.AtName("checksum"), err.Error())
	}
	if image.PullSecret != nil && !workload.OCI() {
		reader.Reject(at.AtName("pull_secret_wo"), "a pull secret is only for an oci:// image")
	}
	if workload.Format == spec.LiveISO && (workload.OCI() || workload.CustomMethod != "") {
		reader.Reject(at.AtName("format"), "a live ISO can be neither an OCI image nor part of a custom deploy")
	}
	return workload
}

// secretURL reads url_wo. State does not have it, and a plan may not know it yet, so a mask stands in for it.
func (m imageModel) secretURL(reader *bridge.Reader) string {
	at := path.Root("image")
	switch {
	case m.URL != nil:
		reader.Reject(at, "give url or url_wo, not both")
	case m.SecretURL != nil:
		return reader.URL(at.AtName("url_wo"), m.SecretURL, spec.ParseImageURL)
	case !reader.Unknown("image.url_wo"):
		reader.Reject(at, "give url or url_wo")
	}
	return spec.Mask
}

func parseStepName(text string) (string, error) {
	if name := strings.TrimSpace(text); stepName.MatchString(name) {
		return name, nil
	}
	return "", errors.New("the name of a deploy step has only letters, digits and \"_\"")
}

func (m *Model) setID(id spec.ID) {
	m.ID, m.Namespace, m.Name = new(id.String()), &id.Namespace, &id.Name
}

// Observe sets the computed attributes from the claim's host. A claim that has lost its host keeps host and
// host_uuid, so that it can find the host again.
func (m *statusModel) Observe(claim claim.Spec, node *node.Node) {
	erase := claim.ReleaseErase(node)
	m.UID, m.Conditions = &claim.UID, bridge.NewConditionModels(claim.Conditions(node))
	m.OnRelease, m.ReleaseEraseMode = bridge.OrNull(releaseLoss(claim, node)), bridge.OrNull(string(erase))
	if !claim.Owns(node) {
		m.ProvisioningState, m.PoweredOn, m.Installed = nil, nil, nil
		return
	}
	m.Host, m.HostUUID = new(node.Label()), &node.UUID
	m.ProvisioningState, m.PoweredOn = new(string(node.ProvisioningState())), app.PoweredOn(node)
	m.Hardware = bridge.NewHardwareModel(node.HostRecord().Hardware)
	m.HostLabels = map[string]string{}
	maps.Copy(m.HostLabels, node.HostRecord().Labels)
	if record := claim.Record(node); record != nil {
		m.Addresses = map[string]string{}
		for name, ip := range node.SystemAddresses() {
			m.Addresses[name] = ip.String()
		}
		m.Installed = newInstalledModel(node.System())
		m.InstallID, m.LastReboot = bridge.OrNull(bridge.Value(record.Installed).ID), bridge.OrNull(record.Power.LastReboot.Seconds())
	}
}

// saved is the claim that this state and private state describe.
func (m Model) saved(s bridge.Settings, private bridge.PrivateState) app.Claim {
	return app.Claim{
		Spec: m.Spec(bridge.StateReader(), s), UID: bridge.Value(m.UID), HostUUID: bridge.Value(m.HostUUID),
		ReleaseErase: spec.CleaningMode(bridge.Value(m.ReleaseEraseMode)), Memory: private.Memory, MemoryWithheld: private.Withheld(),
	}
}
