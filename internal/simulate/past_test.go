package simulate

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// nodeAfter plays the steps, which semicolons separate, and reads the node of the first host.
func nodeAfter(t *testing.T, steps string) (n *node.Node) {
	t.Helper()
	scenario, err := Parse(strings.ReplaceAll(steps, ";", "\n"))
	require.NoError(t, err)
	inBubble(t, scenario, func(ctx context.Context, site *model) {
		p := newPlayer(site, scenario, newJudge(site, nil))
		require.NoError(t, p.play(ctx, scenario))
		p.start(ctx, p.actors[operator], Step{}, func(ctx context.Context, r *process) {
			n, err = ironic.New(ironic.Config{Endpoint: site.Endpoint(), Transport: r}).Node(ctx, "infra~h1")
		})
	})
	require.NoError(t, err)
	return n
}

// pastAfter plays the steps on one host, and gives that host's past in words.
func pastAfter(t *testing.T, steps string) (events []string) {
	t.Helper()
	n := nodeAfter(t, steps)
	assert.NotContains(t, n.Past, secretWord)
	for _, event := range n.History() {
		events = append(events, strings.TrimSpace(fmt.Sprint(event.Kind, " ", event.Claim, event.Mode, strings.TrimSuffix(imageName(event.Image), "."))))
	}
	return events
}

func TestAHostsPastOutlastsItsClaims(t *testing.T) {
	const claimed = "alice set claim.a; alice apply;"
	first := []string{"claim alice/a", "erase full", "install v1"}
	for name, c := range map[string]struct {
		steps string
		want  []string
	}{
		"a hand-over":       {claimed + "alice destroy; bob set claim.a image=v2; bob apply", append(first, "erase full", "claim bob/a", "install v2")},
		"a clean reinstall": {claimed + "alice set claim.a image=v2 mode=clean; alice apply", append(first, "erase metadata", "install v2")},
		"a release that is killed after its undeploy": {claimed + "alice destroy die=w6+; world wait; alice apply", append(first, "erase full")},
		"the operator's erase":                        {claimed + "alice destroy; ops set host.h1 erase=1 erase-mode=metadata; ops apply", append(first, "erase full", "erase metadata")},
		"no cleaning":                                 {"site cleaning=disabled;" + claimed + "alice destroy", []string{"claim alice/a", "install v1"}},
		"an erase that fails":                         {claimed + "world fail h1 work=erase; alice destroy", first},
		"another tool's undeploy":                     {claimed + "person undeploy h1; bob set claim.a; bob apply", []string{"gap", "erase full", "claim bob/a", "erase full", "install v1"}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, pastAfter(t, c.steps)) })
	}
}

func TestALongPastKeepsItsClaimAndItsLastTwentyEvents(t *testing.T) {
	steps := ""
	for i := range 30 {
		steps += fmt.Sprintf("alice set claim.a image=v%d; alice apply;", i)
	}
	want := []string{"claim alice/a", "erase full", "gap"}
	for i := 9; i < 30; i++ {
		want = append(want, fmt.Sprintf("install v%d", i))
	}
	assert.Equal(t, want, pastAfter(t, steps))
}
