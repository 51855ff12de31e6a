package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tfcli"
)

const demoExample = "examples/demo"

// demo uses a lab of its own, so that it neither needs nor disturbs one that is up.
func demo(ctx context.Context, _ []string) error {
	dir, err := os.MkdirTemp("", "baremetal-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // only a temporary folder would be left

	heading("Building the provider")
	cli, err := demoCLI(ctx, dir)
	if err != nil {
		return err
	}
	heading("Starting Ironic and three servers")
	lab, err := site.Start(ctx, site.Options{})
	if err != nil {
		return err
	}
	defer lab.Close()
	contents, servers := populate(lab, 3)
	labFile := filepath.Join(dir, "lab.json")
	if err := writeJSON(labFile, contents); err != nil {
		return err
	}

	for _, act := range []struct {
		title     string
		arguments []string
	}{
		{"Enrolling, inspecting, claiming and installing", []string{"apply", "-auto-approve"}},
		{"Planning again, which must find nothing to do", []string{"plan", "-detailed-exitcode"}},
		{"Destroying", []string{"destroy", "-auto-approve"}},
	} {
		heading(act.title)
		command := cli.Command(ctx, dir, append(act.arguments, "-var=lab_file="+labFile)...)
		command.Stdout, command.Stderr = os.Stdout, os.Stderr
		if err := command.Run(); err != nil {
			return fmt.Errorf("%s %s: %w", filepath.Base(cli.Path), act.arguments[0], err)
		}
		showServers(servers)
	}
	heading("Done")
	return nil
}

func demoCLI(ctx context.Context, dir string) (tfcli.CLI, error) {
	if err := os.CopyFS(dir, os.DirFS(demoExample)); err != nil {
		return tfcli.CLI{}, fmt.Errorf("copying %s: %w", demoExample, err)
	}
	build, err := tfcli.NewBuild(ctx, dir)
	if err != nil {
		return tfcli.CLI{}, err
	}
	cli, err := build.CLI(ctx, "tofu")
	if err == nil {
		return cli, nil
	}
	if cli, fallbackErr := build.CLI(ctx, "terraform"); fallbackErr == nil {
		return cli, nil
	}
	return cli, err
}

func heading(title string) { fmt.Printf("\n==> %s\n", title) }

func showServers(servers map[string]*sim.Server) {
	fmt.Println("\nWhat the servers have recorded so far:")
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		record := servers[name].Record()
		fmt.Printf("  %s: boots %d, erases %d, images written %d", name, len(record.Boots), record.Erases, len(record.Writes))
		for _, write := range record.Writes {
			fmt.Printf(", user data %q", write.UserData)
		}
		fmt.Println()
	}
}
