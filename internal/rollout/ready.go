package rollout

import (
	"context"
	"fmt"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const probeInterval = time.Second

// lastBoot exposes a report from before the machine went down that a fast clock on the Node makes look new.
type lastBoot struct {
	id string
	at node.Instant
}

// noteBoot also finds a cluster that cannot be asked before the machine goes down, and not only afterwards.
func (x *runner) noteBoot(ctx context.Context, n *node.Node) error {
	if !x.member.Ready.KubernetesNode {
		return nil
	}
	found, err := x.look(ctx, 0).nodeOf(n, x.member.Hostname)
	if found != nil && n.Power == node.PowerOn {
		x.before = lastBoot{found.BootID, n.BootedAt()}
	}
	return err
}

// check gives the first reason why the system is not ready. An error means that Kubernetes could not be asked.
func (x *runner) check(ctx context.Context, look *look, rollout spec.Rollout, n *node.Node, sinceBoot bool) (problem string, err error) {
	ready := rollout.Ready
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
	case sinceBoot && (found.ReportedAt.Before(bootedAt) || found.BootID != "" && found.BootID == x.before.id && n.BootedAt() != x.before.at):
		return "Node " + found.Name + " has not reported since the machine was started", nil
	}
	return "", nil
}

func (x *runner) awaitReady(ctx context.Context, n *node.Node) error {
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
			lastProblem, passingSince = problem, time.Time{}
		case passingSince.IsZero():
			passingSince = asked
		}
		if !passingSince.IsZero() && asked.Sub(passingSince) >= ready.StableFor {
			return nil
		} else if time.Since(began) >= ready.Timeout {
			return &step.Failure{
				Step: "become ready", Reason: fmt.Sprintf("the system did not pass ready_when within %s: %s", ready.Timeout, lastProblem),
				Advice: "The machine is left running, for you to look at. Apply again to wait once more, or correct or revert the change.",
			}
		}
		// A large cluster is slow to list, and is asked less often.
		if err := pause(ctx, max(probeInterval, time.Since(asked)), nil); err != nil {
			return fmt.Errorf("%s: %w", lastProblem, err)
		}
	}
}
