package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cluster"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// This file times each of the other things that users do, in a small fleet and in a large one.

const fewHosts = 10

// timed is one operation's cost in a fleet of one size.
type timed struct {
	name string
	cost
}

// operations requires each operation's time to grow no faster than the fleet.
func (b *bench) operations(ctx context.Context) (figures []figure, err error) {
	hosts := b.hosts
	defer func() { b.hosts = hosts }()
	small, err := b.timeOperations(ctx, min(fewHosts, hosts))
	if err != nil {
		return nil, err
	}
	large, err := b.timeOperations(ctx, hosts)
	growth := float64(hosts) / float64(min(fewHosts, hosts))
	for i, op := range large {
		figures = append(figures, figure{
			work: op.name, target: fmt.Sprintf("with %d hosts at most %g times as long as with %d", hosts, growth, min(fewHosts, hosts)),
			result: fmt.Sprintf("%.1f s and %d requests, against %.1f s and %d", op.time.Seconds(), len(op.requests), small[i].time.Seconds(), len(small[i].requests)),
			met:    op.time.Seconds() <= growth*small[i].time.Seconds(),
		})
	}
	return figures, err
}

// timeOperations returns the operations that have succeeded, in the order in which they ran.
func (b *bench) timeOperations(ctx context.Context, hosts int) (all []timed, err error) {
	b.stopIronic()
	b.hosts = hosts
	defer b.stopIronic()
	for _, op := range []struct {
		name string
		run  func(context.Context) (cost, error)
	}{
		{"`baremetal_hosts`", b.listHosts},
		{"Label sync, with a Node for each host", b.syncLabels},
		{"Import of every host", b.importHosts},
		{"`baremetal status`", b.commandOf("status")},
		{"`baremetal history`", b.commandOf("history", ownSite+"/host0")},
		{"`baremetal check`", b.commandOf("check")},
		{"`baremetal report`, of a plan that reinstalls every claim", b.report},
		{fmt.Sprintf("A reboot of a group of up to %d, a tenth at a time", b.installs), b.rollGroup},
		{fmt.Sprintf("Up to %d new claims under a quota", b.installs), b.claimUnderQuota},
		{"A destroy of every host", b.destroyHosts},
	} {
		spent, err := op.run(ctx)
		if err != nil {
			return all, fmt.Errorf("%s: %w", op.name, err)
		}
		all = append(all, timed{op.name, spent})
	}
	return all, nil
}

// newState is an empty state beside the installed fleet.
func (b *bench) newState(ctx context.Context, name string) (state, error) {
	f, err := b.installedFleet(ctx)
	if err != nil {
		return state{}, err
	}
	return b.state(f.counted, fmt.Sprint(name, "-", b.hosts)), nil
}

func (b *bench) listHosts(ctx context.Context) (cost, error) {
	s, err := b.newState(ctx, "listing")
	if err != nil {
		return cost{}, err
	}
	return s.apply(ctx, fmt.Sprintf(`
data "baremetal_hosts" "all" {
  lifecycle {
    postcondition {
      condition     = length(self.hosts) >= %d
      error_message = "Hosts are missing."
    }
  }
}`, b.hosts))
}

func (b *bench) syncLabels(ctx context.Context) (cost, error) {
	s, err := b.newState(ctx, "labels")
	if err != nil {
		return cost{}, err
	}
	kubernetes, err := cluster.Start(ctx)
	if err != nil {
		return cost{}, err
	}
	defer kubernetes.Close()
	for i := range b.hosts {
		node := &unstructured.Unstructured{}
		node.SetAPIVersion("v1")
		node.SetKind("Node")
		node.SetName(fmt.Sprint("node", i))
		if err := unstructured.SetNestedField(node.Object, fmt.Sprintf("metal3://%s/host%d/machine", ownSite, i), "spec", "providerID"); err != nil {
			return cost{}, err
		}
		if _, err := kubernetes.Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
			return cost{}, err
		}
	}
	kubeconfig := filepath.Join(b.dir, "kubeconfig")
	if err := kubernetes.WriteKubeconfig(kubeconfig); err != nil {
		return cost{}, err
	}
	s.settings = fmt.Sprintf("kubernetes = { config_path = %q }", kubeconfig)
	spent, err := s.apply(ctx, `resource "baremetal_node_labels" "all" { prefixes = ["example.com"] }`)
	if err != nil {
		return spent, err
	}
	labelled, err := kubernetes.Nodes().List(ctx, metav1.ListOptions{LabelSelector: "example.com/role=worker"})
	if err == nil && len(labelled.Items) != b.hosts {
		err = fmt.Errorf("only %d Nodes have their labels", len(labelled.Items))
	}
	return spent, err
}

// importHosts only plans, since an apply would write to the hosts that the later operations use.
func (b *bench) importHosts(ctx context.Context) (cost, error) {
	s, err := b.newState(ctx, "import")
	if err != nil {
		return cost{}, err
	}
	var imports strings.Builder
	for i := range b.hosts {
		fmt.Fprintf(&imports, "import {\n  to = baremetal_host.h[%d]\n  id = \"%s/host%[1]d\"\n}\n", i, ownSite)
	}
	if err := s.configure(s.hosts(0, b.hosts, "gold"), imports.String()); err != nil {
		return cost{}, err
	}
	return s.run(ctx, "plan")
}

func (b *bench) commandOf(arguments ...string) func(context.Context) (cost, error) {
	return func(ctx context.Context) (cost, error) {
		f, err := b.installedFleet(ctx)
		if err != nil {
			return cost{}, err
		}
		return b.timeCommand(ctx, append(arguments, "--endpoint", f.proxy.URL)...)
	}
}

// timeCommand runs baremetal. It accepts the exit code 1, with which check says that it has findings.
func (b *bench) timeCommand(ctx context.Context, arguments ...string) (cost, error) {
	proxy, command := b.running.proxy, b.command.Command(ctx, b.dir, arguments...)
	proxy.Reset()
	began := time.Now()
	output, err := command.CombinedOutput()
	if err != nil && (arguments[0] != "check" || command.ProcessState.ExitCode() != 1) {
		return cost{}, fmt.Errorf("%w\n%s", err, output)
	}
	return cost{time: time.Since(began), requests: proxy.Requests()}, nil
}

func (b *bench) report(ctx context.Context) (cost, error) {
	s, err := b.claimsState(ctx, "report", b.hosts)
	if err == nil {
		err = s.configure(claims(0, b.hosts, s.image()+`reprovision_trigger = "2"`))
	}
	if err == nil {
		_, err = s.run(ctx, "plan", "-out=saved.plan")
	}
	if err != nil {
		return cost{}, err
	}
	shown, err := s.cli.Command(ctx, s.dir, "show", "-json", "saved.plan").Output()
	if err == nil {
		err = s.write("plan.json", shown)
	}
	if err != nil {
		return cost{}, err
	}
	defer os.RemoveAll(s.dir) //nolint:errcheck // the whole folder is removed later
	return b.timeCommand(ctx, "report", filepath.Join(s.dir, "plan.json"))
}

// claimsState has the first claims of the installed fleet.
func (b *bench) claimsState(ctx context.Context, name string, count int) (state, error) {
	s, err := b.newState(ctx, name)
	if err != nil {
		return s, err
	}
	return s, s.copyFrom(b.fleet.originals.tenant, b.fleet.originals.held, count)
}

func (b *bench) rollGroup(ctx context.Context) (cost, error) {
	members := min(b.installs, b.hosts)
	s, err := b.claimsState(ctx, "group", members)
	if err != nil {
		return cost{}, err
	}
	grouped := s.image() + fmt.Sprintf("group = { name = \"workers\", max_unavailable = %d }\n", max(members/10, 1))
	if _, err := s.apply(ctx, claims(0, members, grouped)); err != nil {
		return cost{}, err
	}
	return s.apply(ctx, claims(0, members, grouped+`reboot_trigger = "2"`))
}

// claimUnderQuota starts an Ironic with free hosts, and leaves it to destroyHosts with those hosts free again.
func (b *bench) claimUnderQuota(ctx context.Context) (cost, error) {
	ironic, originals, err := b.startFreeFleet(ctx, site.Options{Database: site.MariaDB, Config: site.Config{"conductor": noPowerSync}}, b.hosts)
	if err != nil {
		return cost{}, err
	}
	if err := b.state(ironic, "doomed").copyFrom(originals.operator, originals.free, b.hosts); err != nil {
		return cost{}, err
	}
	count := min(b.installs, b.hosts)
	policy, tenant := b.state(ironic, fmt.Sprint("policy-", b.hosts)), b.state(ironic, fmt.Sprint("quota-", b.hosts))
	tenant.site = "site1"
	if _, err := policy.apply(ctx, fmt.Sprintf(`
resource "baremetal_host_deploy_policy" "quota" {
  name                  = "quota"
  host_claim_namespaces = { names = [%q] }
  max_hosts             = %d
}`, tenant.site, count)); err != nil {
		return cost{}, err
	}
	spent, err := tenant.apply(ctx, claims(0, count, ""))
	if err == nil {
		_, err = tenant.run(ctx, "destroy", "-auto-approve")
	}
	return spent, err
}

func (b *bench) destroyHosts(ctx context.Context) (cost, error) {
	s := b.state(b.running, "doomed")
	if err := s.configure(s.hosts(0, b.hosts, "gold")); err != nil {
		return cost{}, err
	}
	return s.run(ctx, "destroy", "-auto-approve")
}
