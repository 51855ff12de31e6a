package starter

import (
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBadChoicesAreRefusedInOneLineBeforeAnythingIsMade(t *testing.T) {
	parent := t.TempDir()
	site := Site{Dir: filepath.Join(parent, "site")}
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(parent, link))
	const here = "127.0.0.1"
	for choices, reason := range map[Choices]string{
		{}:                                               "set ADDRESS",
		{Address: "0.0.0.0"}:                             "one IP address",
		{Address: "::"}:                                  "one IP address",
		{Address: "ironic.example"}:                      "one IP address",
		{Address: "127.0.0.1/8"}:                         "one IP address",
		{Address: "203.0.113.77"}:                        "this machine does not have the address 203.0.113.77",
		{Address: here, APIPort: "443"}:                  "from 1024 to 65535",
		{Address: here, HTTPPort: "65536"}:               "from 1024 to 65535",
		{Address: here, HTTPPort: "6385"}:                "both 6385",
		{Address: here, Kernel: "kernel"}:                "go together",
		{Address: here, Kernel: parent, Ramdisk: parent}: "KERNEL must be a file",
		{Address: here, Images: link + "-absent"}:        "must be a folder",
		{Address: here, Images: "a\nb"}:                  "control character",
		{Address: here, Images: parent}:                  "apart from the site's folder",
		{Address: here, Images: link}:                    "apart from the site's folder",
		{Address: here, Images: site.Path(ironicFolder)}: "apart from the site's folder",
	} {
		// plan is the first step of Start.
		_, _, err := site.plan(t.Context(), choices)
		require.ErrorContains(t, err, reason, "%+v", choices)
		assert.NotContains(t, err.Error(), "\n")
	}
	assert.NoDirExists(t, site.Dir)
}

func TestALaterRunKeepsWhatItDoesNotName(t *testing.T) {
	site, file := Site{Dir: t.TempDir()}, filepath.Join(t.TempDir(), "kernel")
	require.NoError(t, os.WriteFile(file, []byte("kernel"), 0o644))
	earlier := Settings{Address: netip.MustParseAddr("2001:db8::1"), APIPort: 7000, HTTPPort: 7001, Images: t.TempDir(), Kernel: file, Ramdisk: file}

	kept, err := site.choose(earlier, Choices{})
	require.NoError(t, err)
	assert.Equal(t, earlier, kept)
	assert.Equal(t, "https://[2001:db8::1]:7000", kept.Endpoint())

	reset, err := site.choose(earlier, Choices{Images: site.Path(imagesFolder), Ramdisk: "debian"})
	require.NoError(t, err)
	assert.Equal(t, Settings{Address: earlier.Address, APIPort: 7000, HTTPPort: 7001}, reset)
}

func TestAFolderWithOtherFilesIsLeftAlone(t *testing.T) {
	site := Site{Dir: t.TempDir()}
	require.NoError(t, os.WriteFile(site.Path("notes"), nil, 0o644))
	_, err := site.lockSetup(t.Context())
	assert.ErrorContains(t, err, "holds other files")
}
