package provider

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// timeLimit bounds one operation.
type timeLimit struct {
	total time.Duration
	// firstAnswer is shorter by default, so that a mistyped endpoint does not cost the whole limit.
	firstAnswer time.Duration
}

var (
	readLimit  = timeLimit{total: 2 * time.Minute, firstAnswer: 30 * time.Second}
	quickLimit = timeLimit{total: 10 * time.Minute, firstAnswer: time.Minute}
	// machineLimit covers a cleaning and an install on a server that takes ten minutes over each boot.
	machineLimit = timeLimit{total: 90 * time.Minute, firstAnswer: time.Minute}
	// fullEraseLimit covers two passes over a 20 TB disk that cannot erase itself.
	fullEraseLimit = timeLimit{total: 72 * time.Hour, firstAnswer: time.Minute}
)

func timeoutsAttribute(ctx context.Context, limit timeLimit, exceptions ...string) schema.Attribute {
	describe := func(operation string, limit timeLimit) string {
		return fmt.Sprintf("How long %s may take, such as `\"30s\"` or `\"2h\"`. Defaults to %.0f minutes.", operation, limit.total.Minutes())
	}
	attribute, _ := timeouts.Attributes(ctx, timeouts.Opts{
		Create: true, CreateDescription: describe("a create", limit),
		Read: true, ReadDescription: describe("a refresh", readLimit),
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
		(&configReader{diags: &resp.Diagnostics}).reject(req.Path, v.Description(ctx))
	}
}

// configured applies the user's limit for "create", "read", "update" or "delete".
func (l timeLimit) configured(limits timeouts.Value, operation string) timeLimit {
	text, _ := limits.Attributes()[operation].(types.String)
	if total, err := time.ParseDuration(text.ValueString()); err == nil {
		return timeLimit{total: total, firstAnswer: total}
	}
	return l
}
