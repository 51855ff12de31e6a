package core_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// frozen is an Ironic whose node never changes.
type frozen struct{ *core.Model }

func (frozen) Await(ctx context.Context, _ string) (*node.Node, time.Duration, error) {
	<-ctx.Done()
	return nil, 0, ctx.Err()
}

func TestAWaitForAStalledNodeShowsTheErrorAndTheWayOut(t *testing.T) {
	const cause = "Record has changed since last read in table 'nodes'"
	for name, test := range map[string]struct {
		state           node.State
		locked, stalled bool
	}{
		"given up":             {state: node.Deploying, stalled: true},
		"a conductor at work":  {state: node.Deploying, locked: true},
		"waiting for an agent": {state: node.DeployWait},
	} {
		t.Run(name, func(t *testing.T) {
			want, n := installed()
			want.Workload, n = testImage("2"), inState(n, test.state)
			n.LastError, n.Locked = cause, test.locked
			var logged string
			reconciler := core.Reconciler{
				Ironic: frozen{core.NewModel(step.Observed{Node: n})},
				Log:    func(_ context.Context, _, step string) { logged = step },
			}
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			defer cancel()
			_, failure := reconciler.Run(ctx, want.Goal())
			require.NotNil(t, failure)
			assert.Equal(t, step.TimedOut, failure.Kind)
			if !test.stalled {
				assert.Contains(t, failure.Advice, "longer timeouts")
				return
			}
			for _, text := range []string{logged, failure.Detail()} {
				assert.Contains(t, text, cause)
				assert.Contains(t, text, "restart the node's conductor")
				assert.NotContains(t, text, "timeouts")
			}
		})
	}
}
