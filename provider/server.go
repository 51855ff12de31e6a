package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/quick"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/serve"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/host"
)

// quickResources are the resources that package quick serves, because a state can have thousands of them.
var quickResources = map[string]func() quick.Resource{
	"baremetal_host":       func() quick.Resource { return host.NewResource().(quick.Resource) },
	"baremetal_host_claim": func() quick.Resource { return claim.NewResource().(quick.Resource) },
}

// NewServer returns the provider as its binary serves it. The server gives the same answers as the framework's server
// for New, but answers most calls of an empty plan without the framework.
func NewServer(version string) tfprotov6.ProviderServer {
	p := &servedProvider{baremetalProvider: baremetalProvider{version}}
	p.server = quick.New(serve.Forgetful(providerserver.NewProtocol6(p)().(serve.Framework)), quickResources)
	return plainDiagnostics{forgettingActions{p.server}}
}

// servedProvider passes the provider's configuration on to the quick server, and wraps each resource in servedResource.
type servedProvider struct {
	baremetalProvider
	server *quick.Server
}

func (p *servedProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	p.baremetalProvider.Configure(ctx, req, resp)
	p.server.Configured(*resp)
}

func (p *servedProvider) Resources(ctx context.Context) []func() resource.Resource {
	var served []func() resource.Resource
	for _, newResource := range p.baremetalProvider.Resources(ctx) {
		served = append(served, func() resource.Resource {
			r := newResource()
			if r, ok := r.(bridge.Identified); ok {
				return servedResource{r}
			}
			return r
		})
	}
	return served
}

// servedResource reuses the result of a Read or ModifyPlan that the quick server has already run before it fell back to
// the framework.
type servedResource struct{ bridge.Identified }

func (r servedResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	quick.Read(ctx, req, resp, r.Identified.Read)
}

func (r servedResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	quick.ModifyPlan(ctx, req, resp, r.Identified.ModifyPlan)
}
