package app

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func TestAnImportLastsUntilAnUpdateSucceeds(t *testing.T) {
	planned := Memory{OpenImport: 1}
	for range 5 {
		planned = Memory{}.RefreshedFrom(planned)
	}
	assert.True(t, planned.JustImported())
	for failure, lasts := range map[*step.Failure]bool{nil: false, {Kind: step.Refused}: true} {
		assert.Equal(t, lasts, Memory{}.RefreshedFrom(Memory{}.UpdatedFrom(planned, failure)).JustImported())
		assert.False(t, Memory{}.UpdatedFrom(Memory{}, failure).JustImported())
	}
}
