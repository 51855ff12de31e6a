package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/hold"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/image"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/manager"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/namespace"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/networkdata"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/policy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/readcsv"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/rescue"
)

type baremetalProvider struct{ version string }

var (
	_ provider.ProviderWithValidateConfig = baremetalProvider{}
	_ provider.ProviderWithListResources  = baremetalProvider{}
	_ provider.ProviderWithActions        = baremetalProvider{}
	_ provider.ProviderWithFunctions      = baremetalProvider{}
)

// New returns the provider's constructor.
func New(version string) func() provider.Provider {
	return func() provider.Provider { return baremetalProvider{version} }
}

func (p baremetalProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "baremetal", p.version
}

func (baremetalProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		host.NewResource,
		claim.NewResource,
		policy.NewResource,
		namespace.NewResource,
		hold.NewResource,
		labelsync.NewResource,
		dataimage.NewResource,
		manager.NewResource,
		rescue.NewResource,
	}
}

func (baremetalProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		host.NewDataSource,
		host.NewHostsDataSource,
		host.NewHistoryDataSource,
		image.NewDataSource,
		labelsync.NewLabelsDataSource,
		labelsync.NewNodeSyncDataSource,
	}
}

func (baremetalProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{host.NewList, claim.NewList}
}

func (baremetalProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{host.NewRebootAction, host.NewInspectAction}
}

func (baremetalProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{networkdata.NewFunction, readcsv.NewFunction}
}
