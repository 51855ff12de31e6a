package sim

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHintsChooseADisk(t *testing.T) {
	const none = -1
	disks := newDisks(Options{Name: "a", Number: 1})
	for encoded, want := range map[string]int{
		`{}`:                                     0,
		`{"name": "s== /dev/sdb"}`:               1,
		`{"serial": "a-disk1"}`:                  1,
		`{"size": ">= 500"}`:                     1,
		`{"size": 240}`:                          0,
		`{"model": "<in> hdd 2000"}`:             1,
		`{"hctl": "<or> 9:9:9:9 <or> 0:0:1:0"}`:  1,
		`{"rotational": true}`:                   1,
		`{"rotational": false, "size": "> 240"}`: none,
		`{"colour": "red"}`:                      none,
	} {
		var given hints
		require.NoError(t, json.Unmarshal([]byte(encoded), &given))
		got, err := given.choose(disks)
		if err != nil {
			got = none
		}
		assert.Equal(t, want, got, encoded)
	}
}
