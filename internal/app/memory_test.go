package app

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func TestAnImportOutlastsAFailedUpdate(t *testing.T) {
	planned := Memory{ImportAge: importRefreshes + 1}
	for failure, lasts := range map[*step.Failure]bool{nil: false, {Kind: step.Refused}: true} {
		assert.Equal(t, lasts, Memory{}.RefreshedFrom(Memory{}.UpdatedFrom(planned, failure)).JustImported())
		assert.False(t, Memory{}.UpdatedFrom(Memory{}, failure).JustImported())
	}
}
