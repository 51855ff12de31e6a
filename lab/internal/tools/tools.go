// Package tools finds the programs that the tests and the demo run, and installs
// missing ones from conda-forge.
package tools

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
)

// RecentTerraform names a Terraform that has actions and list resources, whichever "terraform" is on PATH.
const RecentTerraform = "terraform-recent"

type tool struct {
	// program is the file's name, where that is not the tool's.
	program string
	// condaSpec is the conda-forge package that holds the program.
	condaSpec string
	// comesWith names another tool whose package holds this program too, so that the package is installed once.
	comesWith string
	// usable, if set, vets a copy found on PATH.
	usable func(ctx context.Context, path string) bool
}

var known = map[string]tool{
	"tofu":           {condaSpec: "opentofu>=1.11", usable: cliFrom(11)},
	"terraform":      {condaSpec: "terraform>=1.11", usable: cliFrom(11)},
	RecentTerraform:  {program: "terraform", condaSpec: "terraform>=1.14", usable: cliFrom(14)},
	"golangci-lint":  {condaSpec: "golangci-lint>=2"},
	"goreleaser":     {condaSpec: "goreleaser>=2"},
	"actionlint":     {condaSpec: "actionlint"},
	"jq":             {condaSpec: "jq"},
	"uv":             {condaSpec: "uv"},
	"python3.13":     {condaSpec: "python=3.13", usable: runs},
	"etcd":           {condaSpec: "etcd"},
	"kube-apiserver": {condaSpec: "kubernetes-server"},

	"kube-controller-manager": {condaSpec: "kubernetes-server", comesWith: "kube-apiserver"},
	"kube-scheduler":          {condaSpec: "kubernetes-server", comesWith: "kube-apiserver"},
}

// Names lists the programs that Path knows.
func Names() []string {
	return slices.Sorted(maps.Keys(known))
}

// Path returns the absolute path of a program: the one on PATH if it is new
// enough, else a cached one, which micromamba installs on first use.
func Path(ctx context.Context, name string) (string, error) {
	wanted, ok := known[name]
	if !ok {
		return "", fmt.Errorf("unknown tool %q: choose one of %s", name, strings.Join(Names(), ", "))
	}
	program := cmp.Or(wanted.program, name)
	if path, err := exec.LookPath(program); err == nil && (wanted.usable == nil || wanted.usable(ctx, path)) {
		return filepath.Abs(path)
	}
	// These programs all still work after their prefix is renamed.
	prefix, err := cache.Ensure(ctx, "tool-"+cmp.Or(wanted.comesWith, name), func(staging string) error {
		return install(ctx, program, wanted.condaSpec, staging)
	})
	if err != nil {
		return "", err
	}
	return filepath.Join(prefix, "bin", program), nil
}

func install(ctx context.Context, name, spec, prefix string) error {
	micromamba, err := exec.LookPath("micromamba")
	if err != nil {
		return fmt.Errorf("no usable %s on PATH: install %s, or install micromamba so that the lab can fetch it from conda-forge", name, spec)
	}
	fmt.Fprintf(os.Stderr, "lab: installing %s from conda-forge\n", name)
	cmd := exec.CommandContext(ctx, micromamba, "create", "--yes", "--quiet",
		"--root-prefix", filepath.Join(filepath.Dir(prefix), "micromamba"), "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", spec)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("micromamba could not install %s, so put %s on PATH yourself: %w\n%s", spec, name, err, output)
	}
	if _, err := os.Stat(filepath.Join(prefix, "bin", name)); err != nil {
		return fmt.Errorf("conda-forge's %s lacks %s, so put it on PATH yourself: %w", spec, name, err)
	}
	return nil
}

// runs turns down a version manager's shim for a version that is not selected.
func runs(ctx context.Context, path string) bool {
	return exec.CommandContext(ctx, path, "--version").Run() == nil
}

var cliVersion = regexp.MustCompile(`(?m)^(?:Terraform|OpenTofu) v(\d+)\.(\d+)`)

// cliFrom accepts a CLI of version 1.firstMinor or later.
func cliFrom(firstMinor int) func(context.Context, string) bool {
	return func(ctx context.Context, path string) bool {
		cmd := exec.CommandContext(ctx, path, "version")
		cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
		output, err := cmd.Output()
		match := cliVersion.FindStringSubmatch(string(output))
		if err != nil || match == nil {
			return false
		}
		major, _ := strconv.Atoi(match[1])
		minor, _ := strconv.Atoi(match[2])
		return major > 1 || major == 1 && minor >= firstMinor
	}
}
