package main

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// frameworkServer is all of the framework's server that the provider uses.
type frameworkServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// forgetfulServer only lends its context to each of the calls that come once for every resource. The framework keeps
// every call's context until the process ends, and with it the call's loggers and gRPC stream.
type forgetfulServer struct{ frameworkServer }

func (s forgetfulServer) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return lend(ctx, req, s.frameworkServer.ValidateResourceConfig)
}

func (s forgetfulServer) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return lend(ctx, req, s.frameworkServer.UpgradeResourceState)
}

func (s forgetfulServer) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return lend(ctx, req, s.frameworkServer.ReadResource)
}

func (s forgetfulServer) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return lend(ctx, req, s.frameworkServer.PlanResourceChange)
}

func (s forgetfulServer) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return lend(ctx, req, s.frameworkServer.ApplyResourceChange)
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
