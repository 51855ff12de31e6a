package spec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Released versions have stored these digests in Ironic. A change of one would reinstall hosts after an upgrade.
func TestIdentityIsStoredFormat(t *testing.T) {
	const image = "https://images.example/os.raw"
	digest := strings.Repeat("ab", 32)
	for _, test := range []struct {
		workload Workload
		identity string
	}{
		{Workload{}, ""},
		{Workload{URL: image, Checksum: digest}, "a5ddfa9aadd16dade397dc2b256abfd09dd7cde547cc8a761df2040cb7861ab6"},
		{Workload{URL: "http://mirror.example/a?sig=1", Checksum: digest, ChecksumType: "sha256", Format: "qcow2"}, "a5ddfa9aadd16dade397dc2b256abfd09dd7cde547cc8a761df2040cb7861ab6"},
		{Workload{URL: "oci://registry.example/os@sha256:" + digest}, "a5ddfa9aadd16dade397dc2b256abfd09dd7cde547cc8a761df2040cb7861ab6"},
		{Workload{URL: image, Checksum: image + ".sha256"}, "87f77a2a12273879f622d3a89c2432206b4e9ce30dfe44ece5fd36a835fca98c"},
		{Workload{URL: "https://user:password@images.example/os.raw", Checksum: image + ".md5"}, "87f77a2a12273879f622d3a89c2432206b4e9ce30dfe44ece5fd36a835fca98c"},
		{Workload{URL: image + "?sig=1", Checksum: image + ".sha256"}, "4a0571d8821b20bea6612a4e527e7a1b5f113c2dc1a4504cdc1fffdd9cf212d7"},
		{Workload{URL: "oci://registry.example/os:1"}, "c92ceed0a4349c1a30eb490f34c56df4a049585a22bf56be5404f1e9c0ba73cf"},
		{Workload{URL: image, Format: LiveISO}, "8abb110027939bc7c4db13c9ab12f55e30e0910aef1e8c43c402081ae98a854e"},
		{Workload{CustomMethod: "install"}, "af191699b12962ec0962a68e45d7a12a09c300168fa03f99e32395f579e90feb"},
		{Workload{URL: image, Checksum: digest, CustomMethod: "install"}, "c0fd1d17e2e33e49e3ba1459fd277e8013ca43de150c7eac8acb5231320da140"},
	} {
		assert.Equal(t, test.identity, test.workload.Identity(), "%#v", test.workload)
	}
}
