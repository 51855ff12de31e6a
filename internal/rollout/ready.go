package rollout

import (
	"context"
	"fmt"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	probeInterval = time.Second
	// longestShutdown is how long a system may go on answering after it has been asked to reboot.
	longestShutdown = 5 * time.Minute
)

// lastBoot describes a system before it goes down, so that an answer from that system is not taken for the new one's.
type lastBoot struct {
	// node is the host as it was then.
	node *node.Node
	// id is the Kubernetes Node's boot id. A fast clock on the Node makes an old report look new, but cannot change this.
	id string
}

// noteBoot remembers the running system. It also finds out before the machine goes down that the cluster cannot be asked.
func (x *runner) noteBoot(ctx context.Context, n *node.Node) error {
	x.before.node = n
	if !x.member.Ready.KubernetesNode {
		return nil
	}
	found, err := x.look(ctx, 0).nodeOf(n, x.member.Hostname)
	if found != nil && n.Power == node.PowerOn {
		x.before.id = found.BootID
	}
	return err
}

// check gives the first reason why the system is not ready. An error means that Kubernetes could not be asked.
func (x *runner) check(ctx context.Context, look *look, rollout spec.Rollout, n *node.Node, sinceBoot bool) (problem string, err error) {
	addresses := n.SystemAddresses()
	if name := addresses.Lacking(rollout.Ready.AddressNames()); name != "" {
		return fmt.Sprintf("the system on host %s has no address %q", n.Label(), name), nil
	}
	ready := rollout.Ready.At(addresses)
	if ready.TCP != "" {
		if err := x.TCP(ctx, ready.TCP); err != nil {
			return err.Error(), nil //nolint:nilerr // it is the probe's answer
		}
	}
	if ready.HTTP != "" {
		if err := x.HTTP(ctx, ready.HTTP); err != nil {
			return err.Error(), nil //nolint:nilerr // it is the probe's answer
		}
	}
	if !ready.KubernetesNode {
		return "", nil
	}
	found, err := look.nodeOf(n, rollout.Hostname)
	bootedAt, _ := time.Parse(time.RFC3339, n.BootedAt().Seconds()) // unknown is the earliest time
	switch {
	case err != nil:
		return "", err
	case found == nil:
		return "no Kubernetes Node matches host " + n.Label(), nil
	case !found.Ready:
		return "Node " + found.Name + " is not Ready", nil
	case sinceBoot && (found.ReportedAt.Before(bootedAt) || x.isFormerBoot(found.BootID, n)):
		return "Node " + found.Name + " has not reported since the machine was started", nil
	}
	return "", nil
}

// isFormerBoot reports whether the boot id is that of the system which this run has since taken down.
func (x *runner) isFormerBoot(id string, n *node.Node) bool {
	return id != "" && id == x.before.id && n.BootedAt() != x.before.node.BootedAt()
}

// shutdownEnds is the time until which an answer may come from the system that is shutting down, or zero. A host with
// disable_power_off reboots in one request, so Ironic never sees it off. A Kubernetes Node's report names its boot.
func (x *runner) shutdownEnds(n *node.Node) time.Time {
	switch before := x.before.node; {
	case !n.DisablePowerOff || !n.Unproven() || x.member.Ready.KubernetesNode:
		return time.Time{}
	case before != nil && before.StateChangedAt.Same(n.StateChangedAt):
		return time.Now().Add(longestShutdown)
	case before != nil || n.BoundClaim().Unfinished:
		return time.Time{} // an install or a servicing has run a ramdisk in between
	}
	bootedAt, _ := time.Parse(time.RFC3339, n.BootedAt().Seconds()) // unknown is the earliest time
	return bootedAt.Add(longestShutdown)
}

func adviceOnUnready(n *node.Node) string {
	if n.SystemReplaced() {
		return "Somebody has deployed the host since the claim's install. To put the claim's own system back, change reprovision_trigger."
	}
	return "The machine is left running, for you to look at. Apply again to wait once more, or correct or revert the change. " +
		"If the system is damaged, change reprovision_trigger."
}

// awaitReady returns once the system has passed its check for all of stable_for.
func (x *runner) awaitReady(ctx context.Context, n *node.Node) error {
	shutdownEnds := x.shutdownEnds(n)
	ready, began := x.member.Ready, time.Now()
	var passingSince time.Time
	lastProblem := "it had not passed for all of stable_for"
	for {
		asked := time.Now()
		problem, err := x.check(ctx, x.look(ctx, 0), x.member.Rollout, n, n.Unproven())
		switch {
		case ctx.Err() != nil:
			return fmt.Errorf("%s: %w", lastProblem, ctx.Err())
		case err != nil:
			lastProblem, passingSince = err.Error(), time.Time{} // the cluster may be starting with this very machine
		case problem != "":
			lastProblem, passingSince, shutdownEnds = problem, time.Time{}, time.Time{}
		case asked.Before(shutdownEnds):
			lastProblem = "it has not been seen down since its reboot, so the answer may be that of the system that is shutting down"
		case passingSince.IsZero():
			passingSince = asked
		}
		if !passingSince.IsZero() && asked.Sub(passingSince) >= ready.StableFor {
			return nil
		} else if time.Since(began) >= ready.Timeout {
			return &step.Failure{
				Step: "become ready", Reason: fmt.Sprintf("the system did not pass ready_when within %s: %s", ready.Timeout, lastProblem),
				Advice: adviceOnUnready(n),
			}
		}
		// A large cluster is slow to list, and is asked less often.
		if err := pause(ctx, max(probeInterval, time.Since(asked)), nil); err != nil {
			return fmt.Errorf("%s: %w", lastProblem, err)
		}
	}
}
