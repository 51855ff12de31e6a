package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/quick"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/serve"
)

// quickResources are those that a state has by the thousand.
var quickResources = map[string]func() quick.Resource{
	"baremetal_host":       func() quick.Resource { return hostIdentity.of(newHostResource)().(identified) },
	"baremetal_host_claim": func() quick.Resource { return claimIdentity.of(newClaimResource)().(identified) },
}

// NewServer returns the provider as its binary serves it. It gives the answers of the framework's server for New, sooner.
func NewServer(version string) tfprotov6.ProviderServer {
	p := &servedProvider{baremetalProvider: baremetalProvider{version}}
	p.server = quick.New(serve.Forgetful(providerserver.NewProtocol6(p)().(serve.Framework)), quickResources)
	return p.server
}

// servedProvider ties the provider to the quick path.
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
			if r, ok := r.(identified); ok {
				return servedResource{r}
			}
			return r
		})
	}
	return served
}

// servedResource takes over from the quick path.
type servedResource struct{ identified }

func (r servedResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	quick.Read(ctx, req, resp, r.identified.Read)
}

func (r servedResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	quick.ModifyPlan(ctx, req, resp, r.identified.ModifyPlan)
}
