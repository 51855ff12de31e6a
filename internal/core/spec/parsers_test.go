package spec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseMAC(t *testing.T) {
	for _, text := range []string{"52:54:00:ab:cd:ef", " 52-54-00-AB-CD-EF\r\n", "5254.00ab.cdef", "525400ABCDEF"} {
		mac, err := ParseMAC(text)
		require.NoError(t, err, text)
		assert.Equal(t, "52:54:00:ab:cd:ef", mac)
	}
	for _, text := range []string{"", "52:54:00:ab:cd", "52:54:00:ab:cd:ef:01:02", "5.254E+11"} {
		_, err := ParseMAC(text)
		assert.Error(t, err, text)
	}
}

func TestParseID(t *testing.T) {
	for text, want := range map[string]ID{"infra/a.b": {"infra", "a.b"}, " a\n": {"default", "a"}} {
		id, err := ParseID(text, "default")
		require.NoError(t, err)
		assert.Equal(t, want, id)
	}
	for _, text := range []string{"", "/", "a/", "a/b/c", "A/b", "a~b", "a/" + strings.Repeat("b", MaxNameLength+1)} {
		_, err := ParseID(text, "default")
		assert.Error(t, err, text)
	}
}

func TestParseChecksum(t *testing.T) {
	sum := strings.Repeat("ab", 32)
	for _, text := range []string{sum, strings.ToUpper(sum) + "\r\n", "sha256:" + sum, sum + " *image.raw"} {
		got, err := ParseChecksum(text)
		require.NoError(t, err, text)
		assert.Equal(t, sum, got)
	}
	for _, text := range []string{"", sum[:40], "md5:" + sum, sum + "  a\n" + sum + "  b", "ftp://a/b"} {
		_, err := ParseChecksum(text)
		assert.Error(t, err, text)
	}
}

func TestImageIdentity(t *testing.T) {
	sum := strings.Repeat("a", 64)
	for name, c := range map[string]struct {
		a, b Workload
		same bool
	}{
		"mirror":            {Workload{URL: "http://a/x?sig=1", Checksum: sum}, Workload{URL: "http://b/y?sig=2", Checksum: sum, Format: "raw"}, true},
		"digest":            {Workload{URL: "http://a/x", Checksum: strings.Repeat("1", 64)}, Workload{URL: "http://a/x", Checksum: sum}, false},
		"checksum file":     {Workload{URL: "http://a/x", Checksum: "http://a/1"}, Workload{URL: "http://a/x", Checksum: "http://a/2"}, true},
		"query, no digest":  {Workload{URL: "http://a/x?v=1", Format: LiveISO}, Workload{URL: "http://a/x?v=2", Format: LiveISO}, false},
		"password":          {Workload{URL: "http://u:1@a/x", Format: LiveISO}, Workload{URL: "http://u:2@a/x", Format: LiveISO}, true},
		"pinned OCI mirror": {Workload{URL: "oci://a/x@sha256:" + sum}, Workload{URL: "oci://b/x@sha256:" + sum}, true},
		"booted or written": {Workload{URL: "http://a/x", Checksum: sum}, Workload{URL: "http://a/x", Checksum: sum, Format: LiveISO}, false},
		"custom method":     {Workload{CustomMethod: "a"}, Workload{CustomMethod: "b"}, false},
	} {
		assert.Equal(t, c.same, c.a.Identity() == c.b.Identity(), name)
	}
}

func TestRedactURLs(t *testing.T) {
	for text, want := range map[string]string{
		"Failed to fetch https://u:p@w@host/a.img?sig=abc&x=1, code 403": "Failed to fetch https://******@host/a.img?******, code 403",
		"Max retries exceeded with url: /a.img?token=abc (Caused by x)":  "Max retries exceeded with url: /a.img?****** (Caused by x)",
		"oci://registry/a@sha256:12 is gone. Why?":                       "oci://registry/a@sha256:12 is gone. Why?",
	} {
		assert.Equal(t, want, RedactURLs(text))
	}
}

func TestHintsAsIronicSpellsThem(t *testing.T) {
	hints := Hints{DeviceName: "/dev/disk/by-path/pci-1", Model: "PM9", SerialNumber: "S 1", MinSizeGigabytes: 100, Rotational: new(false)}
	assert.Equal(t, Settings{
		"by_path": "s== /dev/disk/by-path/pci-1", "model": "<in> PM9", "serial": "s== S 1", "size": ">= 100", "rotational": "false",
	}, hints.RootDevice())
	assert.Empty(t, Hints{}.RootDevice())
}

func TestBindingIsStable(t *testing.T) {
	assert.Equal(t, "58385260-e376-5ef6-b5b9-3e879d034e74", ID{"web", "web1"}.Binding(), "every released claim is bound by this derivation")
}

func TestJSONWithEscapesThatYAMLLacks(t *testing.T) {
	document, err := ParseDocument(`{"url": "http:\/\/x", "face": "\ud83d\ude00", "big": 9007199254740993}`)
	require.NoError(t, err)
	assert.Equal(t, `{"big":9007199254740993,"face":"😀","url":"http://x"}`, document.String())
}

func TestTaggedChecksumLine(t *testing.T) {
	sum, err := ParseChecksum("SHA256 (my image.raw) = " + strings.Repeat("A", 64))
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("a", 64), sum)
}
