package starter

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mockPrograms puts a systemctl and a loginctl on PATH that run script. calls returns what they have been asked.
func mockPrograms(t *testing.T, script string) (calls func() string) {
	dir := t.TempDir()
	for _, name := range []string{"systemctl", "loginctl"} {
		program := "#!/bin/sh\necho " + name + ` "$@" >>"${0%/*}/calls"` + "\n" + script + "\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(program), 0o755))
	}
	t.Setenv("PATH", dir)
	return func() string {
		recorded, err := os.ReadFile(filepath.Join(dir, "calls"))
		require.NoError(t, err)
		return string(recorded)
	}
}

func TestUnitNamesTheSitesFolderAsItIs(t *testing.T) {
	site := Site{Dir: `/srv/"100%" $site`}
	assert.Contains(t, string(site.unitText(Settings{Software: "abc"}, unit{})),
		`ExecStart=/usr/bin/env --chdir "/srv/\"100%%\" $$site/software/abc" ./baremetal-site serve -site "/srv/\"100%%\" $$site"`+"\n")
}

func TestServiceIsInstalledAndRemoved(t *testing.T) {
	calls := mockPrograms(t, "")
	service := unit{name: "site.service", dir: t.TempDir(), ofUser: true}

	require.NoError(t, service.start(t.Context(), []byte("[Unit]\n")))
	assert.True(t, service.installed())
	require.NoError(t, service.remove(t.Context()))
	assert.False(t, service.installed())
	assert.Equal(t, `loginctl --no-ask-password enable-linger
systemctl --user enable site.service
systemctl --user restart site.service
systemctl --user disable --now site.service
systemctl --user daemon-reload
`, calls())
}

func TestServiceThatDoesNotStartNamesItsJournal(t *testing.T) {
	mockPrograms(t, `[ "$1" != restart ]`)
	err := unit{name: "site.service", dir: t.TempDir()}.start(t.Context(), nil)
	assert.EqualError(t, err, "the site did not start: `journalctl -e -u site.service` says why")
}

func TestSystemdIsToldThatTheSiteIsReady(t *testing.T) {
	// A socket's path must be short, and that of t.TempDir can be long.
	t.Chdir(t.TempDir())
	systemd, err := new(net.ListenConfig).ListenPacket(t.Context(), "unixgram", "notify")
	require.NoError(t, err)
	defer func() { _ = systemd.Close() }()
	t.Setenv("NOTIFY_SOCKET", "notify")

	require.NoError(t, NotifySystemd(t.Context()))
	require.NoError(t, systemd.SetReadDeadline(time.Now().Add(time.Minute)))
	message := make([]byte, 64)
	length, _, err := systemd.ReadFrom(message)
	require.NoError(t, err)
	assert.Equal(t, "READY=1", string(message[:length]))
}
