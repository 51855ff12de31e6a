package imageserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const maxRedirects = 10

// send makes one request, and follows its redirects.
func (c *Checker) send(ctx context.Context, method, address string, header http.Header) (*http.Response, error) {
	r, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	r.Header = header
	client := http.Client{Transport: c.Transport, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		next.Header.Del("Referer") // it would hand the URL's signature to another server
		if len(earlier) >= maxRedirects {
			return errors.New("too many redirects")
		}
		return nil
	}}
	return client.Do(r)
}

// download reads the beginning of a file. It returns an error for an answer that is not definite.
func (c *Checker) download(ctx context.Context, address string, limit int) (step.WebFile, error) {
	// The byte after the limit shows whether there is more.
	reply, err := c.send(ctx, http.MethodGet, address, http.Header{"Range": {fmt.Sprintf("bytes=0-%d", limit)}})
	if err != nil {
		return step.WebFile{}, err
	}
	defer reply.Body.Close() //nolint:errcheck // it is only read

	_, total, _ := strings.Cut(reply.Header.Get("Content-Range"), "/")
	switch code := reply.StatusCode; {
	case code == http.StatusNotFound, code == http.StatusGone:
		return step.WebFile{Missing: statusOf(reply)}, nil
	case (code == http.StatusUnauthorized || code == http.StatusForbidden) && spec.CarriesCredentials(address):
		return step.WebFile{Denied: statusOf(reply)}, nil
	case code == http.StatusRequestedRangeNotSatisfiable && total == "0":
		return step.WebFile{Found: true, Whole: true}, nil // an empty file has no first byte
	case code != http.StatusOK && code != http.StatusPartialContent:
		return step.WebFile{}, unexpected(reply)
	case isEncoded(reply):
		return step.WebFile{}, errEncoded
	}
	head, err := io.ReadAll(io.LimitReader(reply.Body, int64(limit)+1))
	if err != nil {
		return step.WebFile{}, err
	}
	size := max(reply.ContentLength, 0)
	if reply.StatusCode == http.StatusPartialContent {
		size, _ = strconv.ParseInt(total, 10, 64) // a server may say "*" for unknown
	}
	if len(head) <= limit && size > int64(len(head)) {
		return step.WebFile{}, errors.New("the server sent less than was asked for")
	}
	return step.WebFile{
		Found: true, Head: head, Whole: len(head) <= limit, Size: size,
		WebPage: strings.HasPrefix(http.DetectContentType(head), "text/html"),
	}, nil
}

// probe sends Ironic's HEAD request. Its answer may differ from that to a download: a signature can be for one method,
// and a repository in front of an object store often redirects only downloads.
func (c *Checker) probe(ctx context.Context, address string) (probe step.Probe, movedTo string, err error) {
	// Ironic offers these encodings, and a server that takes one up cannot tell the length.
	reply, err := c.send(ctx, http.MethodHead, address, http.Header{"Accept-Encoding": {"gzip, deflate"}})
	if err != nil {
		return step.Probe{}, "", err
	}
	_ = reply.Body.Close() // there is none
	if last := reply.Request; last != nil && last.Response != nil {
		movedTo = spec.RedactURLs(last.URL.String())
	}
	switch code := reply.StatusCode; {
	case code == http.StatusOK:
		return step.Probe{NoLength: reply.ContentLength < 0}, movedTo, nil
	case code == http.StatusRequestTimeout, code == http.StatusTooManyRequests, code >= http.StatusInternalServerError && code != http.StatusNotImplemented:
		return step.Probe{}, movedTo, unexpected(reply)
	}
	return step.Probe{Refused: statusOf(reply)}, movedTo, nil
}

var errEncoded = errors.New("the server sent it encoded")

// isEncoded reports whether the body is not the file itself. Ironic and its agent would decode it.
func isEncoded(reply *http.Response) bool {
	encoding := reply.Header.Get("Content-Encoding")
	return encoding != "" && encoding != "identity"
}

func statusOf(reply *http.Response) string {
	return fmt.Sprintf("%d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
}

func unexpected(reply *http.Response) error {
	return errors.New("the server answered " + statusOf(reply))
}

func withoutURL(err error) error {
	var quoting *url.Error
	if errors.As(err, &quoting) {
		return quoting.Err
	}
	return err
}
