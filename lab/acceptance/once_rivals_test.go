package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// onlyWinner is the index of the one of two runs that succeeded. The other must give the reason.
func onlyWinner(t *testing.T, results []result, reason string) int {
	t.Helper()
	require.ElementsMatch(t, []int{0, 1}, []int{results[0].code, results[1].code}, "%s\n%s", results[0].raw, results[1].raw)
	winner := slices.IndexFunc(results, func(r result) bool { return r.code == 0 })
	_, failure, _ := strings.Cut(results[1-winner].text, "Error:")
	assert.Contains(t, failure, reason)
	return winner
}

// namesakes are two states of one manager, each with claim "web" and an image of its own.
func (w *world) namesakes() (rivals []*workspace, imageURLs []string) {
	for i := range 2 {
		url, checksum := w.AddImage(fmt.Sprint(w.namespace, "-", i))
		rivals, imageURLs = append(rivals, w.workspace().configure(w.claim("web", image(url, checksum)))), append(imageURLs, url)
	}
	return rivals, imageURLs
}

func TestOneOfTwoCreatesOfAClaimWins_Long(t *testing.T) {
	t.Parallel()
	t.Run("both bind at once", func(t *testing.T) {
		w := shared(t)
		w.workspace().apply(fakeHost("a"), fakeHost("b"))
		rivals, imageURLs := w.namesakes()

		winner := onlyWinner(t, w.applyTogether(rivals...), "already holds host")
		require.Len(t, w.boundHost(), 1)
		assert.Contains(t, w.node(w.boundHost()).field("instance_info.image_source"), imageURLs[winner]+"#")
		assert.Equal(t, 1, rivals[winner].timesAccepted("active"))
		for _, write := range acceptedWrites(rivals[1-winner].proxy) {
			assert.Contains(t, write.Path, "/traits/CUSTOM_BAREMETAL_ASKED_", "the loser may only ask whether the winner lives")
		}
		rivals[winner].planIsEmpty()
	})

	t.Run("the second begins during the install", func(t *testing.T) {
		w := shared(t)
		server := w.server("a")
		w.workspace().apply(stalledServer("a", server))
		rivals, imageURLs := w.namesakes()
		rivals[1].plan()
		rivals[1].proxy.Reset()
		first := rivals[0].startApply()
		w.node("a").await("wait call-back")
		recording := rivals[0].gateAt(anyWrite)
		logged := rivals[1].logSteps()
		second := rivals[1].start("apply", "saved.plan")
		w.eventually("the second to reach Ironic", func() bool { return len(rivals[1].proxy.Requests()) > 1 })
		server.SetFaults(sim.Faults{})
		// The first is slow to record its install, which leaves the second an idle host with an unfinished create.
		w.eventually("the install to end", recording.reached)
		w.eventually("the second to wait for the first", func() bool { return logged("wait for another apply that may be creating it") })
		w.awaitReads(rivals[1], 2)
		recording.open()

		winner := onlyWinner(t, waitForAll([]running{first, second}), "already holds host")
		require.Len(t, server.Record().Writes, 1)
		assert.Equal(t, imageURLs[winner], server.Disks()[0].Content)
		rivals[winner].planIsEmpty()
	})

	t.Run("the first is dead", func(t *testing.T) {
		w := shared(t)
		w.workspace().apply(fakeHost("a"))
		rivals, imageURLs := w.namesakes()
		rivals[0].killBefore(asksFor("active"), autoApply...)

		rivals[1].converge()
		assert.Contains(t, w.node("a").field("instance_info.image_source"), imageURLs[1]+"#")
		assert.Equal(t, 1, rivals[1].timesAccepted("active"))
	})
}

func TestOneOfTwoDataImagesWins_Long(t *testing.T) {
	w := shared(t)
	server := w.inService("a")
	w.workspace().apply(externalHost("a", server))
	isos := []string{w.AddISO(w.namespace + "-0"), w.AddISO(w.namespace + "-1")}
	rivals := []*workspace{w.workspace().configure(dataImage("cfg", "a", isos[0])), w.workspace().configure(dataImage("cfg", "a", isos[1]))}

	winner := onlyWinner(t, w.applyTogether(rivals...), "can have only one")
	assert.Equal(t, []sim.MediaEvent{inserted(isos[winner])}, server.Record().Media, "%s\n%s", describeWrites(rivals[0].proxy), describeWrites(rivals[1].proxy))
	rivals[1-winner].destroy()
	rivals[winner].planIsEmpty()
}

func patchesInstanceInfo(request faultproxy.Request) bool {
	return request.Method == http.MethodPatch && strings.Contains(request.Body, "/instance_info")
}

// Ironic answers 200 to two patches of one field that overlap, and keeps only one of them.
func TestAClaimAndADataImageTakeTurnsToWrite_Long(t *testing.T) {
	w := shared(t)
	server, claim, medium := w.inService("a"), w.workspace(), w.workspace()
	w.adopted(w.namespace+"~a", server, document{})
	claim.apply(w.claim("web"), importing("host_claim.web", w.id("a")))

	for round, order := range [][2]*workspace{{claim, medium}, {medium, claim}} {
		slow, other, iso := order[0], order[1], w.AddISO(fmt.Sprint(w.namespace, "-", round))
		claim.plan(w.claim("web", fmt.Sprintf("protected = %t", round == 0)))
		medium.plan(dataImage("cfg", w.id("a"), iso))
		other.proxy.Reset()

		inFlight := slow.gateAt(patchesInstanceInfo)
		first := slow.start("apply", "saved.plan")
		w.eventually("a patch of instance_info", inFlight.reached)
		logged := other.logSteps()
		second := other.start("apply", "saved.plan")
		w.eventually("the other to wait for the lock", func() bool { return logged("wait for another writer") })
		w.awaitReads(other, 2)
		assert.False(t, slices.ContainsFunc(other.proxy.Writes(), patchesInstanceInfo), "round %d: two patches were in flight together", round)
		inFlight.open()
		for _, got := range waitForAll([]running{first, second}) {
			require.Zero(t, got.code, got.raw)
		}

		found := w.node("a").get()
		assert.NotNil(t, found.at("instance_info.baremetal_claim"))
		assert.NotNil(t, found.at("instance_info.baremetal_data_image"))
		assert.NotContains(t, found.text("traits"), "CUSTOM_BAREMETAL_LOCK_")
		assert.Equal(t, iso, server.InsertedMedia())
		claim.planIsEmpty()
		medium.planIsEmpty()
	}
}
