package claim_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	coreclaim "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/plantest"
)

func TestTheTableOfAttributesHasEveryArgument(t *testing.T) {
	listed := coreclaim.AttributeNames(func(coreclaim.Attribute) bool { return true })
	inputs := coreclaim.AttributeNames(coreclaim.Attribute.IsInput)
	waiting := coreclaim.AttributeNames(func(a coreclaim.Attribute) bool { return a.OnChange == coreclaim.WaitsForInstall })
	var arguments []string
	var collect func(prefix string, attributes map[string]schema.Attribute)
	collect = func(prefix string, attributes map[string]schema.Attribute) {
		for name, attribute := range attributes {
			name = prefix + name
			if object, nested := attribute.(schema.SingleNestedAttribute); nested && object.Optional && !slices.Contains(listed, name) {
				collect(name+".", object.Attributes)
			} else if attribute.IsOptional() || attribute.IsRequired() {
				arguments = append(arguments, name)
				secret := attribute.IsWriteOnly() || attribute.IsSensitive()
				assert.Equal(t, slices.Contains(waiting, name) && !secret, slices.Contains(inputs, name), "whether a digest of %s is stored", name)
			}
		}
	}
	var described resource.SchemaResponse
	claim.NewResource().Schema(t.Context(), resource.SchemaRequest{}, &described)
	collect("", described.Schema.Attributes)
	assert.ElementsMatch(t, arguments, listed)
}

var corrections = map[string]string{
	"user_data_wo_version": `"2"`,
	"meta_data":            plantest.Text(`{"role": "web"}`),
	"network_data":         plantest.Text(`{"links": []}`),
	"root_device_hints":    `{"device_name": "/dev/sdb"}`,
}

func unfinishedClaim(t *testing.T) *plantest.Claim {
	c := plantest.InstallOnNewHost(t, plantest.ClaimArguments)
	c.Node.Claim.Unfinished = true
	c.Refresh()
	return c
}

func TestCorrectedDataReinstallsOnlyAnUnfinishedCreate(t *testing.T) {
	for _, name := range coreclaim.AttributeNames(coreclaim.Attribute.IsInput) {
		t.Run(name, func(t *testing.T) {
			require.Contains(t, corrections, name)
			corrected := plantest.ClaimArguments.With(plantest.Arguments{name: corrections[name]})
			unknown := plantest.ClaimArguments.With(plantest.Arguments{name: plantest.KnownAfterApply})

			c := unfinishedClaim(t)
			assert.Empty(t, c.Plan(plantest.ClaimArguments).UnknownOf(t, "install_id"))
			plan := c.Plan(corrected)
			assert.NotEmpty(t, plan.UnknownOf(t, "install_id"))
			assert.True(t, plan.WarnsOfDataLoss(), plan.Warnings)
			details := strings.Join(plan.Details, "\n")
			assert.Contains(t, details, "the change of "+name+" installs the host again")
			assert.Equal(t, name != "root_device_hints", strings.Contains(details, "Its other disks are kept"), details)
			plan = c.Plan(unknown)
			assert.NotEmpty(t, plan.UnknownOf(t, "install_id"))
			assert.True(t, plan.WarnsOfDataLoss(), plan.Warnings)

			c.Node.Claim.Installed.Inputs = nil
			c.Refresh()
			assert.Empty(t, c.Plan(corrected).UnknownOf(t, "install_id"), "an earlier release has stored no digests")
			assert.Empty(t, c.Plan(unknown).UnknownOf(t, "install_id"))

			plan = plantest.InstallOnNewHost(t, plantest.ClaimArguments).Plan(corrected)
			assert.Empty(t, plan.UnknownOf(t, "install_id"))
			assert.Contains(t, strings.Join(plan.Warnings, "\n"), "waits for the next install")
		})
	}
}

func TestTheDigestsOfInputsAreStoredFormat(t *testing.T) {
	config := plantest.ClaimArguments.With(corrections).With(plantest.Arguments{"user_data_wo": `"secret"`})
	model, reader := plantest.PlannedModel[claim.Model](t, plantest.New(t, claim.NewResource()).Plan(config))
	assert.Equal(t, map[string]string{
		"user_data_wo_version": "cc11310c456c3690", "meta_data": "5078e4d895610677", "network_data": "c18fbf192f8697e9", "root_device_hints": "baf9ffcd073e9b13",
	}, model.Spec(reader, plantest.Settings).Inputs())
}
