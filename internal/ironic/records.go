package ironic

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// RecordVersion is the format in which every record is written, and the newest that this provider reads. An earlier
// provider refuses it, and so cannot hand a host on with a lesser erase than it is owed.
const RecordVersion = 4

const (
	// extraKey is in the "extra" of a node or chassis. The others are in a node's "instance_info".
	extraKey     = "baremetal"
	claimKey     = "baremetal_claim"
	dataImageKey = "baremetal_data_image"
	rescueKey    = "baremetal_rescue"
	failureKey   = "baremetal_install_failure"
	pastKey      = "baremetal_past"
	// releaseKey holds only a revision, for as long as the node has its release lock.
	releaseKey = "baremetal_release"
	// firstSuffix follows the key of a record that has been written only once.
	firstSuffix = "_first"
)

type versioned struct {
	Version int `json:"version"`
	// Revision has one key, which is new at every write. The next write removes it first, and Ironic refuses a patch
	// that removes what is not there. So a write that arrives late, or was decided on an older record, changes nothing.
	Revision map[string]bool `json:"revision,omitempty"`
}

func newRevision() versioned {
	// Hex digits spell no word for which Ironic would mask the value.
	return versioned{RecordVersion, map[string]bool{spec.ShortDigest(rand.Text()): true}}
}

// revisionOf is zero for a record that is absent or damaged, or has no revision.
func revisionOf(raw json.RawMessage) node.Revision {
	header, _ := headerOf(raw) // a damaged record may still have a revision
	return header.revision()
}

func headerOf(raw json.RawMessage) (header versioned, err error) {
	err = json.Unmarshal(raw, &header)
	return header, err
}

func (v versioned) revision() node.Revision {
	for id := range v.Revision {
		return node.Revision{ID: id}
	}
	return node.Revision{}
}

type storedHost struct {
	versioned
	node.HostRecord
}

// storedOpaque encodes its content, because Ironic masks whatever looks like a secret in instance_info.
type storedOpaque struct {
	versioned
	// Owner is only for people who read the node.
	Owner string `json:"owner"`
	Data  string `json:"data"`
}

func encodeOpaque[T any](owner string, record T) *storedOpaque {
	return &storedOpaque{newRevision(), owner, base64.RawURLEncoding.EncodeToString(spec.Encode(record))}
}

// decodeRecord returns nil for a record that is absent.
func decodeRecord[T any](raw json.RawMessage) (*T, error) {
	record, _, err := decodeVersioned[T](raw)
	return record, err
}

func decodeVersioned[T any](raw json.RawMessage) (*T, versioned, error) {
	if raw == nil || string(raw) == "null" {
		return nil, versioned{}, nil
	}
	header, err := headerOf(raw)
	if err != nil || header.Version < 1 {
		return nil, header, errors.New("is damaged or not ours: it has no format version")
	}
	if header.Version > RecordVersion {
		return nil, header, fmt.Errorf("has format %d, from a newer provider; this one reads format %d", header.Version, RecordVersion)
	}
	var record T
	if err := json.Unmarshal(raw, &record); err != nil {
		return nil, header, fmt.Errorf("is damaged: %w", err)
	}
	return &record, header, nil
}

func decodeOpaque[T any](raw json.RawMessage) (*T, error) {
	stored, err := decodeRecord[storedOpaque](raw)
	if stored == nil {
		return nil, err
	}
	var record T
	data, err := base64.RawURLEncoding.DecodeString(stored.Data)
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	if err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	return &record, nil
}

// inInstanceInfo is a record under its key or, while there is none, its first write.
func inInstanceInfo(info object, key string) (json.RawMessage, node.Revision) {
	raw, first := info[key], info[key] == nil && info[key+firstSuffix] != nil
	if first {
		raw = info[key+firstSuffix]
	}
	return raw, node.Revision{ID: revisionOf(raw).ID, First: first}
}

func decodeRecords(n *node.Node, extra, info object) error {
	var hostErr, claimErr, imageErr, rescueErr error
	var claim, image, rescue json.RawMessage
	claim, n.Revisions.Claim = inInstanceInfo(info, claimKey)
	image, n.Revisions.DataImage = inInstanceInfo(info, dataImageKey)
	rescue, n.Revisions.Rescue = inInstanceInfo(info, rescueKey)
	n.Revisions.Release = revisionOf(info[releaseKey])
	n.Host, n.Revisions.Host, hostErr = decodeHost(extra[extraKey])
	n.Claim, claimErr = decodeClaim(claim)
	n.DataImage, imageErr = decodeDataImage(image)
	n.Rescue, rescueErr = decodeRescue(rescue)
	if reason, _ := decodeOpaque[string](info[failureKey]); reason != nil {
		n.InstallFailure = *reason
	}
	if past, _ := decodeOpaque[node.Past](info[pastKey]); past != nil {
		n.Past = *past
	}
	n.EraseSetup, _ = decodeOpaque[node.EraseSetup](info[eraseSetupKey]) // a damaged one is written again
	return errors.Join(hostErr, claimErr, imageErr, rescueErr)
}

// guard makes the patch fail unless the record at the path still has the revision.
func (p *patch) guard(path string, revision node.Revision) {
	if revision.First {
		path += firstSuffix
	}
	if revision.ID != "" {
		p.remove(path + "/revision/" + revision.ID)
	}
}

// guardByHolder makes Ironic refuse a write that arrives late, by tying it to the revision of the record of whoever holds
// the node. It is for the writes that set up an erase or take a lock, which carry no record of their own.
func (p *patch) guardByHolder(n *node.Node, u step.UpdateNode) {
	ofErase := u.EraseSetup != nil || u.EndEraseSetup || u.AutomatedClean != nil || u.DeployInterface != nil || u.InstanceUUID != nil
	if !ofErase || u.Host != nil || u.Claim != nil || u.ClearInstance {
		return
	}
	switch {
	case n.HostLocked():
		p.expect("/extra/"+extraKey, n.Revisions.Host)
	case n.ReleaseLocked():
		p.expect("/instance_info/"+releaseKey, n.Revisions.Release)
	case n.Claim != nil:
		p.expect("/instance_info/"+claimKey, n.Revisions.Claim)
	}
}

// expect is guard for a patch that leaves the record as it is.
func (p *patch) expect(path string, revision node.Revision) {
	if p.guard(path, revision); revision.ID != "" {
		p.set((*p)[len(*p)-1].Path, true)
	}
}

// releaseRevision adds a revision to instance_info when the release lock is taken, and removes it when the lock is dropped.
func (p *patch) releaseRevision(n *node.Node, u step.UpdateNode) {
	switch {
	case u.InstanceUUID == nil || u.EmptyInstanceInfo:
	case *u.InstanceUUID == n.ReleaseLock():
		p.set("/instance_info/"+releaseKey, newRevision())
	case slices.Contains(n.InstanceKeys, releaseKey):
		p.remove("/instance_info/" + releaseKey)
	}
}

// instanceRecord writes a record in instance_info, or removes it if stored is nil.
func (p *patch) instanceRecord(n *node.Node, key string, revision node.Revision, stored *storedOpaque) {
	path := "/instance_info/" + key
	p.guard(path, revision)
	placed, first := slices.Contains(n.InstanceKeys, key), slices.Contains(n.InstanceKeys, key+firstSuffix)
	if first {
		p.remove(path + firstSuffix)
	}
	switch {
	case stored != nil && (placed || first):
		p.set(path, *stored)
	case stored != nil:
		p.set(path+firstSuffix, *stored)
	case placed:
		p.remove(path)
	}
}

// formerMaxDisks is where earlier versions cut the list of disks, with no note of that.
const formerMaxDisks = 64

func decodeHost(raw json.RawMessage) (*node.HostRecord, node.Revision, error) {
	stored, header, err := decodeVersioned[node.HostRecord](raw)
	revision := header.revision()
	switch {
	case err != nil:
		return nil, revision, fmt.Errorf("the record in extra.%s %w", extraKey, err)
	case stored == nil:
		return nil, revision, nil
	case stored.Manager == "":
		return nil, revision, fmt.Errorf("the record in extra.%s is damaged: it names no manager", extraKey)
	}
	if hardware := stored.Hardware; hardware != nil && header.Version < RecordVersion && len(hardware.Storage) == formerMaxDisks {
		hardware.StorageCut = true
	}
	return stored, revision, nil
}

func decodeClaim(raw json.RawMessage) (*node.ClaimRecord, error) {
	record, err := decodeOpaque[node.ClaimRecord](raw)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the record in instance_info.%s %w", claimKey, err)
	case record != nil && record.UID == "":
		return nil, fmt.Errorf("the record in instance_info.%s is damaged: it names no claim", claimKey)
	}
	return record, nil
}

func decodeDataImage(raw json.RawMessage) (*node.DataImageRecord, error) {
	record, err := decodeOpaque[node.DataImageRecord](raw)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the record in instance_info.%s %w", dataImageKey, err)
	case record != nil && record.UID == "":
		return nil, fmt.Errorf("the record in instance_info.%s is damaged: it names no data image", dataImageKey)
	}
	return record, nil
}

func decodeRescue(raw json.RawMessage) (*node.RescueRecord, error) {
	record, err := decodeOpaque[node.RescueRecord](raw)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the record in instance_info.%s %w", rescueKey, err)
	case record != nil && record.UID == "":
		return nil, fmt.Errorf("the record in instance_info.%s is damaged: it names no rescue", rescueKey)
	}
	return record, nil
}
