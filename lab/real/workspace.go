package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tfcli"
)

const cliName = "tofu"

//go:embed *.tf
var configuration embed.FS

// variables are those of the configuration.
type variables struct {
	HostName     string   `json:"host_name"`
	BMCAddress   string   `json:"bmc_address"`
	BMCUsername  string   `json:"bmc_username"`
	BMCPassword  string   `json:"bmc_password"`
	MACs         []string `json:"macs"`
	ImageURL     string   `json:"image_url"`
	ChecksumsURL string   `json:"checksums_url"`
	wishes
}

// wishes are what changes from one stage to the next. The zero value is a host with no claim and no tests.
type wishes struct {
	// Install names the owner's install.
	Install string  `json:"install"`
	Tenant  *tenant `json:"tenant"`
	BurnIn  *burnIn `json:"burn_in"`
}

// hardware is the part of a host's attribute that the test checks.
type hardware struct {
	RAMMebibytes int `json:"ram_mebibytes"`
	NICs         []struct {
		MAC string `json:"mac"`
	} `json:"nics"`
	Storage []inspectedDisk `json:"storage"`
}

type inspectedDisk struct {
	Serial    string `json:"serial_number"`
	WWN       string `json:"wwn"`
	SizeBytes int64  `json:"size_bytes"`
	ByPath    string `json:"by_path"`
}

// workspace runs the CLI on the configuration.
type workspace struct {
	cli       tfcli.CLI
	dir       string
	variables variables
	// connection is the environment variables by which the provider connects.
	connection []string
}

// newWorkspace expects a build of the provider in dir.
func newWorkspace(ctx context.Context, dir string, values variables, connection []string) (*workspace, error) {
	cli, err := tfcli.BuildIn(dir).CLI(ctx, cliName)
	return &workspace{cli: cli, dir: dir, variables: values, connection: connection}, errors.Join(err, os.CopyFS(dir, configuration))
}

// converge applies, and fails unless the next plan is empty.
func (w *workspace) converge(ctx context.Context, wanted wishes) error {
	w.variables.wishes = wanted
	encoded, err := json.Marshal(w.variables)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(w.dir, "terraform.tfvars.json"), encoded, 0o600); err != nil {
		return err
	}
	if err := w.run(ctx, "apply", "-auto-approve"); err != nil {
		return err
	}
	return w.requireNoChange(ctx)
}

func (w *workspace) requireNoChange(ctx context.Context) error {
	return w.run(ctx, "plan", "-detailed-exitcode")
}

func (w *workspace) run(ctx context.Context, arguments ...string) error {
	command := w.cli.Command(ctx, w.dir, append(arguments, "-no-color")...)
	command.Env = append(command.Env, w.connection...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s %s: %w", cliName, arguments[0], err)
	}
	return nil
}

// output decodes the output of that name into value.
func (w *workspace) output(ctx context.Context, name string, value any) error {
	encoded, err := w.cli.Command(ctx, w.dir, "output", "-json", name).Output()
	if err != nil {
		return fmt.Errorf("%s output %s: %w", cliName, name, err)
	}
	return json.Unmarshal(encoded, value)
}
