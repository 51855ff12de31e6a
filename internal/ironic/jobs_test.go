package ironic

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/overview"
)

func TestOnlyJobsThatSucceededOrStillRunAreListed(t *testing.T) {
	assert.Equal(t, []overview.Job{
		{Activity: overview.Erasing, Began: "1", Ended: "2"}, {Activity: overview.Installing, Began: "7", Ended: "8"},
		{Activity: overview.Installing, Began: "9"},
	}, jobsIn([]eventJSON{
		{Type: "manual_cleaning_start", Text: "steps=['erase_devices']", At: "1"}, {Type: "manual_cleaning_end", At: "2"},
		{Type: "manual_cleaning_end", At: "3"},
		{Type: "deployment_start", At: "4"}, {Severity: "ERROR", At: "5"}, {Type: "deployment_end", At: "6"},
		{Type: "deployment_start", At: "7"}, {Type: "deployment_end", At: "8"},
		{Type: "deployment_start", At: "9"},
	}))
}
