package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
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
func demo(ctx context.Context, arguments []string) error {
	wanted, err := parseSettings(arguments)
	if err != nil {
		return err
	}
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
	wanted.Servers, wanted.Kubernetes, wanted.Recordings = minimumServers, false, ""
	heading("Starting " + wanted.String())
	lab, err := site.Start(ctx, wanted.options())
	if err != nil {
		return err
	}
	defer lab.Close()
	contents, servers := populate(lab, wanted.Servers)
	labFile := filepath.Join(dir, "lab.json")
	if err := writeJSON(labFile, contents); err != nil {
		return err
	}

	for _, server := range servers {
		server.WriteData(earlierData)
	}
	return demoRun{cli: cli, dir: dir, labVariable: "-var=lab_file=" + labFile, servers: servers}.run(ctx)
}

// demoRun is the demo's configuration and the servers that it acts on.
type demoRun struct {
	cli         tfcli.CLI
	dir         string
	labVariable string
	servers     map[string]*sim.Server
}

func (d demoRun) run(ctx context.Context) error {
	heading("Enrolling, inspecting, claiming and installing")
	if err := d.planAndApply(ctx, firstTenant); err != nil {
		return err
	}
	heading("Planning again, which must find nothing to do")
	if err := d.command(ctx, os.Stdout, "plan", "-detailed-exitcode", d.labVariable, tenantVariable(firstTenant)); err != nil {
		return err
	}
	if err := d.handOver(ctx); err != nil {
		return err
	}
	heading("Destroying")
	if err := d.planAndApply(ctx, secondTenant, "-destroy"); err != nil {
		return err
	}
	heading("Done")
	return nil
}

func tenantVariable(tenant string) string { return "-var=tenant=" + tenant }

// planAndApply also checks the plan's erases against the servers' records. An empty tenant means none.
func (d demoRun) planAndApply(ctx context.Context, tenant string, planFlags ...string) error {
	const planFile = "saved.plan"
	before := snapshotsOf(d.servers)
	if err := d.command(ctx, os.Stdout, append([]string{"plan", "-out=" + planFile, d.labVariable, tenantVariable(tenant)}, planFlags...)...); err != nil {
		return err
	}
	plan, err := show[shownPlan](ctx, d, planFile)
	if err != nil {
		return err
	}
	if err := d.command(ctx, os.Stdout, "apply", planFile); err != nil {
		return err
	}
	state, err := show[shownState](ctx, d)
	if err != nil {
		return err
	}
	announced := announcedErases(plan, state)
	d.showServers(announced)
	return checkErases(announced, before, snapshotsOf(d.servers))
}

func (d demoRun) command(ctx context.Context, output io.Writer, arguments ...string) error {
	command := d.cli.Command(ctx, d.dir, arguments...)
	command.Stdout, command.Stderr = output, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s %s: %w", filepath.Base(d.cli.Path), arguments[0], err)
	}
	return nil
}

func show[T any](ctx context.Context, d demoRun, file ...string) (shown T, err error) {
	var output bytes.Buffer
	if err := d.command(ctx, &output, append([]string{"show", "-json"}, file...)...); err != nil {
		return shown, err
	}
	err = json.Unmarshal(output.Bytes(), &shown)
	return shown, err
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

func (d demoRun) showServers(announced map[string]announcement) {
	fmt.Println("\nWhat the servers have recorded so far:")
	for _, name := range slices.Sorted(maps.Keys(d.servers)) {
		record := d.servers[name].Record()
		fmt.Printf("  %s (this plan announced %s): boots %d, erases %v, images written %d",
			name, announced[name], len(record.Boots), record.EraseKinds, len(record.Writes))
		for _, write := range record.Writes {
			fmt.Printf(", user data %q", write.UserData)
		}
		fmt.Println()
	}
}
