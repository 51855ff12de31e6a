// Package provider is the Terraform face of the core: schemas, plans, and the translation between HCL and the core's
// types. It decides nothing about a machine itself.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

type baremetalProvider struct{ version string }

var _ provider.ProviderWithValidateConfig = baremetalProvider{}

// New returns the provider's constructor.
func New(version string) func() provider.Provider {
	return func() provider.Provider { return baremetalProvider{version} }
}

func (p baremetalProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "baremetal", p.version
}

func (baremetalProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		newHostResource,
		newClaimResource,
		newPolicyResource,
		newNamespaceResource,
		newHoldResource,
		newNodeLabelsResource,
		newDataImageResource,
		newManagerResource,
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
