package quick

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// ReadResource answers for a refresh that leaves the state as it is, and has nothing to say.
func (s *Server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	k, r, ok := s.open(ctx, req.TypeName)
	if !ok {
		return s.Framework.ReadResource(ctx, req)
	}
	var read resource.ReadRequest
	state, hasState := k.object(req.CurrentState)
	identity, hasIdentity := k.identity(req.CurrentIdentity)
	private, hasPrivate := openPrivate(ctx, req.Private, &read.Private)
	if !hasState || !hasIdentity || !hasPrivate || !k.rules.lackWriteOnlyValues(state) {
		return s.Framework.ReadResource(ctx, req)
	}

	read.State, read.Identity = tfsdk.State{Schema: k.schema, Raw: state}, k.copyOfIdentity(identity)
	read.ClientCapabilities.DeferralAllowed = req.ClientCapabilities != nil && req.ClientCapabilities.DeferralAllowed
	result := &resource.ReadResponse{State: tfsdk.State{Schema: k.schema, Raw: editable(state)}, Identity: k.copyOfIdentity(identity), Private: read.Private}
	r.Read(ctx, read, result)
	if len(result.Diagnostics) == 0 && result.Deferred == nil && tfvalue.Equal(result.State.Raw, state) {
		newIdentity, hasIdentity := k.encodeIdentity(result.Identity)
		newPrivate, hasPrivate := closePrivate(ctx, private, result.Private)
		if hasIdentity && hasPrivate && !result.Identity.Raw.IsFullyNull() {
			return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, NewIdentity: newIdentity, Private: newPrivate}, nil
		}
	}

	h, slim := &handover{kind: k, read: result}, *req
	var err error
	if slim.CurrentState, err = h.encode(h.withhold(state)); err != nil {
		return nil, err
	}
	resp, err := s.Framework.ReadResource(h.attach(ctx), &slim)
	if err == nil {
		resp.NewState, err = h.restoreEncoded(resp.NewState)
	}
	return resp, err
}

// Read calls read, unless the server has done so for this call already.
func Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse,
	read func(context.Context, resource.ReadRequest, *resource.ReadResponse)) {
	h := handoverOf(ctx)
	if h == nil {
		read(ctx, req, resp)
		return
	}
	*resp = *h.read
	resp.State.Raw = h.withhold(resp.State.Raw)
}
