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
	Endpoint     string   `json:"endpoint"`
	HostName     string   `json:"host_name"`
	BMCAddress   string   `json:"bmc_address"`
	BMCUsername  string   `json:"bmc_username"`
	BMCPassword  string   `json:"bmc_password"`
	MACs         []string `json:"macs"`
	ImageURL     string   `json:"image_url"`
	ChecksumsURL string   `json:"checksums_url"`
	claims
}

// claims says which claims exist. The zero value is a host with none.
type claims struct {
	// Install names the owner's install.
	Install string  `json:"install"`
	Tenant  *tenant `json:"tenant"`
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
}

// workspace runs the CLI on the configuration.
type workspace struct {
	cli       tfcli.CLI
	dir       string
	variables variables
}

// newWorkspace expects a build of the provider in dir.
func newWorkspace(ctx context.Context, dir string, values variables) (*workspace, error) {
	cli, err := tfcli.BuildIn(dir).CLI(ctx, cliName)
	return &workspace{cli: cli, dir: dir, variables: values}, errors.Join(err, os.CopyFS(dir, configuration))
}

// converge applies, and fails unless the next plan is empty.
func (w *workspace) converge(ctx context.Context, wanted claims) error {
	w.variables.claims = wanted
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
	return w.run(ctx, "plan", "-detailed-exitcode")
}

func (w *workspace) run(ctx context.Context, arguments ...string) error {
	command := w.cli.Command(ctx, w.dir, append(arguments, "-no-color")...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s %s: %w", cliName, arguments[0], err)
	}
	return nil
}

func (w *workspace) hardware(ctx context.Context) (found hardware, err error) {
	output, err := w.cli.Command(ctx, w.dir, "output", "-json", "hardware").Output()
	if err != nil {
		return found, fmt.Errorf("%s output: %w", cliName, err)
	}
	err = json.Unmarshal(output, &found)
	return found, err
}
