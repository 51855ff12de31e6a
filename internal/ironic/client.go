// Package ironic talks to Ironic's API on behalf of the core.
//
// It turns Ironic's JSON into the core's types with secrets removed, classifies errors, retries reads, and shares
// listings and polls between the resources of one process. It never repeats a write to a node: the core decides
// again from what it then observes.
package ironic

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/imageserver"
)

// Version is the minor number of an Ironic API version.
type Version int

// API versions that matter here.
const (
	MinVersion        Version = 82
	childNodesVersion Version = 83
	firmwareVersion   Version = 86
	// DisablePowerOffVersion is the first with disable_power_off.
	DisablePowerOffVersion Version = 95
	// ramdiskAlwaysVersion is the API version of the last tested release that boots the ramdisk for every BIOS or firmware
	// step.
	ramdiskAlwaysVersion Version = 96
	healthVersion        Version = 109
	// checksSettingsVersion is the API version of Ironic 36, the first release that checks BIOS settings against its copy of
	// the registry.
	checksSettingsVersion Version = 112
	// maxVersion is the newest that is tested. A newer Ironic is asked to behave as this one.
	maxVersion Version = 115
)

func (v Version) String() string { return fmt.Sprintf("1.%d", int(v)) }

// Client is safe for concurrent use. It contacts Ironic only when first needed.
type Client struct {
	connection

	secrets   secrets
	fleet     fleet
	poller    poller
	twins     twinFinder
	registry  cached[*spec.Registry]
	drivers   keyed[cached[*step.Driver]]
	images    imageserver.Checker
	addresses addressBook
	// patching serialises this process's updates of a node, since Ironic loses concurrent writes to one field.
	patching keyed[gate]
}

// request is one call of the API. Each element of path is escaped, so that a name stays a name.
type request struct {
	method string
	path   []string
	query  url.Values
	// body and reply are the edge where JSON goes out and comes in.
	body, reply any
}

// send makes one attempt.
func (c *Client) send(ctx context.Context, r request) error {
	s, err := c.negotiate(ctx)
	if err != nil {
		return err
	}
	segments := make([]string, len(r.path))
	for i, segment := range r.path {
		segments[i] = url.PathEscape(segment)
	}
	target := s.ServiceURL(segments...)
	if len(r.query) > 0 {
		target += "?" + r.query.Encode()
	}
	_, err = s.Request(ctx, r.method, target, &gophercloud.RequestOpts{ //nolint:bodyclose // gophercloud closes it
		JSONBody: r.body, JSONResponse: r.reply,
		OkCodes: []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent},
	})
	return s.doubtAbsence(r, c.classify(err))
}

// get reads, and retries until the context ends.
func get[T any](ctx context.Context, c *Client, query url.Values, path ...string) (T, error) {
	var reply T
	err := retry(ctx, func() error {
		reply = *new(T)
		return c.send(ctx, request{method: http.MethodGet, path: path, query: query, reply: &reply})
	})
	return reply, err
}
