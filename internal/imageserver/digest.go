package imageserver

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

const (
	// maxHashTime bounds the download of an image. So does a quarter of the run's time, which leaves the rest for the install.
	maxHashTime = 15 * time.Minute
	// stallTime is how long a download may go without data, and how long it runs before its speed is judged.
	stallTime = 30 * time.Second
)

var hashers = map[spec.ChecksumType]func() hash.Hash{"md5": md5.New, "sha256": sha256.New, "sha512": sha512.New}

type hashRequest struct {
	url       string
	algorithm spec.ChecksumType
}

// hashResult has the digest of an image, or the problem that kept it from being read.
type hashResult struct{ digest, problem string }

// hashing lets one claim read an image while the others wait. Only the holder of the turn uses the result.
type hashing struct {
	turn   chan struct{}
	result hashResult
}

// digest reads each image once. If the claim that reads it is interrupted, the next one begins again.
func (c *Checker) digest(ctx context.Context, r hashRequest) (hashResult, error) {
	h := c.hashingFor(r)
	select {
	case h.turn <- struct{}{}:
		defer func() { <-h.turn }()
	case <-ctx.Done():
		return hashResult{}, ctx.Err()
	}
	if h.result != (hashResult{}) {
		return h.result, nil
	}
	switch digest, err := c.hash(ctx, r); {
	case ctx.Err() != nil:
		return hashResult{}, ctx.Err()
	case err != nil:
		h.result.problem = leaveToIronic(ctx, r.url, err)
	default:
		h.result.digest = digest
	}
	return h.result, nil
}

func (c *Checker) hashingFor(r hashRequest) *hashing {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hashes == nil {
		c.hashes = map[hashRequest]*hashing{}
	}
	if c.hashes[r] == nil {
		c.hashes[r] = &hashing{turn: make(chan struct{}, 1)}
	}
	return c.hashes[r]
}

// hash streams the image through the algorithm, and keeps nothing of it.
func (c *Checker) hash(ctx context.Context, r hashRequest) (string, error) {
	pace := &pace{started: time.Now(), allowed: maxHashTime}
	if deadline, limited := ctx.Deadline(); limited {
		pace.allowed = min(pace.allowed, time.Until(deadline)/4)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, pace.allowed, pace.tooSlow())
	defer cancel()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	pace.stall = time.AfterFunc(stallTime, func() { abort(errors.New("the download stalled")) })
	defer pace.stall.Stop()

	reply, err := c.send(ctx, http.MethodGet, r.url, http.Header{})
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), err)
	}
	defer reply.Body.Close() //nolint:errcheck // it is only read
	switch {
	case reply.StatusCode != http.StatusOK:
		return "", unexpected(reply)
	case isEncoded(reply):
		return "", errEncoded
	}
	hasher := hashers[r.algorithm]()
	pace.total = reply.ContentLength
	if _, err := io.Copy(io.MultiWriter(hasher, pace), reply.Body); err != nil {
		return "", cmp.Or(context.Cause(ctx), err)
	}
	return hex.EncodeToString(hasher.Sum(nil)), nil
}

// pace watches a download, and ends it as soon as its speed shows that it will not finish in time.
type pace struct {
	started time.Time
	allowed time.Duration
	stall   *time.Timer
	// total is negative if the server did not tell the size.
	read, total int64
}

func (p *pace) Write(chunk []byte) (int, error) {
	p.stall.Reset(stallTime)
	p.read += int64(len(chunk))
	if spent := time.Since(p.started); spent >= stallTime && spent.Seconds()*float64(p.total) > p.allowed.Seconds()*float64(p.read) {
		return 0, p.tooSlow()
	}
	return len(chunk), nil
}

func (p *pace) tooSlow() error {
	return fmt.Errorf("the download would take more than %s", p.allowed.Round(time.Second))
}
