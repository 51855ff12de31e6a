package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// maxListedLines keeps a message about a large cluster readable.
const maxListedLines = 25

func labelSyncObject(sync labelsync.Spec) string { return "label sync of " + LabelSyncID(sync) }

func countOfNodes(count int) string {
	if count == 1 {
		return "1 Node"
	}
	return fmt.Sprintf("%d Nodes", count)
}

// listed puts each line on a line of its own, up to maxListedLines. The lines are indented, which keeps Terraform from
// wrapping them.
func listed(lines []string) string {
	if more := len(lines) - maxListedLines; more > 0 {
		lines = append(slices.Clone(lines[:maxListedLines]), fmt.Sprintf("and %d more", more))
	}
	return "  " + strings.Join(lines, "\n  ")
}

// failPatches adds one error for all the patches that have failed, if any has. results has an entry for each change.
func (r *Report) failPatches(ctx context.Context, object string, changes []labelsync.NodeSync, results []error) {
	var failed []error
	var lines, advice []string
	for i, err := range results {
		if err == nil {
			continue
		}
		failed, lines = append(failed, err), append(lines, fmt.Sprintf("%s (host %s): %s", changes[i].Node.Name, changes[i].Host, err))
		var adviser core.Adviser
		if errors.As(err, &adviser) && !slices.Contains(advice, adviser.Advice()) {
			advice = append(advice, adviser.Advice())
		}
	}
	if len(failed) == 0 {
		return
	}
	failure := core.Explain(ctx, "patch "+countOfNodes(len(failed)), failed[0])
	failure.Object = object
	detail := fmt.Sprintf("%d of %d patches went through. These did not:\n\n%s\n\n%s",
		len(changes)-len(failed), len(changes), listed(lines), strings.Join(advice, " "))
	r.Errors = append(r.Errors, Message{Summary: failure.Summary(), Detail: detail, Failure: failure})
}

func (r *Report) warnOfSkippedNodes(sync labelsync.Spec, comparison labelsync.Comparison) {
	var lines []string
	for _, skip := range comparison.Skipped {
		// A destroy also warns of a paused host's Node, because no later apply will remove that Node's labels.
		if skip.Reason.NeedsAttention() || sync.Withdraw && skip.Reason == labelsync.SkipPaused {
			lines = append(lines, skip.Node+": "+skip.Message)
		}
	}
	if len(lines) > 0 {
		r.warn(spec.Capitalise(labelSyncObject(sync))+" skips "+countOfNodes(len(lines)), "These keep the labels that they have:\n\n"+listed(lines))
	}
	r.warnOfMissedHosts(sync, comparison)
}

// warnOfMissedHosts names each host that runs a claim's system and has no Node, and the Nodes that could be theirs.
func (r *Report) warnOfMissedHosts(sync labelsync.Spec, comparison labelsync.Comparison) {
	var missed, unmatched []string
	for _, skip := range comparison.Skipped {
		if skip.Missed {
			missed = append(missed, skip.Message)
		} else if skip.Reason == labelsync.SkipNoHost {
			unmatched = append(unmatched, skip.Node)
		}
	}
	if len(missed) == 0 || sync.Withdraw {
		return
	}
	detail := listed(missed)
	if len(unmatched) > 0 {
		detail += "\n\nThese Nodes match no host:\n\n" + listed(unmatched)
	}
	r.warn(spec.Capitalise(labelSyncObject(sync))+" finds no Node for a running host", detail+"\n\nIf a Node has yet to join, "+
		"apply again later. If it has joined, give it the label metal3.io/uuid with its host's uuid. If a host is not in this "+
		"cluster, leave it out with namespace or label_selector.")
}
