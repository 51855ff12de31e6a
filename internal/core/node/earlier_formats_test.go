package node

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEarlierVersionsReservationIsRead(t *testing.T) {
	for record, want := range map[string]JobKind{
		`{"inspection":{"due":true,"begun":true,"before":"2026-01-01T00:00:00+00:00"}}`: JobInspection,
		`{"preparation":{"begun":true}}`:                                                JobFirmware,
		`{"erase":{"due":"1","begun":true}}`:                                            JobFullErase,
		`{"labels":{"begun":"yes"}}`:                                                    "",
		`{"inspection":{"mode":"agent"}}`:                                               "",
	} {
		var read HostRecord
		require.NoError(t, json.Unmarshal([]byte(record), &read))
		assert.Equal(t, want, read.ReservedFor, record)
	}
}

func TestAnEarlierVersionsJobGetsItsKind(t *testing.T) {
	for stored, want := range map[string]JobKind{
		`{"step":"build","raid":{"id":"1"}}`: JobRAID,
		`{"step":"flash","flash":[{}]}`:      JobFirmware,
		`{"step":"apply","settings":"1"}`:    JobSettings,
	} {
		var read Job
		require.NoError(t, json.Unmarshal([]byte(stored), &read))
		assert.Equal(t, want, read.Kind, stored)
	}
}
