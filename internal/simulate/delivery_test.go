package simulate

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
)

func TestWhatAMachineGoesThroughBeforeAClaimTakesIt(t *testing.T) {
	const (
		claim   = "alice set claim.a; alice apply;"
		failed  = "world fail h1 work=burn-in; ops set host.h1 burn-in=cpu+disk; ops apply;"
		flashed = "ops set host.h1 firmware=2.2 versioned=yes; ops apply;"
	)
	told := []datacenter.EventKind{datacenter.PassedTest, datacenter.FailedTest, datacenter.Flashed, datacenter.WroteImage}
	for name, c := range map[string]struct{ steps, want string }{
		"as expected":             {"ops set host.h1 expect-gpus=2; ops apply; alice set claim.a gpus=2; alice apply", "install"},
		"short of a GPU":          {"ops set host.h1 expect-gpus=3; ops apply;" + claim, ""},
		"GPUs that are not known": {"site inspection=fast; ops set host.h1 expect-gpus=1; ops apply;" + claim, ""},
		"too few for the claim":   {"alice set claim.a gpus=3; alice apply", ""},
		"critical":                {"world overheat h1; world wait for=8s;" + claim, ""},
		"held back under a claim": {claim + "world overheat h1; ops set host.h1 expect-gpus=3; ops apply; world wait for=8s;" +
			"alice set claim.a image=v2 mode=clean; alice apply", "install, install"},

		"a burn-in runs once":    {"ops set host.h1 burn-in=cpu+disk; ops apply replan=yes; ops apply;" + claim, "pass cpu, pass disk, install"},
		"it waits for a release": {claim + "ops set host.h1 burn-in=disk; ops apply; alice destroy; bob set claim.a; bob apply; ops apply", "install, pass disk"},
		"a failure stays":        {failed + "ops apply; ops set host.h1 burn-in=; ops apply;" + claim, "fail cpu"},
		"a failure is repaired":  {failed + "ops set host.h1 retest=1; ops apply;" + claim, "fail cpu, pass cpu, pass disk, install"},
		"a killed run":           {"ops set host.h1 burn-in=disk; ops apply die=w6+; world wait for=30s; ops apply", "pass disk"},
		"one with no history":    {"site history=no; ops set host.h1 burn-in=disk; ops apply die=w6+; world wait for=30s; ops apply", "pass disk, pass disk"},
		"one with fast track":    {"site fast-track=yes; ops set host.h1 burn-in=cpu; ops apply die=w4+; world wait for=30s; ops apply", "pass cpu"},
		"an abort is no pass":    {"world stall h1 work=burn-in; ops set host.h1 burn-in=cpu timeout=5s; ops apply; person abort h1; person manage h1; world wait for=30s;" + claim, ""},
		"a take-over tests none": {"ops set host.h1 burn-in=disk; ops apply; ops2 copy host.h1; ops2 set host.h1 retest=other; ops2 apply; ops2 destroy; ops apply", "pass disk"},
		"a lost node tests none": {"ops set host.h1 burn-in=disk; ops apply; world lose-database; ops apply; ops set host.h1 unpark=1; ops apply", "pass disk"},

		"the version that it has": {"ops set host.h1 firmware=1.4.2 versioned=yes; ops apply replan=yes;" + claim, "install"},
		"another mirror":          {flashed + "ops set host.h1 mirror=2; ops apply replan=yes", "flash 2.2"},
		"a tenant's downgrade":    {flashed + claim + "world downgrade h1; alice destroy; ops apply replan=yes", "flash 2.2, install, flash 2.2"},
		"a flash at a reboot":     {claim + "ops set host.h1 on-reboot=yes;" + flashed + "alice set claim.a reboot=1; alice apply replan=yes; ops apply replan=yes", "install, flash 2.2"},
	} {
		t.Run(name, func(t *testing.T) {
			scenario, err := Parse(strings.ReplaceAll(c.steps, ";", "\n"))
			require.NoError(t, err)
			assert.Nil(t, Run(t, scenario, Options{}).Violation)
			var story []string
			inBubble(t, scenario, func(ctx context.Context, site *model) {
				require.NoError(t, newPlayer(site, scenario, newJudge(site, nil)).play(ctx, scenario))
				for _, event := range site.Events(0) {
					if event.Kind == datacenter.WroteImage {
						story = append(story, "install")
					} else if slices.Contains(told, event.Kind) {
						story = append(story, strings.NewReplacer("test burnin_", "", "bios ", "").Replace(string(event.Kind)+" "+event.Detail))
					}
				}
			})
			assert.Equal(t, c.want, strings.Join(story, ", "))
		})
	}
}
