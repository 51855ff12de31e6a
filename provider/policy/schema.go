package policy

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

func resourceSchema() schema.Schema {
	const replaces = "A change replaces the policy."
	return schema.Schema{
		MarkdownDescription: "Lets claims of other namespaces bind the hosts of this one. One matching policy is enough. It is " +
			"consulted only when a claim binds or detaches a host or moves to another namespace, so changing or destroying it never evicts a claim. The provider " +
			"enforces it, not Ironic: it stops mistakes, not somebody who holds Ironic credentials.",
		Attributes: bridge.Attributes{
			"id":        bridge.IDAttribute(),
			"exists":    bridge.ExistsAttribute(),
			"name":      bridge.RequiredString("A lower-case DNS name. " + replaces),
			"namespace": bridge.NamespaceAttribute("It is the namespace of the hosts. " + replaces),
			"host_claim_namespaces": bridge.OptionalObject("The namespaces whose claims are admitted. All parts that are given must hold, so "+
				"`{}` admits all. Left out, it admits nobody.", bridge.Attributes{
				"names":        bridge.OptionalStrings("The namespace must be one of these. An empty list is refused, as it would admit all."),
				"name_matches": bridge.OptionalString("A regular expression (RE2) that must match somewhere in its name. Anchor it with `^` and `$`."),
				"has_labels": bridge.OptionalObjects("Labels that its `baremetal_namespace` must have.", bridge.Attributes{
					"name":  bridge.RequiredString("The label."),
					"value": bridge.OptionalString("Its value. Defaults to any."),
				}),
			}),
			"host_selector": hostRulesAttribute(),
			"max_hosts": bridge.OptionalNumber("How many of the hosts that it grants each admitted namespace may hold, counting those that are " +
				"being reinstalled or released. Defaults to any number. Another policy that grants the same host can allow more. A lower " +
				"number evicts nobody, and `0` only stops new claims."),
			"allows_detached_mode": bridge.BoolWithDefault(false, "Lets the admitted claims set `detached`."),
		},
	}
}

func hostRulesAttribute() schema.Attribute {
	return bridge.OptionalObject("Which hosts of the policy's namespace it grants. Defaults to all.", bridge.Attributes{
		"match_labels": bridge.OptionalMap("Labels that the host must have."),
		"match_expressions": bridge.OptionalObjects("Conditions on the host's labels, which must all hold.", bridge.Attributes{
			"key":      bridge.RequiredString("The label."),
			"operator": bridge.RequiredString("`In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt`, `Lt`, `=`, `==`, `!=` or `!`, in any letter case."),
			"values":   bridge.OptionalStrings("The values to compare with."),
		}),
	})
}
