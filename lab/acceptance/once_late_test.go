package acceptance

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
)

// withholdEachPatchOnce answers 504 to every other PATCH, so that each gets through at its second try.
func withholdEachPatchOnce() func(faultproxy.Request) faultproxy.Action {
	patches := 0
	return func(request faultproxy.Request) faultproxy.Action {
		if request.Method == http.MethodPatch {
			if patches++; patches%2 == 1 {
				return faultproxy.Withhold()
			}
		}
		return faultproxy.Pass()
	}
}

func TestARecordThatLandsLateRepeatsNothing_Long(t *testing.T) {
	t.Parallel()
	claimWith := func(format string, lines ...string) func(*world, int) string {
		return func(w *world, round int) string { return w.claim("web", append(lines, fmt.Sprintf(format, round))...) }
	}
	for _, change := range []struct {
		name string
		// config is applied in round 1, unless the change is a create. Round 2 is the change.
		config          func(w *world, round int) string
		creates, ofHost bool
		verb            string
	}{
		{name: "create", config: claimWith("reboot_trigger = %d"), creates: true, verb: "active"},
		{name: "rebuild", config: claimWith("reprovision_trigger = %d"), verb: "rebuild"},
		{name: "clean reinstall", config: claimWith("reprovision_trigger = %d", `reprovision_mode = "clean"`), verb: "active"},
		{name: "reboot", config: claimWith("reboot_trigger = %d"), verb: "soft power off"},
		{name: "reboot of a host", ofHost: true, verb: "soft power off", config: func(_ *world, round int) string {
			return fakeHost("a", "online = true", rebootTrigger(round))
		}},
	} {
		t.Run(change.name, func(t *testing.T) {
			w := shared(t)
			s := w.workspace()
			if !change.ofHost {
				w.workspace().apply(fakeHost("a"))
			}
			if !change.creates {
				s.apply(change.config(w, 1))
			}
			s.proxy.Reset()
			s.proxy.SetRule(withholdEachPatchOnce())
			s.apply(change.config(w, 2))
			s.proxy.SetRule(nil)
			require.Equal(t, 1, s.timesAccepted(change.verb), describeWrites(s.proxy))

			require.NotZero(t, s.proxy.Withheld())
			for s.proxy.Withheld() > 0 {
				w.node("a").awaitRest() // a lock would refuse it
				late, err := s.proxy.DeliverWithheld()
				require.NoError(t, err)
				if late.Status < 300 {
					t.Logf("Ironic accepted %.200s", late.Body)
					s.planIsEmpty()
				}
			}
			s.planIsEmpty()
		})
	}
}
