package ironic

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReasonsNameNoPythonObjects(t *testing.T) {
	var none secrets
	assert.Equal(t, "NewConnectionError('Failed to establish a new connection')",
		none.redact("NewConnectionError('<urllib3.connection.HTTPConnection object at 0x7f3a1c>: Failed to establish a new connection')"))
	assert.Equal(t, "ConnectTimeoutError('Connection timed out.')",
		none.redact("ConnectTimeoutError(<urllib3.connection.HTTPSConnection object at 0x7f3a1c>, 'Connection timed out.')"))
}
