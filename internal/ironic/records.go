package ironic

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// RecordVersion is the newest format of record that this provider reads. It writes format 1, which earlier providers
// read too, unless the record asks for something that they would silently leave out.
const RecordVersion = 2

const (
	// extraKey is in the "extra" of a node or chassis, and claimKey in a node's "instance_info".
	extraKey = "baremetal"
	claimKey = "baremetal_claim"
)

type versioned struct {
	Version int `json:"version"`
}

var currentVersion = versioned{1}

// versionOf keeps an earlier provider's claim from wiping only the metadata of a host that is to be erased fully.
func versionOf(record node.HostRecord) versioned {
	if record.FullErase {
		return versioned{2}
	}
	return currentVersion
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

func encodeOpaque[T any](owner string, record T) (storedOpaque, error) {
	data, err := json.Marshal(record)
	return storedOpaque{currentVersion, owner, base64.RawURLEncoding.EncodeToString(data)}, err
}

// decodeRecord returns nil for a record that is absent.
func decodeRecord[T any](raw json.RawMessage) (*T, error) {
	if raw == nil || string(raw) == "null" {
		return nil, nil
	}
	var header versioned
	if err := json.Unmarshal(raw, &header); err != nil || header.Version < 1 {
		return nil, errors.New("is damaged or not ours: it has no format version")
	}
	if header.Version > RecordVersion {
		return nil, fmt.Errorf("has format %d, from a newer provider; this one reads format %d", header.Version, RecordVersion)
	}
	var record T
	if err := json.Unmarshal(raw, &record); err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	return &record, nil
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

func decodeHost(raw json.RawMessage) (*node.HostRecord, error) {
	stored, err := decodeRecord[storedHost](raw)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the record in extra.%s %w", extraKey, err)
	case stored == nil:
		return nil, nil
	case stored.Manager == "":
		return nil, fmt.Errorf("the record in extra.%s is damaged: it names no manager", extraKey)
	}
	return &stored.HostRecord, nil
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
