package acceptance

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

func TestARefreshReadsAheadAroundItsHosts(t *testing.T) { checkReadAhead(shared(t)) }

// checkReadAhead tries nodes with no shard, and nodes with one.
func checkReadAhead(w *world) {
	checkReadAheadIn(w, "ahead", nil)
	checkReadAheadIn(w, "sharded", document{"shard": w.namespace})
}

// checkReadAheadIn makes the ports in another order than their nodes, and starts the walk in the middle.
func checkReadAheadIn(w *world, name string, fields document) {
	const count, singleReads = 5, 10
	s, ctx := w.workspace(), w.t.Context()
	var uuids []string
	for i := range count {
		uuids = append(uuids, w.byHand(fmt.Sprint(w.namespace, "~", name, i), nil, fields).field("uuid"))
	}
	macs := map[string][]string{}
	for _, i := range []int{4, 0, 2, 1, 3, 2, 0, 4} {
		mac := net.HardwareAddr{2, 0, 0, 0, 0, 0}
		_, _ = rand.Read(mac[1:]) // it cannot fail
		status, _ := w.request(http.MethodPost, "/ports", document{"node_uuid": uuids[i], "address": mac.String()})
		require.Equal(w.t, http.StatusCreated, status)
		macs[uuids[i]] = append(macs[uuids[i]], mac.String())
	}

	client := ironic.New(ironic.Config{Endpoint: s.proxy.URL})
	for range singleReads {
		_, err := client.RefreshHost(ctx, uuids[0])
		require.NoError(w.t, err)
	}
	s.proxy.Reset()
	for _, i := range []int{2, 0, 1, 3, 4} {
		n, err := client.RefreshHost(ctx, uuids[i])
		require.NoError(w.t, err)
		assert.Equal(w.t, fmt.Sprint(w.namespace, "~", name, i), n.Name)
		ports, err := client.RefreshPorts(ctx, uuids[i])
		require.NoError(w.t, err)
		var found []string
		for _, port := range *ports {
			found = append(found, port.MAC)
		}
		assert.ElementsMatch(w.t, macs[uuids[i]], found)
	}
	assert.Equal(w.t, readsByKind{single: 1, ports: 1}, s.readsByKind(), "pages bring all but the first")
}
