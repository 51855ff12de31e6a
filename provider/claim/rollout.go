package claim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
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

func rolloutAttributes() bridge.Attributes {
	return bridge.Attributes{
		"group": bridge.OptionalObject("Makes the claim a member of a group. Members are reinstalled and rebooted a few at a time, and "+
			"can be spread over racks. Give all members the same values. Joining or leaving touches no machine, and moves no claim.", bridge.Attributes{
			"name": bridge.RequiredString("A lower-case DNS name, which counts within the claim's namespace."),
			"max_unavailable": bridge.OptionalNumber("How many members may be down at once for a reinstall, a reboot, firmware or a data " +
				"image. A rollout stops at the first member that fails. Defaults to 1."),
			"spread_by": bridge.OptionalString("A label of hosts, such as a rack. A new member takes a host whose value of it has the fewest " +
				"members, and never one that lacks it."),
			"max_per_domain": bridge.OptionalNumber("How many members may share one value of `spread_by`. By default there is no limit, and " +
				"an uneven spread only warns."),
		}),
		"ready_when": bridge.OptionalObject("What must hold before an install, reboot or power-on counts as done. Give at least one check; all "+
			"must pass. The machine that runs Terraform makes them, during apply only. A change checks the running system, and reboots nothing.", bridge.Attributes{
			"tcp": bridge.OptionalString("A `host:port` that accepts a connection. `{name}` stands for the host's address of that name, as in `\"{cluster}:22\"`."),
			"http": bridge.OptionalString("A URL that answers a GET with 2xx. Its host may be a `{name}` too. No credentials are sent, no proxy is used, no redirect is " +
				"followed, and any certificate is accepted."),
			"kubernetes_node": bridge.OptionalBool("Whether the host's Node, in the provider's `kubernetes` cluster, must have reported Ready since the machine started."),
			"timeout":         bridge.OptionalString("How long to wait, such as `\"10m\"`. Defaults to 30 minutes."),
			"stable_for":      bridge.OptionalString("How long the checks must keep passing, within `timeout`. By default, passing once is enough."),
		}),
		"drain": bridge.OptionalObject("Cordons the host's Node in the provider's `kubernetes` cluster, evicts its pods and waits for their volumes to detach, before the machine "+
			"goes down or is released. The Node is uncordoned once the claim is ready. `{}` takes the defaults.", bridge.Attributes{
			"skip_pods": bridge.OptionalString("A label selector, such as `\"app=agent\"`. Matching pods are neither evicted nor waited for. Any " +
				"other pod with no controller stops the drain before it evicts anything. Defaults to none. A change reboots nothing."),
			"timeout": bridge.OptionalString("How long the pods and their volumes may take to leave. After that the apply fails, with the machine untouched. Defaults to 10 minutes."),
		}),
	}
}

func (m rolloutModel) rollout(reader *bridge.Reader, metaData spec.Document) spec.Rollout {
	rollout := spec.Rollout{Group: m.Group.group(reader), Ready: m.ReadyWhen.check(reader)}
	if m.Drain != nil {
		rollout.Drain.Timeout = readTimeout(reader, path.Root("drain").AtName("timeout"), m.Drain.Timeout, defaultDrainTimeout)
		rollout.Drain.SkipPods = bridge.Parse(reader, path.Root("drain").AtName("skip_pods"), m.Drain.SkipPods, spec.ParsePodSelector)
	}
	for _, key := range []string{"hostname", "local-hostname", "local_hostname"} {
		if rollout.Hostname == "" {
			_ = json.Unmarshal(metaData[key], &rollout.Hostname) // a value that is not a string leaves the name empty
		}
	}
	return rollout
}

func (m *groupModel) group(reader *bridge.Reader) spec.Group {
	if m == nil {
		return spec.Group{}
	}
	at := path.Root("group").AtName
	if m.MaxPerDomain != nil && m.SpreadBy == nil && !reader.Unknown("group.spread_by") {
		reader.Reject(at("max_per_domain"), "this needs spread_by, the label whose values are the domains")
	}
	return spec.Group{
		Name:           bridge.Parse(reader, at("name"), m.Name, bridge.Filled(bridge.Checked(spec.CheckName))),
		MaxUnavailable: max(atLeastOne(reader, at("max_unavailable"), m.MaxUnavailable), 1),
		SpreadBy:       bridge.Parse(reader, at("spread_by"), m.SpreadBy, bridge.Filled(bridge.Checked(func(key string) error { return spec.CheckLabel(key, "") }))),
		MaxPerDomain:   atLeastOne(reader, at("max_per_domain"), m.MaxPerDomain),
	}
}

func (m *readyWhenModel) check(reader *bridge.Reader) spec.ReadyCheck {
	if m == nil {
		return spec.ReadyCheck{}
	}
	at := path.Root("ready_when")
	check := spec.ReadyCheck{
		TCP:            reader.URL(at.AtName("tcp"), m.TCP, spec.ParseTCPAddress),
		HTTP:           reader.URL(at.AtName("http"), m.HTTP, spec.ParseProbeURL),
		KubernetesNode: bridge.Value(m.KubernetesNode),
		Timeout:        readTimeout(reader, at.AtName("timeout"), m.Timeout, defaultReadyTimeout),
		StableFor:      bridge.Parse(reader, at.AtName("stable_for"), m.StableFor, spec.ParseDuration),
	}
	switch {
	case reader.Unknown("ready_when"):
	case m.TCP == nil && m.HTTP == nil && !check.KubernetesNode:
		reader.Reject(at, "give at least one of tcp, http and kubernetes_node = true")
	case check.StableFor >= check.Timeout:
		reader.Reject(at.AtName("stable_for"), fmt.Sprintf("this must be shorter than timeout, which is %s", check.Timeout))
	}
	return check
}

// atLeastOne reads a number, and refuses one below 1. Null gives zero.
func atLeastOne(reader *bridge.Reader, at path.Path, number *int64) int {
	if number != nil && *number < 1 {
		reader.Reject(at, "this must be at least 1")
	}
	return int(bridge.Value(number))
}

func readTimeout(reader *bridge.Reader, at path.Path, text *string, byDefault time.Duration) time.Duration {
	problems := len(reader.Diags.Errors())
	limit := bridge.Parse(reader, at, text, spec.ParseDuration)
	if text != nil && limit == 0 && len(reader.Diags.Errors()) == problems {
		reader.Reject(at, "a time limit must be above zero")
	}
	return cmp.Or(limit, byDefault)
}

// describeRollout converts a recorded rollout for an import. Values that are the defaults are left null.
func describeRollout(r spec.Rollout) (m rolloutModel) {
	text := func(duration, byDefault time.Duration) *string {
		if duration == byDefault {
			return nil
		}
		return new(duration.String())
	}
	if g := r.Group; g.Name != "" {
		m.Group = &groupModel{Name: &g.Name, SpreadBy: bridge.OrNull(g.SpreadBy), MaxPerDomain: bridge.OrNull(int64(g.MaxPerDomain))}
		if g.MaxUnavailable > 1 {
			m.Group.MaxUnavailable = new(int64(g.MaxUnavailable))
		}
	}
	if c := r.Ready; !c.IsZero() {
		m.ReadyWhen = &readyWhenModel{
			TCP: bridge.OrNull(c.TCP), HTTP: bridge.OrNull(c.HTTP), KubernetesNode: bridge.OrNull(c.KubernetesNode),
			Timeout: text(c.Timeout, defaultReadyTimeout), StableFor: text(c.StableFor, 0),
		}
	}
	if !r.Drain.IsZero() {
		m.Drain = &drainModel{SkipPods: bridge.OrNull(r.Drain.SkipPods), Timeout: text(r.Drain.Timeout, defaultDrainTimeout)}
	}
	return m
}

// warnOfOpenTurn explains an update whose only work is to end a turn that an earlier apply left open.
func (p planning) warnOfOpenTurn(forecast claim.Forecast) {
	if !p.want.Owns(p.node) || !p.node.InTurn() || !p.want.Owns(forecast.Seen.Node) || forecast.Seen.Node.InTurn() {
		return
	}
	p.diags.AddWarning(p.subject()+" has not been seen ready since it was last worked on", "Apply waits for its ready_when, if it has one, "+
		"and undoes the cordon of its drain. Until then its group takes no other member down. The machine is not switched.")
}

// releaseNote is a paragraph for the warning of a release. It says whether the Node is drained, and that the claim does
// not wait for its group.
func releaseNote(r spec.Rollout) string {
	var note []string
	if !r.Drain.IsZero() {
		note = append(note, "Its Kubernetes Node is drained first.")
	}
	if r.Group.Name != "" {
		note = append(note, "A release does not wait for its turn in group "+r.Group.Name+", so destroy or replace one member at a time.")
	}
	return bridge.Paragraph(note)
}
