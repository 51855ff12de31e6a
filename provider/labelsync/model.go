package labelsync

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/labelsync"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

// labelDrift has the differences in words, by Node.
type labelDrift map[string][]string

// Model is the configuration, plan or state of baremetal_node_labels.
type Model struct {
	scopeModel
	ID              *string          `tfsdk:"id"`
	Triggers        bridge.StringMap `tfsdk:"triggers"`
	Paused          *bool            `tfsdk:"paused"`
	RemoveOnDestroy *bool            `tfsdk:"remove_on_destroy"`
	Drift           labelDrift       `tfsdk:"drift"`
	Timeouts        timeouts.Value   `tfsdk:"timeouts"`
}

func (m Model) sync(reader *bridge.Reader) app.LabelSync {
	return app.LabelSync{Spec: m.spec(reader), Paused: bridge.Value(m.Paused), RemoveOnDestroy: bridge.Value(m.RemoveOnDestroy), Drift: m.Drift}
}

const maxPrefixes = 100

// scopeModel says which labels of which hosts are synced. The resource and both data sources have these attributes.
type scopeModel struct {
	bridge.HostFilterModel
	Prefixes bridge.StringList `tfsdk:"prefixes"`
}

func (m scopeModel) spec(reader *bridge.Reader) labelsync.Spec {
	at, filter := path.Root("prefixes"), m.Filter(reader)
	sync := labelsync.Spec{Namespace: filter.Namespace, Selector: filter.Selector}
	switch {
	case len(m.Prefixes) > maxPrefixes:
		reader.Reject(at, fmt.Sprintf("there are %d prefixes, and the limit is %d", len(m.Prefixes), maxPrefixes))
		return sync
	case reader.Unknown("prefixes"):
	case len(m.Prefixes) == 0:
		reader.Reject(at, `give at least one prefix, such as "example.com"`)
	case slices.Contains(m.Prefixes, nil):
		reader.Reject(at, "a prefix cannot be null")
	}
	for i, text := range m.Prefixes {
		if prefix := bridge.Parse(reader, at.AtListIndex(i), text, bridge.Checked(labelsync.CheckPrefix)); prefix != "" && !slices.Contains(sync.Prefixes, prefix) {
			sync.Prefixes = append(sync.Prefixes, prefix)
		}
	}
	return sync
}
