package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// plainDiagnostics spells out the control characters in warnings and errors. Those quote text that others have put into
// Ironic, such as the reason for a maintenance, and Terraform passes them to the terminal as they are.
type plainDiagnostics struct{ forgettingActions }

func spellOut(diagnostics []*tfprotov6.Diagnostic) {
	for _, d := range diagnostics {
		d.Summary, d.Detail = spec.Visible(d.Summary), spec.Visible(d.Detail)
	}
}

func (s plainDiagnostics) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resp, err := s.forgettingActions.ReadResource(ctx, req)
	if resp != nil {
		spellOut(resp.Diagnostics)
	}
	return resp, err
}

func (s plainDiagnostics) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := s.forgettingActions.PlanResourceChange(ctx, req)
	if resp != nil {
		spellOut(resp.Diagnostics)
	}
	return resp, err
}

func (s plainDiagnostics) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	resp, err := s.forgettingActions.ApplyResourceChange(ctx, req)
	if resp != nil {
		spellOut(resp.Diagnostics)
	}
	return resp, err
}

func (s plainDiagnostics) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	resp, err := s.forgettingActions.ImportResourceState(ctx, req)
	if resp != nil {
		spellOut(resp.Diagnostics)
	}
	return resp, err
}

func (s plainDiagnostics) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	resp, err := s.forgettingActions.ReadDataSource(ctx, req)
	if resp != nil {
		spellOut(resp.Diagnostics)
	}
	return resp, err
}

func (s plainDiagnostics) PlanAction(ctx context.Context, req *tfprotov6.PlanActionRequest) (*tfprotov6.PlanActionResponse, error) {
	resp, err := s.forgettingActions.PlanAction(ctx, req)
	if resp != nil {
		spellOut(resp.Diagnostics)
	}
	return resp, err
}

func (s plainDiagnostics) InvokeAction(ctx context.Context, req *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	stream, err := s.forgettingActions.InvokeAction(ctx, req)
	if stream == nil {
		return nil, err
	}
	return &tfprotov6.InvokeActionServerStream{Events: func(yield func(tfprotov6.InvokeActionEvent) bool) {
		for event := range stream.Events {
			if completed, isLast := event.Type.(tfprotov6.CompletedInvokeActionEventType); isLast {
				spellOut(completed.Diagnostics)
			}
			if !yield(event) {
				return
			}
		}
	}}, err
}
