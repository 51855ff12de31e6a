package sim

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// chosen returns the physical disk that the agent picks with these hints, or -1.
func chosen(t *testing.T, server *Server, encoded string) int {
	t.Helper()
	var given hints
	require.NoError(t, json.Unmarshal([]byte(encoded), &given))
	device, err := given.choose(server.blockDevices())
	if err != nil {
		return -1
	}
	return device.holder
}

func TestHintsChooseADisk(t *testing.T) {
	const none = -1
	server := &Server{disks: newDisks(Options{Name: "a", Number: 1})}
	for encoded, want := range map[string]int{
		`{}`:                                            0,
		`{"name": "s== /dev/sdb"}`:                      1,
		`{"serial": "a-disk1"}`:                         1,
		`{"serial": "Lab_HDD_2000_a-disk1"}`:            1,
		`{"wwn": "0x6000000000000101"}`:                 1,
		`{"wwn": "0x60000000000001010000000000000002"}`: 1,
		`{"size": ">= 500"}`:                            1,
		`{"size": 240}`:                                 0,
		`{"model": "<in> hdd 2000"}`:                    1,
		`{"hctl": "<or> 9:9:9:9 <or> 0:0:1:0"}`:         1,
		`{"rotational": true}`:                          1,
		`{"rotational": false, "size": "> 240"}`:        none,
		`{"colour": "red"}`:                             none,
	} {
		assert.Equal(t, want, chosen(t, server, encoded), encoded)
	}
}

func TestDiskNamesChangeBetweenBoots(t *testing.T) {
	unequal := &Server{disks: newDisks(Options{Name: "a"})}
	equal := &Server{disks: newDisks(Options{Name: "a", Hardware: Hardware{EqualDisks: true}})}
	for boot, sda := range []int{0, 1, 0} {
		unequal.ramdiskBoots, equal.ramdiskBoots = boot+1, boot+1
		assert.Equal(t, sda, chosen(t, unequal, `{"name": "/dev/sda"}`))
		assert.Equal(t, 0, chosen(t, unequal, `{}`), "the smallest, whatever its name")
		assert.Equal(t, sda, chosen(t, equal, `{}`), "the first by name")
		assert.Equal(t, 1, chosen(t, equal, `{"serial": "a-disk1"}`))
	}
}
