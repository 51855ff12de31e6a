// Package imageserver asks the web servers that hold images and checksum lists, before a machine is touched.
//
// Ironic may reach a server that the provider cannot, or may have credentials for it. So an answer that is not
// definite is passed on as no answer, and logged. Nothing of the connection to Ironic is used here.
package imageserver

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	patience     = 10 * time.Second
	maxListBytes = 1 << 20
)

// Checker asks for each URL once. It is safe for concurrent use, and its zero value is ready.
type Checker struct {
	// Transport carries the requests. Nil means http.DefaultTransport.
	Transport http.RoundTripper

	mu      sync.Mutex
	lookups map[request]*lookup
	hashes  map[hashRequest]*hashing
}

type request struct {
	url    string
	isList bool
}

// lookup is the answer to a request. Its other fields are set before done is closed.
type lookup struct {
	done  chan struct{}
	file  step.WebFile
	probe step.Probe
}

// Check fails only if the context ends.
func (c *Checker) Check(ctx context.Context, q step.CheckImage) (step.ImageCheck, error) {
	image, list := c.start(ctx, request{url: q.URL}), c.start(ctx, request{url: q.ChecksumURL, isList: true})
	for _, pending := range []*lookup{image, list} {
		select {
		case <-pending.done:
		case <-ctx.Done():
			return step.ImageCheck{}, ctx.Err()
		}
	}
	check := step.ImageCheck{Image: image.file, Probe: image.probe, Checksums: list.file, CanHash: image.file.Found && q.Hash == ""}
	if !image.file.Found || q.Hash == "" {
		return check, nil
	}
	result, err := c.digest(ctx, hashRequest{q.URL, q.Hash})
	check.Digest, check.NotHashed = result.digest, result.problem
	return check, err
}

// CurrentDigest is the digest that the workload's image must have, or empty if that is not known here.
//
// A checksum list is read again, because it may have changed during a long rollout. Only a list that Check has read
// is asked for, so that a URL which the user keeps from the checks is left alone.
func (c *Checker) CurrentDigest(ctx context.Context, w spec.Workload) string {
	list := request{url: w.ChecksumURL(), isList: true}
	check := step.ImageCheck{Image: c.known(request{url: w.URL}), Checksums: c.known(list)}
	if !check.Checksums.Whole {
		return check.WantedDigest(w)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if current, err := c.download(ctx, list.url, maxListBytes); err == nil && current.Whole {
		check.Checksums = current
	}
	if check.Image.MovedTo != "" {
		if _, movedTo, err := c.probe(ctx, w.URL); err == nil {
			check.Image.MovedTo = movedTo
		}
	}
	return check.WantedDigest(w)
}

// known is the answer that the request has got so far, if it has been made.
func (c *Checker) known(r request) step.WebFile {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l := c.lookups[r]; l != nil {
		select {
		case <-l.done:
			return l.file
		default:
		}
	}
	return step.WebFile{}
}

func (c *Checker) start(ctx context.Context, r request) *lookup {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l := c.lookups[r]; l != nil {
		return l
	}
	if c.lookups == nil {
		c.lookups = map[request]*lookup{}
	}
	l := &lookup{done: make(chan struct{})}
	c.lookups[r] = l
	go func() {
		defer close(l.done)
		// Other claims wait for this answer, so it must outlive the one that asked first.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		l.file, l.probe = c.ask(ctx, r)
	}()
	return l
}

// ask puts Ironic's two requests to the server of an image, and its one to that of a checksum list.
func (c *Checker) ask(ctx context.Context, r request) (step.WebFile, step.Probe) {
	if !strings.HasPrefix(r.url, "http://") && !strings.HasPrefix(r.url, "https://") {
		return step.WebFile{}, step.Probe{}
	}
	limit := spec.FormatBytes
	if r.isList {
		limit = maxListBytes
	}
	file, err := c.download(ctx, r.url, limit)
	if err != nil {
		return step.WebFile{NoAnswer: leaveToIronic(ctx, r.url, err)}, step.Probe{}
	}
	if r.isList || !file.Found {
		return file, step.Probe{}
	}
	probe, movedTo, err := c.probe(ctx, r.url)
	if err != nil {
		leaveToIronic(ctx, r.url, err)
	}
	file.MovedTo = movedTo
	return file, probe
}

// leaveToIronic logs why a URL could not be checked, and returns that reason without secrets.
func leaveToIronic(ctx context.Context, address string, err error) string {
	reason := spec.RedactError(withoutURL(err).Error())
	if parsed, err := url.Parse(address); err == nil { // only the server is named, since the path of url_wo may be a secret
		tflog.Warn(ctx, fmt.Sprintf("a file on %s could not be checked, and is left to Ironic: %s", parsed.Host, reason))
	}
	return reason
}
