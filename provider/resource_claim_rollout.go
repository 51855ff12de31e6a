package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/group"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// rolloutModel is the part of a claim that says how it takes its place and its turns in a cluster.
type rolloutModel struct {
	Group     *groupModel     `tfsdk:"group"`
	ReadyWhen *readyWhenModel `tfsdk:"ready_when"`
	Drain     *drainModel     `tfsdk:"drain"`
}

type groupModel struct {
	Name           *string `tfsdk:"name"`
	MaxUnavailable *int64  `tfsdk:"max_unavailable"`
	SpreadBy       *string `tfsdk:"spread_by"`
	MaxPerDomain   *int64  `tfsdk:"max_per_domain"`
}

type readyWhenModel struct {
	TCP            *string `tfsdk:"tcp"`
	HTTP           *string `tfsdk:"http"`
	KubernetesNode *bool   `tfsdk:"kubernetes_node"`
	Timeout        *string `tfsdk:"timeout"`
	StableFor      *string `tfsdk:"stable_for"`
}

type drainModel struct {
	SkipPods *string `tfsdk:"skip_pods"`
	Timeout  *string `tfsdk:"timeout"`
}

const (
	// defaultReadyTimeout covers a server that takes ten minutes over its self-test, and then sets itself up.
	defaultReadyTimeout = 30 * time.Minute
	defaultDrainTimeout = 10 * time.Minute
)

func rolloutAttributes() attributes {
	return attributes{
		"group": optionalObject("Makes the claim a member of a group, whose members go down in turn and spread over failure domains. "+
			"Give all members the same values. Joining or leaving touches no machine, and moves no claim.", attributes{
			"name": requiredString("A lower-case DNS name, which counts within the claim's namespace."),
			"max_unavailable": optionalNumber("How many members may be down at once for a reinstall, a reboot, firmware or a data " +
				"image. A rollout stops at the first member that fails. Defaults to 1."),
			"spread_by": optionalString("A label of hosts, such as a rack. A new member takes a host whose value of it has the fewest " +
				"members, and never one that lacks it."),
			"max_per_domain": optionalNumber("How many members may share one value of `spread_by`. By default there is no limit, and " +
				"an uneven spread only warns."),
		}),
		"ready_when": optionalObject("What must hold before an install, reboot or power-on counts as done. Give at least one check; all "+
			"must pass. The machine that runs Terraform makes them, during apply only. A change checks the running system, and reboots nothing.", attributes{
			"tcp": optionalString("A `host:port` that accepts a connection."),
			"http": optionalString("A URL that answers a GET with 2xx. No credentials are sent, no proxy is used, no redirect is " +
				"followed, and any certificate is accepted."),
			"kubernetes_node": optionalBool("Whether the host's Node, in the provider's `kubernetes` cluster, must have reported Ready since the machine started."),
			"timeout":         optionalString("How long to wait, such as `\"10m\"`. Defaults to 30 minutes."),
			"stable_for":      optionalString("How long the checks must keep passing, within `timeout`. By default, passing once is enough."),
		}),
		"drain": optionalObject("Cordons the host's Node in the provider's `kubernetes` cluster, and evicts its pods, before the machine "+
			"goes down or is released. The Node is uncordoned once the claim is ready. `{}` takes the defaults.", attributes{
			"skip_pods": optionalString("A label selector, such as `\"app=agent\"`. Matching pods are neither evicted nor waited for. Any " +
				"other pod with no controller stops the drain before it evicts anything. Defaults to none. A change reboots nothing."),
			"timeout": optionalString("How long the pods may take to leave. After that the apply fails, with the machine untouched. Defaults to 10 minutes."),
		}),
	}
}

func (m rolloutModel) rollout(reader *configReader, metaData spec.Document) spec.Rollout {
	rollout := spec.Rollout{Group: m.Group.group(reader), Ready: m.ReadyWhen.check(reader)}
	if m.Drain != nil {
		rollout.Drain.Timeout = reader.timeout(path.Root("drain").AtName("timeout"), m.Drain.Timeout, defaultDrainTimeout)
		rollout.Drain.SkipPods = parse(reader, path.Root("drain").AtName("skip_pods"), m.Drain.SkipPods, spec.ParsePodSelector)
	}
	for _, key := range []string{"hostname", "local-hostname", "local_hostname"} {
		if !rollout.IsZero() && rollout.Hostname == "" {
			_ = json.Unmarshal(metaData[key], &rollout.Hostname) // anything but a text names no host
		}
	}
	return rollout
}

func (m *groupModel) group(reader *configReader) spec.Group {
	if m == nil {
		return spec.Group{}
	}
	at := path.Root("group").AtName
	if m.MaxPerDomain != nil && m.SpreadBy == nil && !reader.unknown("group.spread_by") {
		reader.reject(at("max_per_domain"), "this needs spread_by, the label whose values are the domains")
	}
	return spec.Group{
		Name:           parse(reader, at("name"), m.Name, filled(checked(spec.CheckName))),
		MaxUnavailable: max(reader.atLeastOne(at("max_unavailable"), m.MaxUnavailable), 1),
		SpreadBy:       parse(reader, at("spread_by"), m.SpreadBy, filled(checked(func(key string) error { return spec.CheckLabel(key, "") }))),
		MaxPerDomain:   reader.atLeastOne(at("max_per_domain"), m.MaxPerDomain),
	}
}

func (m *readyWhenModel) check(reader *configReader) spec.ReadyCheck {
	if m == nil {
		return spec.ReadyCheck{}
	}
	at := path.Root("ready_when")
	check := spec.ReadyCheck{
		TCP:            reader.url(at.AtName("tcp"), m.TCP, spec.ParseTCPAddress),
		HTTP:           reader.url(at.AtName("http"), m.HTTP, spec.ParseProbeURL),
		KubernetesNode: value(m.KubernetesNode),
		Timeout:        reader.timeout(at.AtName("timeout"), m.Timeout, defaultReadyTimeout),
		StableFor:      parse(reader, at.AtName("stable_for"), m.StableFor, spec.ParseDuration),
	}
	switch {
	case reader.unknown("ready_when"):
	case m.TCP == nil && m.HTTP == nil && !check.KubernetesNode:
		reader.reject(at, "give at least one of tcp, http and kubernetes_node = true")
	case check.StableFor >= check.Timeout:
		reader.reject(at.AtName("stable_for"), fmt.Sprintf("this must be shorter than timeout, which is %s", check.Timeout))
	}
	return check
}

// atLeastOne is zero for null.
func (r *configReader) atLeastOne(at path.Path, number *int64) int {
	if number != nil && *number < 1 {
		r.reject(at, "this must be at least 1")
	}
	return int(value(number))
}

func (r *configReader) timeout(at path.Path, text *string, byDefault time.Duration) time.Duration {
	problems := len(r.diags.Errors())
	limit := parse(r, at, text, spec.ParseDuration)
	if text != nil && limit == 0 && len(r.diags.Errors()) == problems {
		r.reject(at, "a time limit must be above zero")
	}
	return cmp.Or(limit, byDefault)
}

// describeRollout is for an import. It leaves out the defaults.
func describeRollout(r spec.Rollout) (m rolloutModel) {
	text := func(duration, byDefault time.Duration) *string {
		if duration == byDefault {
			return nil
		}
		return new(duration.String())
	}
	if g := r.Group; g.Name != "" {
		m.Group = &groupModel{Name: &g.Name, SpreadBy: orNull(g.SpreadBy), MaxPerDomain: orNull(int64(g.MaxPerDomain))}
		if g.MaxUnavailable > 1 {
			m.Group.MaxUnavailable = new(int64(g.MaxUnavailable))
		}
	}
	if c := r.Ready; !c.IsZero() {
		m.ReadyWhen = &readyWhenModel{orNull(c.TCP), orNull(c.HTTP), orNull(c.KubernetesNode), text(c.Timeout, defaultReadyTimeout), text(c.StableFor, 0)}
	}
	if !r.Drain.IsZero() {
		m.Drain = &drainModel{SkipPods: orNull(r.Drain.SkipPods), Timeout: text(r.Drain.Timeout, defaultDrainTimeout)}
	}
	return m
}

// turnNote follows a plan's warning that a claim's machine goes down. It is empty for a claim with no rollout.
func turnNote(r spec.Rollout, n *node.Node) string {
	var note []string
	switch down := n != nil && (group.Outage(n) != "" || n.Unproven()); {
	case r.Group.Name == "" || n == nil || n.Installed() == nil && !down:
	case down:
		note = append(note, "It is unavailable already, so it goes before the other members of group "+r.Group.Name+".")
	default:
		note = append(note, fmt.Sprintf("It waits its turn in group %s, where max_unavailable is %d.", r.Group.Name, r.Group.MaxUnavailable))
		if r.Ready.IsZero() {
			note = append(note, "It has no ready_when, so the next member may go down as soon as this one is powered on.")
		}
	}
	if !r.Drain.IsZero() && n != nil && n.RunsClaimsSystem() {
		note = append(note, "Its Kubernetes Node is drained first.")
	}
	return paragraph(note)
}

// warnOfOpenTurn explains an update that only finishes what an earlier apply left.
func (p claimPlan) warnOfOpenTurn(forecast claim.Forecast) {
	if !p.want.Owns(p.node) || !p.node.InTurn() || !p.want.Owns(forecast.Seen.Node) || forecast.Seen.Node.InTurn() {
		return
	}
	p.diags.AddWarning(p.subject()+" has not been seen ready since it was last worked on", "Apply waits for its ready_when, if it has one, "+
		"and undoes the cordon of its drain. Until then its group takes no other member down. The machine is not switched.")
}

// releaseNote is turnNote for a destroy or a replace.
func releaseNote(r spec.Rollout) string {
	var note []string
	if !r.Drain.IsZero() {
		note = append(note, "Its Kubernetes Node is drained first.")
	}
	if r.Group.Name != "" {
		note = append(note, "A release does not wait for its turn in group "+r.Group.Name+", so destroy or replace one member at a time.")
	}
	return paragraph(note)
}

func paragraph(sentences []string) string {
	if len(sentences) == 0 {
		return ""
	}
	return "\n\n" + strings.Join(sentences, " ")
}
