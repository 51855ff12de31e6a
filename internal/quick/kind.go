package quick

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Resource is a resource whose Read and ModifyPlan go through this package's functions of those names.
type Resource interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithIdentity
}

// kind is one type of resource.
type kind struct {
	newResource    func() Resource
	schema         schema.Schema
	identitySchema identityschema.Schema
	stateType      tftypes.Object
	identityType   tftypes.Type
	rules          rules
	decoded        reportCache
}

// Check says why every call about a resource would be left to the framework.
func Check(ctx context.Context, newResource func() Resource) error {
	if _, err := kindOf(ctx, newResource); err != nil {
		return fmt.Errorf("%w. The quick path does not know what the framework does with that, so plans of this resource are "+
			"slow. Do its job in the resource's ValidateConfig or ModifyPlan, or teach it to internal/quick and add it to that package's test schema", err)
	}
	return nil
}

func kindOf(ctx context.Context, newResource func() Resource) (*kind, error) {
	var (
		r         = newResource()
		metadata  resource.MetadataResponse
		described resource.SchemaResponse
		identity  resource.IdentitySchemaResponse
	)
	r.Metadata(ctx, resource.MetadataRequest{}, &metadata)
	r.Schema(ctx, resource.SchemaRequest{}, &described)
	r.IdentitySchema(ctx, resource.IdentitySchemaRequest{}, &identity)
	switch _, validated := r.(resource.ResourceWithConfigValidators); {
	case validated:
		return nil, errors.New("the resource has ConfigValidators")
	case !metadata.ResourceBehavior.MutableIdentity:
		return nil, errors.New("the resource's identity is not mutable")
	case len(described.Schema.Blocks) > 0 || described.Schema.DeprecationMessage != "":
		return nil, errors.New("the schema has Blocks or a DeprecationMessage")
	}
	all, err := rulesOf(ctx, described.Schema.Attributes)
	if err != nil {
		return nil, err
	}
	return &kind{
		newResource: newResource, schema: described.Schema, identitySchema: identity.IdentitySchema, rules: all,
		stateType: described.Schema.Type().TerraformType(ctx).(tftypes.Object), identityType: identity.IdentitySchema.Type().TerraformType(ctx),
	}, nil
}

// identity is null if the CLI has sent none.
func (k *kind) identity(encoded *tfprotov6.ResourceIdentityData) (tftypes.Value, bool) {
	if encoded == nil || encoded.IdentityData == nil {
		return tftypes.NewValue(k.identityType, nil), encoded == nil
	}
	value, err := encoded.IdentityData.Unmarshal(k.identityType)
	return value, err == nil
}

func (k *kind) copyOfIdentity(value tftypes.Value) *tfsdk.ResourceIdentity {
	return &tfsdk.ResourceIdentity{Schema: k.identitySchema, Raw: value.Copy()}
}

func (k *kind) encodeIdentity(identity *tfsdk.ResourceIdentity) (*tfprotov6.ResourceIdentityData, bool) {
	if identity == nil {
		return nil, false
	}
	encoded, err := tfprotov6.NewDynamicValue(k.identityType, identity.Raw)
	return &tfprotov6.ResourceIdentityData{IdentityData: &encoded}, err == nil
}
