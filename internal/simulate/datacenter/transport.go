package datacenter

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// Endpoint is a URL for Ironic. Any host but the image server's reaches it too.
const Endpoint = "http://192.0.2.1:6385"

type callerKey struct{}

// WithCaller labels the requests that are made with the context. Events carry the label.
func WithCaller(ctx context.Context, label string) context.Context {
	return context.WithValue(ctx, callerKey{}, label)
}

// As is a transport that labels every request.
func (d *Datacenter) As(label string) http.RoundTripper { return labelled{d, label} }

type labelled struct {
	site  *Datacenter
	label string
}

func (l labelled) RoundTrip(r *http.Request) (*http.Response, error) {
	exchange, err := l.site.Begin(l.label, r)
	if err != nil {
		return nil, err
	}
	return exchange.Finish(), nil
}

// RoundTrip serves a request at once, under the label of WithCaller. It fails only if the request's context has ended
// or its body cannot be read.
func (d *Datacenter) RoundTrip(r *http.Request) (*http.Response, error) {
	label, _ := r.Context().Value(callerKey{}).(string)
	return labelled{d, label}.RoundTrip(r)
}

// Exchange is a request that Ironic has received and not yet answered.
type Exchange struct {
	call    call
	request *http.Request
	// write is what is left to do.
	write handler
}

// Begin receives a request, and changes nothing. For a PATCH of a node or a chassis, it does what Ironic does before it
// takes the lock: it reads the record, judges the patch and computes the new fields. Requests that are served before
// Finish can therefore be lost. Any other request is served entirely by Finish.
func (d *Datacenter) Begin(caller string, r *http.Request) (*Exchange, error) {
	e := &Exchange{call: call{Datacenter: d, caller: caller, method: r.Method}, request: r}
	var err error
	if r.Body != nil {
		e.call.body, err = io.ReadAll(r.Body)
		_ = r.Body.Close() // it has been read
	}
	if err = errors.Join(err, r.Context().Err()); err != nil {
		return nil, err
	}
	e.call.path, e.call.query = strings.Split(strings.Trim(r.URL.Path, "/"), "/"), r.URL.Query()
	d.enter()
	defer d.leave()
	e.write = e.call.route()
	return e, nil
}

// Finish serves the request, even if its context has ended by now. Call it once.
func (e *Exchange) Finish() *http.Response {
	e.call.enter()
	defer e.call.leave()
	if e.request.URL.Host == imageHost {
		return e.call.serveFile(e.request)
	}
	answer, err := e.write()
	if err != nil {
		answer = errorReply(err)
	}
	var body []byte
	if ready, isEncoded := answer.body.(encoded); isEncoded {
		body = ready
	} else if answer.body != nil {
		body = appendValue(nil, answer.body)
	}
	return response(e.request, answer.status, http.Header{
		"Content-Type":                           {"application/json"},
		"X-Openstack-Ironic-Api-Minimum-Version": {"1.1"},
		"X-Openstack-Ironic-Api-Maximum-Version": {"1.115"},
	}, body)
}

func response(r *http.Request, status int, header http.Header, body []byte) *http.Response {
	return &http.Response{
		Status: strconv.Itoa(status) + " " + http.StatusText(status), StatusCode: status, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)), Request: r,
	}
}

type reply struct {
	status int
	body   any
}

func ok(body any) (reply, error)      { return reply{http.StatusOK, body}, nil }
func created(body any) (reply, error) { return reply{http.StatusCreated, body}, nil }

// accepted and noContent answer with no body, unless there is an error.
func accepted(err error) (reply, error)  { return reply{status: http.StatusAccepted}, err }
func noContent(err error) (reply, error) { return reply{status: http.StatusNoContent}, err }

// fault is one of Ironic's exceptions. Clients tell them apart by their words, so those are Ironic's.
type fault struct {
	status int
	text   string
}

func (f *fault) Error() string { return f.text }

func refuse(status int, format string, args ...any) error {
	return &fault{status, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error  { return refuse(http.StatusBadRequest, format, args...) }
func conflict(format string, args ...any) error { return refuse(http.StatusConflict, format, args...) }
func failure(format string, args ...any) error {
	return refuse(http.StatusInternalServerError, format, args...)
}

func notFound(kind, id string) error {
	return refuse(http.StatusNotFound, "%s %s could not be found.", kind, id)
}

func errorReply(err error) reply {
	cause := &fault{status: http.StatusInternalServerError}
	errors.As(err, &cause)
	code := "Client"
	if cause.status >= http.StatusInternalServerError {
		code = "Server"
	}
	return reply{cause.status, object{"error_message": text(object{"faultcode": code, "faultstring": err.Error(), "debuginfo": nil})}}
}

func (c *call) decode(into any) error {
	decoder := json.NewDecoder(bytes.NewReader(c.body))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil || bytes.Equal(bytes.TrimSpace(c.body), []byte("null")) {
		return invalid("Schema error: the body is not what this request takes")
	}
	return nil
}
