package host

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

type hostsDataSource struct{ bridge.DataSourceBase }

var _ datasource.DataSourceWithValidateConfig = (*hostsDataSource)(nil)

// NewHostsDataSource returns the data source baremetal_hosts.
func NewHostsDataSource() datasource.DataSource {
	return &hostsDataSource{bridge.NewDataSourceBase("hosts")}
}

type hostsModel struct {
	bridge.HostFilterModel
	ProvisioningState *string      `tfsdk:"provisioning_state"`
	Claimable         *bool        `tfsdk:"claimable"`
	WithFirmware      *bool        `tfsdk:"with_firmware_versions"`
	Hosts             []listedHost `tfsdk:"hosts"`
}

func (*hostsDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	all := bridge.HostFilterAttributes()
	all["provisioning_state"] = bridge.OptionalString("Only hosts in this state. An `available` host has no system, but may be reserved or kept from claims: see `claimable`.")
	all["claimable"] = bridge.OptionalBool("`true` lists only the hosts that a claim of the provider's namespace could take now, and `false` only " +
		"the others. Each host is judged by itself, so a quota may have room for fewer than are listed.")
	all["with_firmware_versions"] = bridge.OptionalBool("Fills in each host's `firmware_versions`, at one request to Ironic for each. Defaults to `false`.")
	all["hosts"] = bridge.ComputedObjects("The hosts, by namespace and name.", listedHostAttributes())
	resp.Schema = schema.Schema{
		Attributes:          bridge.ForDataSource(all),
		MarkdownDescription: "The hosts that this provider manages, in any state file. A tenant sees none of their BMC details.",
	}
}

func (m hostsModel) state(reader *bridge.Reader) node.ProvisioningState {
	return bridge.Parse(reader, path.Root("provisioning_state"), m.ProvisioningState, spec.OneOf(node.ProvisioningStates...))
}

func (*hostsDataSource) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	if config, reader := bridge.ReadConfig[hostsModel](ctx, req.Config, &resp.Diagnostics); reader.OK() {
		config.Filter(reader)
		config.state(reader)
	}
}

func (d *hostsDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	model, reader := bridge.ReadConfig[hostsModel](ctx, req.Config, diags)
	filter, state := model.Filter(reader), model.state(reader)
	if !reader.OK() {
		return
	}
	ctx, cancel, ok := d.Begin(ctx, "the list of hosts", app.ReadLimit(), diags)
	defer cancel()
	if !ok {
		return
	}
	hosts := d.ListHosts(ctx, filter, diags)
	if diags.HasError() {
		return
	}
	obstacles, err := claimObstacles(ctx, d.Backend, hosts)
	if err != nil && (model.Claimable != nil || !ironic.IsForbidden(err)) {
		bridge.ReportError(ctx, diags, "the deploy policies", "be read", err)
		return
	}
	model.Hosts = []listedHost{}
	hosts = slices.DeleteFunc(hosts, func(n *node.Node) bool {
		stateMatches := state == "" || n.ProvisioningState() == state
		claimableMatches := model.Claimable == nil || *model.Claimable == (obstacles[n.UUID] == "")
		return !stateMatches || !claimableMatches
	})
	for _, n := range hosts {
		model.Hosts = append(model.Hosts, newListedHost(ctx, d.Backend, n, obstacles))
	}
	if bridge.Value(model.WithFirmware) {
		if err := addFirmwareVersions(ctx, d.Backend, model.Hosts, hosts); err != nil {
			bridge.ReportError(ctx, diags, "the hosts' firmware versions", "be read", err)
			return
		}
	}
	diags.Append(tfvalue.Set(ctx, &resp.State, model)...)
}

// listedHost is an entry of baremetal_hosts: a host, and whether a claim of the provider's namespace could take it.
type listedHost struct {
	hostView
	Claimable         *bool                 `tfsdk:"claimable"`
	UnclaimableReason *string               `tfsdk:"unclaimable_reason"`
	ConsumerManager   *string               `tfsdk:"consumer_manager"`
	PowerHolds        []string              `tfsdk:"power_holds"`
	InRescue          bool                  `tfsdk:"in_rescue"`
	PendingChange     *string               `tfsdk:"pending_change"`
	BMCAddress        *string               `tfsdk:"bmc_address"`
	FirmwareVersions  spec.FirmwareVersions `tfsdk:"firmware_versions"`
}

func listedHostAttributes() bridge.Attributes {
	holds := bridge.OptionalStrings("The keys of the power holds that keep it off.")
	holds.Optional, holds.Computed = false, true
	all := bridge.Attributes{
		"claimable": bridge.ComputedBool("Whether a claim of the provider's namespace could take it now. Null if that depends on deploy " +
			"policies that the credentials may not read."),
		"unclaimable_reason": bridge.ComputedString("Why not, in the words of a claim's error, such as `claimed`, `cordoned`, `parked` or " +
			"`not allowed by policy`. Null for a claimable host. It is for people: do not compare it."),
		"consumer_manager": bridge.ComputedString("The manager of the claim that `consumer` names, which says what configuration holds the host."),
		"power_holds":      holds,
		"in_rescue":        bridge.ComputedBool("Whether it runs a rescue system, or is on its way into or out of one."),
		"pending_change": bridge.ComputedString("What its operator has declared and is still to be done, such as a RAID change or an " +
			"inspection, and what that waits for. Null if nothing waits."),
		"bmc_address": bridge.ComputedString("Its BMC's address, as `bmc.address` takes it. Null for a tenant: the host must be in the " +
			"provider's namespace, and not lent to the credentials' project."),
		"firmware_versions": bridge.ComputedMap("The firmware versions by component, such as `bios` and `bmc`, as Ironic saw them when it last " +
			"registered, cleaned or serviced the host. Null without `with_firmware_versions`, and empty before Ironic API 1.86."),
	}
	maps.Copy(all, hostViewAttributes())
	return all
}

// claimObstacles says of each host, by its UUID, why the provider's namespace cannot claim it. The reason is empty for
// a host that can be claimed. If the policies cannot be read, the hosts that depend on a policy are left out of the
// map, which is returned together with the error.
func claimObstacles(ctx context.Context, b *bridge.Backend, hosts []*node.Node) (map[string]string, error) {
	needsPolicy := func(n *node.Node) bool {
		id, _ := n.ID()
		return id.Namespace != b.Namespace && n.Availability().Reason == ""
	}
	// A quota also counts the hosts that the filter left out, so take the whole fleet. The listing is still cached.
	fleet, err := b.Client.Nodes(ctx, ironic.Recent)
	if err != nil {
		return nil, err
	}
	var registry *spec.Registry
	if slices.ContainsFunc(hosts, needsPolicy) {
		registry, err = b.Client.Policies(ctx, 0)
	}
	obstacles := claim.Obstacles(b.Namespace, fleet, registry)
	for _, n := range hosts {
		if err != nil && needsPolicy(n) {
			delete(obstacles, n.UUID)
		}
	}
	return obstacles, err
}

func newListedHost(ctx context.Context, b *bridge.Backend, n *node.Node, obstacles map[string]string) listedHost {
	host := listedHost{
		hostView: newHostView(ctx, b, n), ConsumerManager: bridge.OrNull(n.BoundClaim().Manager), PowerHolds: append([]string{}, n.PowerHolds()...),
		InRescue: n.InRescue(), PendingChange: bridge.OrNull(n.TenantView().PendingChange()),
	}
	if id, _ := n.ID(); id.Namespace == b.Namespace && !n.Borrowed() {
		host.BMCAddress = bridge.OrNull(ironic.Address(n))
	}
	if reason, known := obstacles[n.UUID]; known {
		host.Claimable, host.UnclaimableReason = new(reason == ""), bridge.OrNull(reason)
	}
	return host
}
