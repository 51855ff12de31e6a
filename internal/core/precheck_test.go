package core_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// surroundings is the model with the answers that a forecast does without.
type surroundings struct {
	*core.Model
	image  step.ImageCheck
	owners step.MACOwners
}

func (s surroundings) Answer(ctx context.Context, q step.Question, seen *step.Observed) error {
	switch q.(type) {
	case step.CheckImage:
		seen.Image = &s.image
	case step.FindMACs:
		seen.MACOwners = s.owners
	case step.ListFleet:
		seen.Fleet = &step.Fleet{Nodes: []*node.Node{s.Node}, Fresh: true}
	default:
		return s.Model.Answer(ctx, q, seen)
	}
	return nil
}

// eachInstall runs a first install and both kinds of reinstall. A refusal must come before any write.
func (s surroundings) eachInstall(t *testing.T, change func(*claim.Spec), refusal, doubt string) {
	_, free := enrolled()
	rebuild, held := installed()
	clean := rebuild
	clean.ReprovisionMode = spec.ByCleaning
	for _, want := range []claim.Spec{testClaim(), rebuild, clean} {
		if s.Model = core.NewModel(step.Observed{Node: held}); want.HostUUID == "" {
			s.Node = free
		}
		want.Workload = spec.Workload{URL: "http://images.example/a.img?signature=hush", Checksum: "http://images.example/SUMS?signature=hush"}
		change(&want)
		outcome, failure := (&core.Reconciler{Ironic: s}).Run(t.Context(), want.Goal())
		said := string(spec.Encode(want.Doubts(outcome.Seen)))
		if refusal == "" {
			require.Nil(t, failure)
			assert.Equal(t, want.Workload.Identity(), s.Node.Installed().Identity)
		} else {
			require.ErrorContains(t, failure, refusal)
			assert.NotContains(t, failure.Error(), "hush")
			assert.Empty(t, outcome.Steps)
		}
		assert.Equal(t, doubt != "", said != "null", said)
		assert.Contains(t, said, doubt)
		assert.NotContains(t, said, "hush")
	}
}

func TestAnImageIsCheckedBeforeAnyWrite(t *testing.T) {
	digest := strings.Repeat("a", 64)
	beginning := func(text string) step.WebFile {
		return step.WebFile{Found: true, Head: append([]byte(text), make([]byte, spec.FormatBytes)...)}
	}
	list := func(text string) step.WebFile { return step.WebFile{Found: true, Whole: true, Head: []byte(text)} }
	gone, moved := step.WebFile{Missing: "404 Not Found"}, step.WebFile{Found: true, MovedTo: "http://mirror.example/b.img"}
	for name, test := range map[string]struct {
		answer         step.ImageCheck
		format         spec.ImageFormat
		checksumType   spec.ChecksumType
		skip           bool
		refusal, doubt string
	}{
		"no answer":            {format: "qcow2"},
		"missing":              {answer: step.ImageCheck{Image: gone}, refusal: "server answers 404 Not Found"},
		"missing, not checked": {answer: step.ImageCheck{Image: gone}, skip: true},
		"list missing":         {answer: step.ImageCheck{Checksums: gone}, refusal: "Correct image.checksum"},
		"not listed":           {answer: step.ImageCheck{Checksums: list(digest + "  b.img")}, refusal: "has no line for a.img"},
		"list too long":        {answer: step.ImageCheck{Checksums: beginning(digest + "  b.img\n")}},
		"listed with a tag":    {answer: step.ImageCheck{Checksums: list("SHA256 (a.img) = " + digest)}, checksumType: "sha256"},
		"another algorithm":    {answer: step.ImageCheck{Checksums: list(digest)}, checksumType: "sha512", refusal: "digest of type sha256"},
		"qcow2 called raw":     {answer: step.ImageCheck{Image: beginning("QFI\xfb")}, format: "raw", refusal: "is a qcow2 image"},
		"raw called qcow2":     {answer: step.ImageCheck{Image: beginning("")}, format: "qcow2", refusal: "does not begin as"},
		"format left open":     {answer: step.ImageCheck{Image: beginning("QFI\xfb")}},
		"redirect":             {answer: step.ImageCheck{Image: moved}},
		"redirect, old Ironic": {answer: step.ImageCheck{Image: moved, Redirects: step.FailsOnRedirects}, refusal: "redirects to " + moved.MovedTo},
		"redirect, not tried":  {answer: step.ImageCheck{Image: moved, Redirects: step.MayFailOnRedirects}, doubt: "may fail on that"},
		"redirect, new name":   {answer: step.ImageCheck{Image: moved, Checksums: list(digest + "  a.img")}, doubt: "looks for b.img"},
		"a web page":           {answer: step.ImageCheck{Image: step.WebFile{WebPage: true}}, format: "qcow2", doubt: "image's URL leads to a web page"},
		"list is a web page":   {answer: step.ImageCheck{Checksums: step.WebFile{WebPage: true}}, doubt: "checksum's URL leads to a web page"},
		"new name is listed":   {answer: step.ImageCheck{Image: moved, Checksums: list(digest + "  b.img")}},
	} {
		t.Run(name, func(t *testing.T) {
			surroundings{image: test.answer}.eachInstall(t, func(want *claim.Spec) {
				want.Workload.Format, want.Workload.ChecksumType, want.SkipImageCheck = test.format, test.checksumType, test.skip
			}, test.refusal, test.doubt)
		})
	}
}

func TestACustomDeployMayFollowARedirect(t *testing.T) {
	want := testClaim()
	want.Workload.CustomMethod = "install_coreos"
	seen := step.Observed{Image: &step.ImageCheck{Image: step.WebFile{Found: true, MovedTo: "http://mirror.example/b.img"}, Redirects: step.FailsOnRedirects}}
	assert.Nil(t, want.Precheck(seen).Action)
	assert.Empty(t, want.Doubts(seen))
}

func TestARunningSystemDoesNotNeedItsImage(t *testing.T) {
	want, n := installed()
	want.Power.RebootTrigger = "now"
	s := surroundings{Model: core.NewModel(step.Observed{Node: n}), image: step.ImageCheck{Image: step.WebFile{Missing: "410 Gone"}}}
	outcome, failure := (&core.Reconciler{Ironic: s}).Run(t.Context(), want.Goal())
	require.Nil(t, failure)
	assert.Nil(t, outcome.Seen.Image)
}

func TestAHoldStopsEveryInstallBeforeAnyWrite(t *testing.T) {
	_, free := enrolled()
	rebuild, held := installed()
	rebuild.Workload = testImage("2")
	clean := rebuild
	clean.ReprovisionMode = spec.ByCleaning
	for _, test := range []struct {
		want claim.Spec
		node *node.Node
	}{{testClaim(), free}, {rebuild, held}, {clean, held}} {
		s := surroundings{Model: core.NewModel(step.Observed{Node: step.Accepted(test.node, step.AddTrait{Trait: node.HoldTrait("fence")})})}
		outcome, failure := (&core.Reconciler{Ironic: s}).Run(t.Context(), test.want.Goal())
		assert.ErrorContains(t, failure, "ower hold")
		assert.Empty(t, outcome.Steps)
	}
}

func TestARebuildOntoADiskThatWasNeverSeenGetsAWarning(t *testing.T) {
	want, n := installed()
	n.Host.Hardware = &spec.Hardware{Storage: []spec.Disk{{Name: "/dev/sda", SerialNumber: "S1", SizeBytes: 1 << 40}}}
	want.RootDeviceHints = spec.Hints{SerialNumber: "S2"}
	assert.Empty(t, want.Doubts(step.Observed{Node: n}), "nothing is installed")
	want.Workload = testImage("2")
	assert.Len(t, want.Doubts(step.Observed{Node: n}), 1)
	want.RootDeviceHints.SerialNumber = "S1"
	assert.Empty(t, want.Doubts(step.Observed{Node: n}))
}

func linkWith(t *testing.T, kind, mac string) spec.Document {
	document, err := spec.ParseDocument(`{"links": [{"id": "a", "type": "` + kind + `", "ethernet_mac_address": "` + mac + `"}]}`)
	require.NoError(t, err)
	return document
}

func TestMACAddressesAreCheckedBeforeAnyWrite(t *testing.T) {
	const mac = "52:54:00:00:00:0b"
	other, own := step.MACOwner{UUID: "other", Label: "infra/b"}, step.MACOwner{UUID: nodeUUID}
	for name, test := range map[string]struct {
		kind           string
		owners         []step.MACOwner
		refusal, doubt string
	}{
		"another host's":     {kind: "phy", owners: []step.MACOwner{other}, refusal: mac + " in network_data belongs to host infra/b"},
		"its own as well":    {kind: "phy", owners: []step.MACOwner{other, own}},
		"unknown":            {kind: "phy", doubt: mac},
		"made up for a bond": {kind: "bond"},
	} {
		t.Run(name, func(t *testing.T) {
			surroundings{owners: step.MACOwners{mac: test.owners}}.eachInstall(t, func(want *claim.Spec) {
				want.ConfigDrive.NetworkData = linkWith(t, test.kind, "52-54-00-00-00-0B")
			}, test.refusal, test.doubt)
		})
	}
}

func TestAClaimPrefersTheHostThatItsNetworkDataDescribes(t *testing.T) {
	var fleet []*node.Node
	for _, digit := range strings.Split("1234", "") {
		_, n := enrolled()
		n.UUID, n.Name, n.Host.BootMAC = digit, "infra~"+digit, "52:54:00:00:00:0"+digit
		fleet = append(fleet, n)
	}
	for _, n := range fleet {
		want := testClaim()
		want.ConfigDrive.NetworkData = linkWith(t, "phy", n.Host.BootMAC)
		next := claim.Next(want, step.Observed{Fleet: &step.Fleet{Nodes: fleet}, SearchedBinding: true, Image: &step.ImageCheck{}})
		assert.Equal(t, step.ReadNode{Ref: n.UUID}, next.Action)
	}
}

func TestARefusedReinstallLeavesTheHostProtected(t *testing.T) {
	want, n := installed()
	want.Protected = true
	s := surroundings{Model: core.NewModel(step.Observed{Node: want.Foresee(n).Seen.Node}), image: step.ImageCheck{Image: step.WebFile{Missing: "404"}}}
	want.Protected, want.Workload = false, testImage("2")
	_, failure := (&core.Reconciler{Ironic: s}).Run(t.Context(), want.Goal())
	require.ErrorContains(t, failure, "server answers 404")
	assert.True(t, s.Node.Protected)
}
