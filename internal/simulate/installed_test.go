package simulate

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAnnouncedInstallThatLacksItsConfigDriveIsReportedAsReplaced(t *testing.T) {
	const noWipeIsOwed = "site hosts=1 cleaning=disabled; staff set claim.a;"
	for name, c := range map[string]struct {
		steps    string
		replaced bool
	}{
		"the claim's own deploy": {"staff apply die=w5+; world wait for=2s; staff apply", false},
		"a deploy by hand":       {"staff apply die=w5; person deploy-prepared h1; staff apply", true},
		"a live ISO has none":    {"staff set claim.a image=live.iso; staff apply", false},
	} {
		t.Run(name, func(t *testing.T) {
			n := nodeAfter(t, noWipeIsOwed+c.steps)
			assert.NotNil(t, n.Claim.Installed)
			assert.Equal(t, c.replaced, n.SystemReplaced())
		})
	}
}
