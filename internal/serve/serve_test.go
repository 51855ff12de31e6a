package serve

import (
	"context"
	"os"
	"runtime/debug"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type reader struct {
	Framework
	read func(context.Context)
}

func (r reader) ReadResource(ctx context.Context, _ *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	r.read(ctx)
	return nil, nil
}

func TestContextIsLentOnlyForTheCall(t *testing.T) {
	type key struct{}
	ctx, interrupt := context.WithCancel(context.WithValue(t.Context(), key{}, "logger"))
	defer interrupt()
	var kept context.Context
	_, err := Forgetful(reader{read: func(lent context.Context) {
		assert.Equal(t, "logger", lent.Value(key{}))
		assert.NoError(t, lent.Err())
		interrupt()
		<-lent.Done()
		kept = lent
	}}).ReadResource(ctx, nil)
	require.NoError(t, err)
	assert.Nil(t, kept.Value(key{}))
}

func TestTuneLeavesTheUsersSettingsAlone(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(50))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	t.Setenv("GOMEMLIMIT", "")
	t.Setenv("GOGC", "50")
	t.Setenv("TF_LOG_SDK", "trace")
	require.NoError(t, Tune())
	assert.Equal(t, 50, debug.SetGCPercent(50))
	assert.Equal(t, "trace", os.Getenv("TF_LOG_SDK"))

	t.Setenv("GOGC", "")
	require.NoError(t, Tune())
	assert.Equal(t, gcPercent, debug.SetGCPercent(50))
}
