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
	switch q := q.(type) {
	case step.CheckImage:
		answer := s.image
		if q.Hash == "" {
			answer.CanHash, answer.Digest, answer.NotHashed = answer.Digest+answer.NotHashed != "", "", ""
		}
		seen.Image = &answer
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

const zstandard = "\x28\xb5\x2f\xfd"

var partitioned = strings.Repeat("\x00", 510) + "\x55\xaa"

// beginning is a long file that begins with the text.
func beginning(text string) step.WebFile {
	return step.WebFile{Found: true, Head: append([]byte(text), make([]byte, spec.FormatBytes)...)}
}

func TestAnImageIsCheckedBeforeAnyWrite(t *testing.T) {
	digest := strings.Repeat("a", 64)
	list := func(text string) step.WebFile { return step.WebFile{Found: true, Whole: true, Head: []byte(text)} }
	gone, moved := step.WebFile{Missing: "404 Not Found"}, beginning(partitioned)
	moved.MovedTo = "http://mirror.example/b.img"
	hybridISO := beginning(partitioned + strings.Repeat("\x00", 32769-len(partitioned)) + "CD001")
	for name, test := range map[string]struct {
		answer         step.ImageCheck
		format         spec.ImageFormat
		checksumType   spec.ChecksumType
		skip           bool
		refusal, doubt string
	}{
		"no answer":             {format: "qcow2"},
		"missing":               {answer: step.ImageCheck{Image: gone}, refusal: "server answers 404 Not Found"},
		"missing, not checked":  {answer: step.ImageCheck{Image: gone}, skip: true},
		"list missing":          {answer: step.ImageCheck{Checksums: gone}, refusal: "Correct image.checksum"},
		"not listed":            {answer: step.ImageCheck{Checksums: list(digest + "  b.img")}, refusal: "has no line for a.img"},
		"list too long":         {answer: step.ImageCheck{Checksums: beginning(digest + "  b.img\n")}},
		"listed with a tag":     {answer: step.ImageCheck{Checksums: list("SHA256 (a.img) = " + digest)}, checksumType: "sha256"},
		"another algorithm":     {answer: step.ImageCheck{Checksums: list(digest)}, checksumType: "sha512", refusal: "digest of type sha256"},
		"qcow2 called raw":      {answer: step.ImageCheck{Image: beginning("QFI\xfb")}, format: "raw", refusal: "is a qcow2 image"},
		"raw called qcow2":      {answer: step.ImageCheck{Image: beginning("")}, format: "qcow2", refusal: "does not begin as"},
		"format left open":      {answer: step.ImageCheck{Image: beginning("QFI\xfb")}},
		"redirect":              {answer: step.ImageCheck{Image: moved}},
		"redirect, old Ironic":  {answer: step.ImageCheck{Image: moved, Redirects: step.FailsOnRedirects}, refusal: "redirects to " + moved.MovedTo},
		"redirect, not tried":   {answer: step.ImageCheck{Image: moved, Redirects: step.MayFailOnRedirects}, doubt: "may fail on that"},
		"redirect, new name":    {answer: step.ImageCheck{Image: moved, Checksums: list(digest + "  a.img")}},
		"a web page":            {answer: step.ImageCheck{Image: step.WebFile{WebPage: true}}, format: "qcow2", refusal: "URL leads to a web page"},
		"list is a web page":    {answer: step.ImageCheck{Checksums: step.WebFile{WebPage: true}}, refusal: "is a web page"},
		"a raw disk":            {answer: step.ImageCheck{Image: beginning(partitioned)}},
		"HEAD refused":          {answer: step.ImageCheck{Probe: step.Probe{Refused: "403 Forbidden"}}, refusal: "403 Forbidden to a HEAD request"},
		"signature expired":     {answer: step.ImageCheck{Image: step.WebFile{Denied: "403 Forbidden"}}, refusal: "may have expired"},
		"list denied":           {answer: step.ImageCheck{Checksums: step.WebFile{Denied: "403 Forbidden"}}, refusal: "Correct image.checksum"},
		"no length":             {answer: step.ImageCheck{Probe: step.Probe{NoLength: true}}},
		"empty":                 {answer: step.ImageCheck{Image: list("")}, refusal: "file is empty"},
		"a pointer to the file": {answer: step.ImageCheck{Image: list("version https://git-lfs")}, refusal: "has no partition table"},
		"xz":                    {answer: step.ImageCheck{Image: beginning("\xfd7zXZ\x00")}, format: "raw", refusal: "packed with xz"},
		"Zstandard":             {answer: step.ImageCheck{Image: beginning(zstandard), UnpacksZstandard: true}, format: "raw", refusal: "only if its conductor downloads"},
		"vmdk":                  {answer: step.ImageCheck{Image: beginning("KDMV")}, format: "vmdk", refusal: "permitted_image_formats"},
		"backing file":          {answer: step.ImageCheck{Image: beginning("QFI\xfb\x00\x00\x00\x02\x01")}, refusal: "backing file"},
		"an ISO":                {answer: step.ImageCheck{Image: hybridISO}, refusal: "is an ISO image"},
		"an ISO called raw":     {answer: step.ImageCheck{Image: hybridISO}, format: "raw"},
		"two algorithms":        {answer: step.ImageCheck{Checksums: list(digest[:32] + "  a.img\n" + digest + "  a.img")}, checksumType: "sha256"},
		"new name is listed":    {answer: step.ImageCheck{Image: moved, Checksums: list(digest + "  b.img")}},
	} {
		t.Run(name, func(t *testing.T) {
			surroundings{image: test.answer}.eachInstall(t, func(want *claim.Spec) {
				want.Workload.Format, want.Workload.ChecksumType, want.SkipImageCheck = test.format, test.checksumType, test.skip
			}, test.refusal, test.doubt)
		})
	}
}

func TestWhatAnImageNeedsDependsOnTheHost(t *testing.T) {
	local := func(_ *claim.Spec, n *node.Node) { n.DriverInfo = spec.Settings{"image_download_source": "local"} }
	live := func(want *claim.Spec, _ *node.Node) { want.Workload.Format = spec.LiveISO }
	oneGiB := func(_ *claim.Spec, n *node.Node) { n.Properties = spec.Settings{"memory_mb": "1024"} }
	smallDisk := func(_ *claim.Spec, n *node.Node) {
		n.Host.Hardware = &spec.Hardware{Storage: []spec.Disk{{Name: "/dev/sda", SizeBytes: 1 << 30}}}
	}
	noLength, large := step.Probe{NoLength: true}, beginning(partitioned)
	large.Size = 2 << 30
	for name, test := range map[string]struct {
		answer  step.ImageCheck
		change  func(*claim.Spec, *node.Node)
		refusal string
	}{
		"Zstandard by the conductor":  {step.ImageCheck{Image: beginning(zstandard), UnpacksZstandard: true}, local, ""},
		"Zstandard on an old Ironic":  {step.ImageCheck{Image: beginning(zstandard)}, local, "does not unpack"},
		"no length for the conductor": {step.ImageCheck{Probe: noLength}, local, "Content-Length"},
		"no length for a live ISO":    {step.ImageCheck{Probe: noLength}, live, "Content-Length"},
		"no length on an old Ironic":  {step.ImageCheck{Probe: noLength, AsksForSize: true}, oneGiB, "Content-Length"},
		"no length on a new Ironic":   {step.ImageCheck{Probe: noLength}, oneGiB, ""},
		"a live ISO with no MBR":      {step.ImageCheck{Image: beginning("")}, live, ""},
		"larger than the memory":      {step.ImageCheck{Image: large}, oneGiB, "1024 MiB of memory"},
		"larger than every disk":      {step.ImageCheck{Image: large}, smallDisk, "needs a disk of 2048 MiB"},
		"streamed past the memory": {step.ImageCheck{Image: large}, func(want *claim.Spec, n *node.Node) {
			oneGiB(want, n)
			want.Workload.Format = spec.RawImage
		}, ""},
		"on a RAID volume": {step.ImageCheck{Image: large}, func(want *claim.Spec, n *node.Node) {
			smallDisk(want, n)
			n.HasSoftwareRAID = true
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			want, n := installed()
			want.Workload = testImage("2")
			test.change(&want, n)
			failure, refused := want.Precheck(step.Observed{Node: n, Image: &test.answer, Driver: &step.Driver{Assumed: true}}).Action.(*step.Failure)
			if assert.Equal(t, test.refusal != "", refused, failure) && refused {
				assert.ErrorContains(t, failure, test.refusal)
			}
		})
	}
}

func TestTheDigestIsCheckedBeforeASystemIsLost(t *testing.T) {
	run := func(want claim.Spec, n *node.Node, answer step.ImageCheck) (core.Outcome, *step.Failure) {
		s := surroundings{Model: core.NewModel(step.Observed{Node: n}), image: answer}
		return (&core.Reconciler{Ironic: s}).Run(t.Context(), want.Goal())
	}
	wrong := step.ImageCheck{Digest: testImage("3").Checksum}
	for _, mode := range []spec.ReprovisionMode{spec.ByRebuild, spec.ByCleaning} {
		want, n := installed()
		want.Workload, want.ReprovisionMode = testImage("2"), mode
		outcome, failure := run(want, n, wrong)
		require.ErrorContains(t, failure, "digest is "+wrong.Digest)
		assert.Empty(t, outcome.Steps)

		_, failure = run(want, n, step.ImageCheck{Digest: want.Workload.Checksum})
		assert.Nil(t, failure)
		outcome, failure = run(want, n, step.ImageCheck{NotHashed: "the download stalled"})
		assert.Nil(t, failure)
		assert.Contains(t, string(spec.Encode(want.Doubts(outcome.Seen))), "the download stalled")

		assert.Nil(t, want.Precheck(step.Observed{Node: n, Image: &step.ImageCheck{CanHash: true}}).Action, "a plan downloads nothing")
		silent := step.Observed{Node: n, Image: &step.ImageCheck{Image: step.WebFile{NoAnswer: "no route"}}}
		assert.Equal(t, mode == spec.ByCleaning, len(want.Doubts(silent)) == 1, "only a rebuild can be undone")
	}

	_, free := enrolled()
	outcome, failure := run(testClaim(), free, wrong)
	assert.Nil(t, failure)
	assert.Empty(t, outcome.Seen.Image.Digest, "a first install has no system to lose")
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
