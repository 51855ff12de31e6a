package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/serve"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tfcli"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider"
)

// echo is the floor for any provider with our schema: it says that everything is as the CLI has it. It keeps the
// provider's schemas, and the conversion of stored state that the protocol demands.
type echo struct{ serve.Framework }

func (echo) ValidateResourceConfig(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}

func (echo) ReadResource(_ context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, NewIdentity: req.CurrentIdentity, Private: req.Private}, nil
}

func (echo) PlanResourceChange(_ context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.PriorState, PlannedIdentity: req.PriorIdentity, PlannedPrivate: req.PriorPrivate}, nil
}

// startedAsProvider is true when a CLI has started this program through the link that echoCLI makes.
func startedAsProvider() bool {
	return filepath.Base(os.Args[0]) == filepath.Base(tfcli.BuildIn("").Binary)
}

func serveEcho() error {
	if err := serve.Tune(); err != nil {
		return err
	}
	return tf6server.Serve("registry.terraform.io/terraformproviderbaremetal/baremetal", func() tfprotov6.ProviderServer {
		return echo{provider.NewServer("echo").(serve.Framework)}
	})
}

// echoCLI is the CLI with this program for its provider.
func echoCLI(ctx context.Context, dir, program string) (tfcli.CLI, error) {
	self, err := os.Executable()
	if err != nil {
		return tfcli.CLI{}, err
	}
	build := tfcli.BuildIn(dir)
	config := fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n    \"terraformproviderbaremetal/baremetal\" = %q\n  }\n}\n", dir)
	if err := errors.Join(os.Mkdir(dir, 0o700), os.Symlink(self, build.Binary), os.WriteFile(build.Config, config, 0o600)); err != nil {
		return tfcli.CLI{}, err
	}
	return build.CLI(ctx, program)
}
