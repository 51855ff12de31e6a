// Package faultproxy is a reverse proxy that records the requests to a real
// Ironic and breaks the ones that a test picks.
package faultproxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	lockAttempts = 30
	lockPause    = 200 * time.Millisecond
)

// Request is one request that reached the proxy.
type Request struct {
	Method string
	Path   string
	Query  url.Values
	Body   string
	// Status is what Ironic or Answer said, even if the reply was then dropped or replaced.
	// It is zero until then, and so always when a rule sees the request.
	Status        int
	ResponseBytes int
}

// Proxy stands in front of one server.
type Proxy struct {
	// URL is the address to give to the client.
	URL string

	target    string
	server    *httptest.Server
	transport *http.Transport

	// ruleMu is apart from mu so that a rule may call Requests.
	ruleMu sync.Mutex

	mu       sync.Mutex
	rule     func(Request) Action
	requests []*Request
	withheld []withheldRequest
}

type withheldRequest struct {
	record   *Request
	incoming *http.Request
}

// Start starts a proxy for the server at the target URL, on a loopback port.
func Start(target string) *Proxy {
	proxy := &Proxy{
		target:    strings.TrimSuffix(target, "/"),
		transport: &http.Transport{DisableKeepAlives: true},
	}
	proxy.server = httptest.NewUnstartedServer(http.HandlerFunc(proxy.serve))
	// Go's client silently repeats a GET that dies on a reused connection, which
	// would hide the fault from the code under test.
	proxy.server.Config.SetKeepAlivesEnabled(false)
	proxy.server.Start()
	proxy.URL = proxy.server.URL
	return proxy
}

// SetRule sets the function that decides each request's fate; nil passes all.
// Calls to it never overlap, so it can count without a lock.
func (p *Proxy) SetRule(rule func(Request) Action) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rule = rule
}

// Requests returns the requests since the last Reset, in order of arrival.
func (p *Proxy) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	var requests []Request
	for _, request := range p.requests {
		requests = append(requests, *request)
	}
	return requests
}

// Writes returns the Requests other than GETs.
func (p *Proxy) Writes() []Request {
	return slices.DeleteFunc(p.Requests(), func(r Request) bool { return r.Method == http.MethodGet })
}

// Reset forgets the recorded requests. The rule stays.
func (p *Proxy) Reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = nil
}

// Withheld counts the requests that wait for DeliverWithheld.
func (p *Proxy) Withheld() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.withheld)
}

// DeliverWithheld sends Ironic the oldest withheld request, and returns it with Ironic's status.
func (p *Proxy) DeliverWithheld() (Request, error) {
	p.mu.Lock()
	if len(p.withheld) == 0 {
		p.mu.Unlock()
		return Request{}, errors.New("no request is withheld")
	}
	late := p.withheld[0]
	p.withheld = p.withheld[1:]
	p.mu.Unlock()

	answer, err := p.forward(late.incoming, []byte(late.record.Body))
	if err != nil {
		return Request{}, err
	}
	p.note(late.record, answer)
	return *late.record, nil
}

// Close stops the proxy, once the requests under way have ended.
func (p *Proxy) Close() {
	p.server.Close()
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

// refusedByLock looks at the text, because Ironic gives a lock no status of its own.
func (r *reply) refusedByLock() bool {
	return r.status >= http.StatusBadRequest && bytes.Contains(r.body, []byte("is locked"))
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		cutConnection()
	}
	request := &Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Body: string(body)}
	action := p.admit(request)
	if action.dropRequest {
		cutConnection()
	}
	if action.withhold {
		p.mu.Lock()
		p.withheld = append(p.withheld, withheldRequest{record: request, incoming: r.Clone(r.Context())})
		p.mu.Unlock()
		http.Error(w, "Gateway Timeout", http.StatusGatewayTimeout)
		return
	}
	if action.beforeRequest != nil {
		action.beforeRequest()
	}

	answer := action.answer
	if answer == nil {
		forward := p.forward
		if action.followsIronic() {
			forward = p.forwardPastLocks
		}
		// To the client, a server that is down looks as it would without a proxy.
		if answer, err = forward(r, body); err != nil {
			cutConnection()
		}
	}
	p.note(request, answer)

	if action.afterReply != nil {
		action.afterReply()
	}
	if action.dropReply {
		cutConnection()
	}
	if action.replacement != nil {
		answer = action.replacement
	}
	maps.Copy(w.Header(), answer.header)
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body) // The test may have killed the client.
}

func (p *Proxy) note(request *Request, answer *reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	request.Status, request.ResponseBytes = answer.status, len(answer.body)
}

func (p *Proxy) admit(request *Request) Action {
	p.mu.Lock()
	p.requests = append(p.requests, request)
	rule := p.rule
	p.mu.Unlock()
	if rule == nil {
		return Pass()
	}
	p.ruleMu.Lock()
	defer p.ruleMu.Unlock()
	return rule(*request)
}

// forwardPastLocks repeats a request that a passing lock refuses, on the node or on the database.
// Otherwise a fault that is meant to follow a write would now and then follow nothing.
func (p *Proxy) forwardPastLocks(r *http.Request, body []byte) (*reply, error) {
	for attempt := 1; ; attempt++ {
		answer, err := p.forward(r, body)
		if err != nil || attempt == lockAttempts || !answer.refusedByLock() {
			return answer, err
		}
		time.Sleep(lockPause)
	}
}

func (p *Proxy) forward(r *http.Request, body []byte) (*reply, error) {
	// A request that was sent takes effect even if its client dies meanwhile.
	ctx := context.WithoutCancel(r.Context())
	outgoing, err := http.NewRequestWithContext(ctx, r.Method, p.target+r.URL.RequestURI(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	outgoing.Header = r.Header.Clone()
	// Ironic builds its links from Host, and they must lead back through the proxy.
	outgoing.Host = r.Host
	response, err := p.transport.RoundTrip(outgoing)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	return &reply{status: response.StatusCode, header: response.Header, body: content}, err
}

// cutConnection ends the handler and closes its connection with no reply.
func cutConnection() {
	panic(http.ErrAbortHandler)
}
