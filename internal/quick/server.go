package quick

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/serve"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// Server stands in front of the framework's.
type Server struct {
	serve.Framework
	// kinds is by type name. A kind is nil if Check fails for it.
	kinds      map[string]func() *kind
	configured atomic.Pointer[provider.ConfigureResponse]
}

// New has a quick path for the resources, which are by type name.
func New(framework serve.Framework, resources map[string]func() Resource) *Server {
	s := &Server{Framework: framework, kinds: map[string]func() *kind{}}
	for name, newResource := range resources {
		s.kinds[name] = sync.OnceValue(func() *kind {
			k, _ := kindOf(context.Background(), newResource) // a test calls Check
			return k
		})
	}
	s.configured.Store(&provider.ConfigureResponse{})
	return s
}

// Configured must be told of the result of the provider's Configure.
func (s *Server) Configured(resp provider.ConfigureResponse) { s.configured.Store(&resp) }

// open gives a configured resource, or reports that the call is the framework's.
func (s *Server) open(ctx context.Context, typeName string) (*kind, Resource, bool) {
	load, configured := s.kinds[typeName], s.configured.Load()
	if load == nil || load() == nil || configured.Deferred != nil {
		return nil, nil, false
	}
	r, resp := load().newResource(), resource.ConfigureResponse{}
	r.Configure(ctx, resource.ConfigureRequest{ProviderData: configured.ResourceData}, &resp)
	return load(), r, len(resp.Diagnostics) == 0
}

// ValidateResourceConfig answers for a known configuration against which there is nothing to say.
func (s *Server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	if k, r, ok := s.open(ctx, req.TypeName); ok {
		writeOnly := req.ClientCapabilities != nil && req.ClientCapabilities.WriteOnlyAttributesAllowed
		if config, ok := k.object(req.Config); ok && config.IsFullyKnown() && k.rules.accept(config, writeOnly) {
			var resp resource.ValidateConfigResponse
			r.ValidateConfig(ctx, resource.ValidateConfigRequest{
				Config:             tfsdk.Config{Schema: k.schema, Raw: config},
				ClientCapabilities: resource.ValidateConfigClientCapabilities{WriteOnlyAttributesAllowed: writeOnly},
			}, &resp)
			if len(resp.Diagnostics) == 0 {
				return &tfprotov6.ValidateResourceConfigResponse{}, nil
			}
		}
	}
	return s.Framework.ValidateResourceConfig(ctx, req)
}

// UpgradeResourceState answers for a state that has the schema's version.
func (s *Server) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if k, _, ok := s.open(ctx, req.TypeName); ok && req.RawState != nil && req.Version == k.schema.Version {
		if state, ok := tfvalue.FromJSON(req.RawState.JSON, k.stateType); ok && !state.IsNull() {
			if encoded, err := tfprotov6.NewDynamicValue(k.stateType, state); err == nil {
				return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &encoded}, nil
			}
		}
	}
	return s.Framework.UpgradeResourceState(ctx, req)
}
