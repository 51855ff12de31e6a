package provider

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

type claimModel struct {
	ID                 *string            `tfsdk:"id"`
	Name               *string            `tfsdk:"name"`
	Namespace          *string            `tfsdk:"namespace"`
	Selector           *selectorModel     `tfsdk:"host_selector"`
	FailureDomain      *string            `tfsdk:"failure_domain"`
	Image              *imageModel        `tfsdk:"image"`
	CustomDeploy       *customDeployModel `tfsdk:"custom_deploy"`
	UserData           *string            `tfsdk:"user_data_wo"`
	UserDataVersion    *string            `tfsdk:"user_data_wo_version"`
	MetaData           *string            `tfsdk:"meta_data"`
	NetworkData        *string            `tfsdk:"network_data"`
	VIFs               stringList         `tfsdk:"vifs"`
	RootDeviceHints    *hintsModel        `tfsdk:"root_device_hints"`
	Online             *bool              `tfsdk:"online"`
	RebootTrigger      *string            `tfsdk:"reboot_trigger"`
	RebootMode         *string            `tfsdk:"reboot_mode"`
	ReprovisionTrigger *string            `tfsdk:"reprovision_trigger"`
	ReprovisionMode    *string            `tfsdk:"reprovision_mode"`
	Protected          *bool              `tfsdk:"protected"`
	Detached           *bool              `tfsdk:"detached"`
	Paused             *bool              `tfsdk:"paused"`
	OnReleaseFailure   *string            `tfsdk:"on_release_failure"`
	Timeouts           timeouts.Value     `tfsdk:"timeouts"`
	rolloutModel
	claimStatusModel
}

type claimStatusModel struct {
	UID               *string          `tfsdk:"uid"`
	Host              *string          `tfsdk:"host"`
	HostUUID          *string          `tfsdk:"host_uuid"`
	InstallID         *string          `tfsdk:"install_id"`
	OnRelease         *string          `tfsdk:"on_release"`
	ReleaseEraseMode  *string          `tfsdk:"release_erase_mode"`
	ProvisioningState *string          `tfsdk:"provisioning_state"`
	PoweredOn         *bool            `tfsdk:"powered_on"`
	LastReboot        *string          `tfsdk:"last_reboot"`
	Hardware          *hardwareModel   `tfsdk:"hardware"`
	Conditions        []conditionModel `tfsdk:"conditions"`
}

type selectorModel struct {
	Labels      stringMap          `tfsdk:"match_labels"`
	Expressions []*expressionModel `tfsdk:"match_expressions"`
	Namespace   *string            `tfsdk:"in_namespace"`
	Name        *string            `tfsdk:"name"`
	Hardware    *minimumsModel     `tfsdk:"hardware"`
}

type expressionModel struct {
	Key      *string    `tfsdk:"key"`
	Operator *string    `tfsdk:"operator"`
	Values   stringList `tfsdk:"values"`
}

type minimumsModel struct {
	CPUs         *int64  `tfsdk:"min_cpus"`
	RAM          *int64  `tfsdk:"min_ram_mebibytes"`
	Disk         *int64  `tfsdk:"min_disk_gigabytes"`
	Architecture *string `tfsdk:"architecture"`
}

type imageModel struct {
	URL          *string `tfsdk:"url"`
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
	// Together these keep the request below the 1 MiB that proxies commonly allow, and in a MariaDB row.
	maxUserDataBytes = 512 << 10
	maxDocumentBytes = 128 << 10
)

var (
	parseReprovisionMode = spec.OneOf(spec.ByRebuild, spec.ByCleaning)
	stepName             = regexp.MustCompile(`^\w{1,255}$`)
	// systemNames are the attributes that say what is installed.
	systemNames = []string{"image.url", "image.checksum", "image.format", "custom_deploy"}
	// workloadNames are those that decide whether the host is installed again.
	workloadNames = append([]string{"reprovision_trigger"}, systemNames...)
)

// claim is what the configuration asks for.
func (m claimModel) claim(reader *configReader, s settings) claim.Spec {
	want := claim.Spec{
		ID: reader.id(m.Namespace, m.Name, s.namespace), Manager: s.manager, AdoptExisting: s.adoptExisting,
		Selector: value(m.Selector).selector(reader),
		FailureDomain: parse(reader, path.Root("failure_domain"), m.FailureDomain,
			checked(func(domain string) error { return spec.CheckLabel(spec.FailureDomainLabel, domain) })),
		Workload:       m.workload(reader),
		PullSecret:     strings.TrimSpace(value(value(m.Image).PullSecret)),
		SkipImageCheck: !*cmp.Or(value(m.Image).Precheck, new(true)),
		ConfigDrive: spec.ConfigDrive{
			UserData:    reader.userData(m.UserData),
			MetaData:    reader.document(path.Root("meta_data"), m.MetaData, maxDocumentBytes),
			NetworkData: reader.networkData(m.NetworkData),
		},
		VIFs:               reader.vifs(m.VIFs),
		RootDeviceHints:    m.RootDeviceHints.hints(reader),
		ReprovisionTrigger: reader.shortText(path.Root("reprovision_trigger"), m.ReprovisionTrigger),
		ReprovisionMode:    cmp.Or(parse(reader, path.Root("reprovision_mode"), m.ReprovisionMode, parseReprovisionMode), spec.ByRebuild),
		Power:              reader.power(cmp.Or(m.Online, new(true)), m.RebootTrigger, m.RebootMode),
		Protected:          value(m.Protected), Detached: value(m.Detached), Paused: value(m.Paused),
		AbandonOnFailure: parse(reader, path.Root("on_release_failure"), m.OnReleaseFailure, parseOnReleaseFailure) == abandonOnFailure,
	}
	want.Rollout = m.rollout(reader, want.ConfigDrive.MetaData)
	return want
}

func (m claimModel) workload(reader *configReader) spec.Workload {
	image, at := value(m.Image), path.Root("image")
	problems := len(reader.diags.Errors())
	workload := spec.Workload{
		URL:          reader.url(at.AtName("url"), image.URL, spec.ParseImageURL),
		Checksum:     reader.url(at.AtName("checksum"), image.Checksum, spec.ParseChecksum),
		ChecksumType: parse(reader, at.AtName("checksum_type"), image.ChecksumType, spec.ParseChecksumType),
		Format:       parse(reader, at.AtName("format"), image.Format, spec.ParseImageFormat),
		CustomMethod: parse(reader, path.Root("custom_deploy").AtName("method"), value(m.CustomDeploy).Method, parseStepName),
	}
	if workload.URL == "" || len(reader.diags.Errors()) > problems || reader.unknown("image.checksum", "image.format", "custom_deploy") {
		return workload
	}
	if err := workload.CheckChecksum(); err != nil {
		reader.reject(at.AtName("checksum"), err.Error())
	}
	if image.PullSecret != nil && !workload.OCI() {
		reader.reject(at.AtName("pull_secret_wo"), "a pull secret is only for an oci:// image")
	}
	if workload.Format == spec.LiveISO && (workload.OCI() || workload.CustomMethod != "") {
		reader.reject(at.AtName("format"), "a live ISO can be neither an OCI image nor part of a custom deploy")
	}
	return workload
}

func parseStepName(text string) (string, error) {
	if name := strings.TrimSpace(text); stepName.MatchString(name) {
		return name, nil
	}
	return "", errors.New("the name of a deploy step has only letters, digits and \"_\"")
}

func (m selectorModel) selector(reader *configReader) spec.Selector {
	at, minimums := path.Root("host_selector"), value(m.Hardware)
	selector := spec.Selector{
		Namespace:    parse(reader, at.AtName("in_namespace"), m.Namespace, checked(spec.CheckNamespace)),
		MinCPUs:      reader.notNegative(at.AtName("hardware").AtName("min_cpus"), minimums.CPUs),
		MinRAM:       reader.notNegative(at.AtName("hardware").AtName("min_ram_mebibytes"), minimums.RAM),
		MinDisk:      reader.notNegative(at.AtName("hardware").AtName("min_disk_gigabytes"), minimums.Disk),
		Architecture: parse(reader, at.AtName("hardware").AtName("architecture"), minimums.Architecture, spec.ParseArchitecture),
	}
	if strings.Contains(value(m.Name), "/") {
		id := parse(reader, at.AtName("name"), m.Name, func(text string) (spec.ID, error) { return spec.ParseID(text, "") })
		if selector.Namespace != "" && id.Namespace != "" && id.Namespace != selector.Namespace {
			reader.reject(at.AtName("name"), "this host is not in the namespace that in_namespace names")
		}
		selector.Namespace, selector.Name = id.Namespace, id.Name
	} else {
		selector.Name = parse(reader, at.AtName("name"), m.Name, checked(spec.CheckName))
	}

	add := func(at path.Path, key, operator string, values []string) {
		if requirement, err := spec.NewRequirement(key, operator, values); err != nil {
			reader.reject(at, err.Error())
		} else {
			selector.Labels = append(selector.Labels, requirement)
		}
	}
	// A null is refused, not left out: a wider selector could erase a host that was not meant.
	for _, key := range slices.Sorted(maps.Keys(m.Labels)) {
		at := at.AtName("match_labels").AtMapKey(key)
		if err := spec.CheckLabel(key, value(m.Labels[key])); err != nil {
			reader.reject(at, err.Error())
		} else if m.Labels[key] != nil {
			add(at, key, "=", []string{*m.Labels[key]})
		} else if !reader.unknown("host_selector.match_labels") {
			reader.reject(at, "a label to match cannot be null")
		}
	}
	if !reader.unknown("host_selector.match_expressions") {
		for i, entry := range m.Expressions {
			expression := value(entry)
			add(at.AtName("match_expressions").AtListIndex(i), value(expression.Key), value(expression.Operator), expression.Values.values())
		}
	}
	return selector
}

func (m *claimModel) setID(id spec.ID) {
	m.ID, m.Namespace, m.Name = new(id.String()), &id.Namespace, &id.Name
}

// observe sets the computed attributes from the claim's host. A claim that has lost its host keeps host and
// host_uuid, so that it can find the host again.
func (m *claimStatusModel) observe(claim claim.Spec, node *node.Node) {
	erase := claim.ReleaseErase(node)
	m.UID, m.Conditions = &claim.UID, newConditionModels(claim.Conditions(node))
	m.OnRelease, m.ReleaseEraseMode = orNull(releaseLoss(claim, node)), orNull(string(erase))
	if !claim.Owns(node) {
		m.ProvisioningState, m.PoweredOn = nil, nil
		return
	}
	m.Host, m.HostUUID = new(node.Label()), &node.UUID
	m.ProvisioningState, m.PoweredOn = new(string(node.ProvisioningState())), app.PoweredOn(node)
	m.Hardware = newHardwareModel(node.HostRecord().Hardware)
	if record := claim.Record(node); record != nil {
		m.InstallID, m.LastReboot = orNull(value(record.Installed).ID), orNull(record.Power.LastReboot.Seconds())
	}
}
