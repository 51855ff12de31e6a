// Package imageserver asks the web servers that hold images and checksum lists, before a machine is touched.
//
// Ironic may reach a server that the provider cannot, or may have credentials for it. So only a definite answer is
// passed on, and any other is logged. Nothing of the connection to Ironic is used here.
package imageserver

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	maxRedirects = 10
)

// Checker asks for each URL once. It is safe for concurrent use, and its zero value is ready.
type Checker struct {
	// Transport carries the requests. Nil means http.DefaultTransport.
	Transport http.RoundTripper

	// lookups has a *lookup for each request.
	lookups sync.Map
}

type request struct {
	url   string
	limit int
}

type lookup struct {
	done chan struct{}
	file step.WebFile
}

// Check fails only if the context ends.
func (c *Checker) Check(ctx context.Context, q step.CheckImage) (step.ImageCheck, error) {
	image, list := c.start(ctx, request{q.URL, spec.FormatBytes}), c.start(ctx, request{q.ChecksumURL, maxListBytes})
	for _, pending := range []*lookup{image, list} {
		select {
		case <-pending.done:
		case <-ctx.Done():
			return step.ImageCheck{}, ctx.Err()
		}
	}
	return step.ImageCheck{Image: image.file, Checksums: list.file}, nil
}

func (c *Checker) start(ctx context.Context, r request) *lookup {
	stored, begun := c.lookups.LoadOrStore(r, &lookup{done: make(chan struct{})})
	l := stored.(*lookup)
	if !begun {
		go func() {
			defer close(l.done)
			if !strings.HasPrefix(r.url, "http://") && !strings.HasPrefix(r.url, "https://") {
				return
			}
			// Other claims wait for this answer, so it must outlive the one that asked first.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
			defer cancel()
			var err error
			if l.file, err = c.fetch(ctx, r); err != nil {
				tflog.Warn(ctx, spec.RedactURLs(fmt.Sprintf("%s could not be checked, and is left to Ironic: %v", r.url, withoutURL(err))))
			}
		}()
	}
	return l
}

func withoutURL(err error) error {
	var quoting *url.Error
	if errors.As(err, &quoting) {
		return quoting.Err
	}
	return err
}

func (c *Checker) following() *http.Client {
	return &http.Client{Transport: c.Transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		next.Header.Del("Referer") // it would hand the URL's signature to another server
		if len(earlier) >= maxRedirects {
			return errors.New("too many redirects")
		}
		return nil
	}}
}

func (c *Checker) notFollowing() *http.Client {
	return &http.Client{Transport: c.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// fetch returns an error for an answer that is not definite.
func (c *Checker) fetch(ctx context.Context, r request) (step.WebFile, error) {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return step.WebFile{}, err
	}
	// The byte after the limit shows whether there is more.
	get.Header.Set("Range", fmt.Sprintf("bytes=0-%d", r.limit))
	reply, err := c.following().Do(get)
	if err != nil {
		return step.WebFile{}, err
	}
	defer reply.Body.Close() //nolint:errcheck // it is only read

	status := fmt.Sprintf("%d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	switch reply.StatusCode {
	case http.StatusNotFound, http.StatusGone:
		return step.WebFile{Missing: status}, nil
	case http.StatusOK, http.StatusPartialContent:
	default:
		return step.WebFile{}, errors.New("the server answered " + status)
	}
	head, err := io.ReadAll(io.LimitReader(reply.Body, int64(r.limit)+1))
	switch {
	case err != nil:
		return step.WebFile{}, err
	case reply.Header.Get("Content-Encoding") != "":
		return step.WebFile{}, errors.New("the server sent it encoded")
	case strings.HasPrefix(http.DetectContentType(head), "text/html"):
		return step.WebFile{WebPage: true}, nil
	}
	file := step.WebFile{Found: true, Head: head, Whole: len(head) <= r.limit}
	if redirected := reply.Request.Response != nil; redirected && r.limit == spec.FormatBytes && c.redirectsHEAD(ctx, r.url) {
		file.MovedTo = spec.RedactURLs(reply.Request.URL.String())
	}
	return file, nil
}

// redirectsHEAD asks as Ironic does. A repository in front of an object store often redirects only downloads.
func (c *Checker) redirectsHEAD(ctx context.Context, address string) bool {
	head, err := http.NewRequestWithContext(ctx, http.MethodHead, address, nil)
	if err != nil {
		return false
	}
	reply, err := c.notFollowing().Do(head)
	if err != nil {
		return false
	}
	_ = reply.Body.Close() // there is none
	return reply.StatusCode/100 == 3
}
