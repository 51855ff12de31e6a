package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestAnApplyWaitsForAConductorThatIsDown_Long(t *testing.T) {
	// The dead conductor must keep its nodes for as long as the test takes, however slow the machine is.
	w := private(t, site.Options{Database: site.MariaDB, Config: site.Config{"conductor": {"heartbeat_timeout": "600"}}})
	s := w.workspace()
	s.apply(claimWithImage(w, 1)...)
	conductor := w.node("a").field("conductor")
	require.NoError(t, w.KillConductor(conductor))
	refusals := func() int {
		return len(slices.DeleteFunc(s.proxy.Writes(), func(r faultproxy.Request) bool { return r.Status < http.StatusInternalServerError }))
	}

	var failure string
	w.eventually("an apply to meet a refusal before its time is up", func() bool {
		s.proxy.Reset()
		_, failure, _ = strings.Cut(s.applyFails(claimWithImage(w, 2, `timeouts = { update = "8s" }`)...), "Error:")
		return refusals() > 0
	})
	assert.Contains(t, failure, "conductor")
	assert.Contains(t, failure, conductor)
	assert.NotRegexp(t, "(?i)BMC|checksum|image's", failure)

	s.proxy.Reset()
	run := s.startApply(claimWithImage(w, 2)...)
	w.eventually("more tries than the few that any other server error gets", func() bool { return refusals() > 6 })
	require.NoError(t, w.StartConductor(t.Context(), conductor))
	got := run.wait()
	require.Zero(t, got.code, got.raw)
	assert.Equal(t, 1, s.timesAccepted("rebuild"))
	s.planIsEmpty()
}

// MariaDB keeps whole seconds, and fake hardware can go through an install in less than one.
func TestReinstallsNeedNoFineClock_Long(t *testing.T) {
	w := sharedOn(t, setup{Database: site.MariaDB})
	s := w.workspace()
	s.apply(fakeHost("a"), w.claim("web", after("a"), "reprovision_trigger = 0"))
	// A request that arrives as a second begins has the best chance to end within it.
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if !asksFor("deleted")(request) && !asksFor("rebuild")(request) {
			return faultproxy.Pass()
		}
		return faultproxy.BeforeRequest(func() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) })
	})

	for round := range 10 {
		mode, verbs := "clean", map[string]int{"deleted": 1, "active": 1, "rebuild": 0}
		if round%3 == 2 {
			mode, verbs = "rebuild", map[string]int{"deleted": 0, "active": 0, "rebuild": 1}
		}
		s.proxy.Reset()
		s.apply(fakeHost("a"), w.claim("web", after("a"), fmt.Sprintf("reprovision_trigger = %d", round+1), fmt.Sprintf("reprovision_mode = %q", mode)))
		for verb, times := range verbs {
			require.Equal(t, times, s.timesAccepted(verb), "round %d: %s\n%s", round, verb, describeWrites(s.proxy))
		}
	}
	s.planIsEmpty()
}
