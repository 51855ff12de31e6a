package serve

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Framework is all of the framework's server that the provider uses.
type Framework interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// Forgetful only lends its context to each of the calls that come once for every resource.
//
// terraform-plugin-framework 1.19 keeps the cancel function of every call for StopProvider, and never drops one
// (registerContext in its proto6server). That holds each call's loggers and gRPC stream until the process ends.
func Forgetful(framework Framework) Framework { return forgetful{framework} }

type forgetful struct{ Framework }

func (s forgetful) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return lend(ctx, req, s.Framework.ValidateResourceConfig)
}

func (s forgetful) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return lend(ctx, req, s.Framework.UpgradeResourceState)
}

func (s forgetful) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return lend(ctx, req, s.Framework.ReadResource)
}

func (s forgetful) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return lend(ctx, req, s.Framework.PlanResourceChange)
}

func (s forgetful) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return lend(ctx, req, s.Framework.ApplyResourceChange)
}

// lentContext has the values of another context, and holds on to it, only until the call returns.
type lentContext struct {
	context.Context
	lender atomic.Pointer[context.Context]
}

func (c *lentContext) Value(key any) any {
	own := c.Context.Value(key)
	if lender := c.lender.Load(); own == nil && lender != nil {
		return (*lender).Value(key)
	}
	return own
}

func lend[Request, Response any](ctx context.Context, req Request, call func(context.Context, Request) (Response, error)) (Response, error) {
	apart, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	lent := &lentContext{Context: apart}
	lent.lender.Store(&ctx)
	defer lent.lender.Store(nil)
	return call(lent, req)
}
