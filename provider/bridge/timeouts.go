package bridge

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
)

// FullEraseTime is a sentence for the timeouts of a resource that can erase in full, which takes longer than the
// default limits.
const FullEraseTime = "A default limit grows by the time of each full erase: twice the plan's estimate, and at least 72 hours."

// TimeoutsAttribute describes timeouts. limit is the default for a create, update or destroy, and exceptions are
// sentences to add to the description.
func TimeoutsAttribute(ctx context.Context, limit app.Limit, exceptions ...string) schema.Attribute {
	describe := func(operation string, limit app.Limit) string {
		return fmt.Sprintf("How long %s may take, such as `\"30s\"` or `\"2h\"`. Defaults to %.0f minutes.", operation, limit.Total.Minutes())
	}
	attribute, _ := timeouts.Attributes(ctx, timeouts.Opts{
		Create: true, CreateDescription: describe("a create", limit),
		Read: true, ReadDescription: describe("a refresh", app.ReadLimit()),
		Update: true, UpdateDescription: describe("an update", limit),
		Delete: true, DeleteDescription: describe("a destroy", limit),
	}).(schema.SingleNestedAttribute)
	for name, nested := range attribute.Attributes {
		text := nested.(schema.StringAttribute)
		text.Validators = append(text.Validators, positiveDuration{})
		attribute.Attributes[name] = text
	}
	attribute.MarkdownDescription = "Time limits. Running out of time undoes nothing, and the next apply continues. An Ironic " +
		"that has not answered at all gets one minute (30 seconds for a refresh), or the whole of a limit that is set here."
	attribute.MarkdownDescription = strings.Join(append([]string{attribute.MarkdownDescription}, exceptions...), " ")
	return attribute
}

type positiveDuration struct{}

func (positiveDuration) Description(context.Context) string { return "a time limit must be above zero" }

func (v positiveDuration) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

func (v positiveDuration) ValidateString(ctx context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if limit, err := time.ParseDuration(req.ConfigValue.ValueString()); err == nil && limit <= 0 {
		(&Reader{Diags: &resp.Diagnostics}).Reject(req.Path, v.Description(ctx))
	}
}

// TimeoutOf is the user's limit for "create", "read", "update" or "delete", or zero for the default.
func TimeoutOf(limits timeouts.Value, operation string) time.Duration {
	text, _ := limits.Attributes()[operation].(types.String)
	timeout, _ := time.ParseDuration(text.ValueString())
	return timeout
}
