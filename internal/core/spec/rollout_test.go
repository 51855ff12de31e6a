package spec

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChecksAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		" Node1.Example:022\r\n": "node1.example:22", "TCP://192.0.2.1:6443": "192.0.2.1:6443", "[2001:DB8::1]:22": "[2001:db8::1]:22",
		"192.0.2.1": "", ":22": "", "192.0.2.1:0": "", "192.0.2.1:65536": "", "192.0.2.1/24:22": "", "root@192.0.2.1:22": "", "2001:db8::1:22": "",
	} {
		address, err := ParseTCPAddress(text)
		assert.Equal(t, want, address)
		assert.Equal(t, want == "", err != nil, text)
	}
	for text, want := range map[string]time.Duration{"1H 30m": 90 * time.Minute, " 45 s\n": 45 * time.Second, "10": 0, "-1s": 0, "721h": 0} {
		duration, err := ParseDuration(text)
		assert.Equal(t, want, duration)
		assert.Equal(t, want == 0, err != nil, text)
	}
	_, err := ParseProbeURL("https://user:secret@192.0.2.1/healthz")
	require.ErrorContains(t, err, "sends no credentials")
}
