package main

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDownStopsOnlyItsOwnProcess(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, down(t.Context(), nil), "nothing has ever run here")

	sleeper := exec.CommandContext(t.Context(), "sleep", "60")
	require.NoError(t, sleeper.Start())
	ours := daemon{PID: sleeper.Process.Pid, Birth: birth(sleeper.Process.Pid)}
	require.NoError(t, os.Mkdir(labDir, 0o755))

	require.NoError(t, writeJSON(daemonPath, daemon{PID: ours.PID, Birth: "an earlier process with the same ID"}))
	require.NoError(t, down(t.Context(), nil))
	assert.True(t, ours.alive())
	assert.NoFileExists(t, daemonPath)

	require.NoError(t, writeJSON(daemonPath, ours))
	require.NoError(t, down(t.Context(), nil))
	assert.EqualError(t, sleeper.Wait(), "signal: terminated")
}
