// Package provider is the Terraform face of package app: schemas, plans, and the translation between HCL and the core's
// types. It decides nothing about a machine itself.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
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
		hostIdentity.of(newHostResource),
		claimIdentity.of(newClaimResource),
		policyIdentity.of(newPolicyResource),
		nameIdentity.of(newNamespaceResource),
		holdIdentity.of(newHoldResource),
		labelSyncIdentity.of(newNodeLabelsResource),
		dataImageIdentity.of(newDataImageResource),
		nameIdentity.of(newManagerResource),
		rescueIdentity.of(newRescueResource),
	}
}

func (baremetalProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		newHostDataSource,
		newHostsDataSource,
		newLabelsDataSource,
		newNodeSyncDataSource,
	}
}

func (baremetalProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{newHostList, newClaimList}
}

func (baremetalProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{newRebootAction, newInspectAction}
}

func (baremetalProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{newNetworkDataFunction}
}
