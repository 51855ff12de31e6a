package labelsync

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func (*adapter) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	all := scopeAttributes(" The labels of a prefix that is taken off the list stay on the Nodes.")
	all["id"] = bridge.ComputedString("The prefixes, joined by commas.")
	all["triggers"] = bridge.OptionalMap("Any change runs the sync. Put the hosts' labels here, so that a change to them reaches the " +
		"Nodes in the same apply, and not in the next.")
	all["paused"] = bridge.BoolWithDefault(false, "Stops the sync: nothing is read from the cluster or written to it, even by a destroy.")
	all["remove_on_destroy"] = bridge.BoolWithDefault(false, "Makes a destroy remove the labels under the prefixes from the Nodes "+
		"that are not skipped. Apply it before the destroy.")
	all["drift"] = schema.MapAttribute{
		Computed: true, ElementType: types.ListType{ElemType: types.StringType},
		MarkdownDescription: "What the last refresh found wrong, by Node. A plan shows these entries going away, and it is empty after an apply.",
	}
	all["timeouts"] = bridge.TimeoutsAttribute(ctx, app.QuickLimit())
	resp.Schema = schema.Schema{
		Version: bridge.StateVersion, Attributes: all,
		MarkdownDescription: "Gives each Kubernetes Node its host's labels under some prefixes, and removes the Node's other " +
			"labels under them. It writes nothing to Ironic, and no change to it reboots or erases a host.",
	}
}

func scopeAttributes(onChange string) bridge.Attributes {
	all := bridge.HostFilterAttributes()
	all["prefixes"] = schema.ListAttribute{
		Required: true, ElementType: types.StringType,
		MarkdownDescription: "One to 100 label prefixes. Each is the whole text before the slash: `example.com` covers " +
			"`example.com/rack`, but not `sub.example.com/rack`. Those that hold Kubernetes' own labels are refused." + onChange,
	}
	return all
}
