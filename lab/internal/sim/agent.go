package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"time"
)

const (
	// Ironic holds the node's lock for a second after it turns the power on, and
	// would ignore an earlier call.
	bootTime = 1100 * time.Millisecond
	// Calls follow each command closely, then thin out: they cost Ironic CPU.
	shortestPause = 100 * time.Millisecond
	longestPause  = 3 * time.Second
	// A busy Ironic queues every heartbeat for the node's lock, ahead of real work.
	// Pausing for a multiple of its response time lets that queue drain.
	pausePerResponseTime = 8
	// As in the real agent, a call that Ironic never answers does not end the heartbeats.
	callTimeout = time.Minute

	agentVersion = "10.2.0"
	// The first versions with agent tokens and with inspection inside Ironic.
	heartbeatAPIVersion  = "1.62"
	inspectionAPIVersion = "1.84"
	// maskedToken is what a lookup returns once the token has been handed out.
	maskedToken = "******"
)

// agent stands in for ironic-python-agent during one boot of the ramdisk.
type agent struct {
	server *Server
	medium *medium
	// progress is signalled when a command ends, to bring the next heartbeat forward.
	progress chan struct{}
	steps    sync.WaitGroup

	// nodeUUID and inspected belong to the goroutine that calls Ironic.
	nodeUUID  string
	inspected bool

	mu       sync.Mutex
	token    string
	commands []command
}

func (s *Server) startAgentLocked(booted *medium) {
	ctx, stop := context.WithCancel(context.Background())
	s.stopAgent = stop
	s.ramdiskBoots++
	a := &agent{server: s, medium: booted, progress: make(chan struct{}, 1), token: booted.parameters["ipa-agent-token"]}
	s.agents.Go(func() { a.run(ctx) })
}

func (a *agent) run(ctx context.Context) {
	defer a.steps.Wait()
	api := httptest.NewServer(a.handler(ctx))
	defer api.Close()

	select {
	case <-ctx.Done():
		return
	case <-time.After(bootTime):
	}
	for pause := shortestPause; ; {
		faults, faultsChanged := a.server.currentFaults()
		called := time.Now()
		if !faults.StallAgent {
			// Like the real agent, this one outlasts a locked node or an outage by trying again.
			_ = a.callIronic(ctx, api.URL)
		}
		pause = min(max(pause, pausePerResponseTime*time.Since(called)), longestPause)
		select {
		case <-ctx.Done():
			return
		case <-faultsChanged:
			pause = shortestPause
		case <-a.progress:
			pause = shortestPause
			// Ironic is still holding the lock under which it sent the command.
			time.Sleep(shortestPause)
		case <-time.After(pause):
			pause = pause * 3 / 2
		}
	}
}

func (a *agent) callIronic(ctx context.Context, callbackURL string) error {
	_, toldToInspect := a.medium.parameters["ipa-inspection-callback-url"]
	// A ready-made ISO is not told why it was booted, so it offers its inventory
	// until Ironic takes it or sends a command.
	if !a.inspected && (toldToInspect || !a.medium.builtByIronic() && len(a.commandList()) == 0) {
		err := a.sendInventory(ctx)
		a.inspected = err == nil
		if toldToInspect {
			return err
		}
	}
	// The agent goes on after an inspection. With fast track, Ironic leaves it running and gives it the next job.
	if a.nodeUUID == "" {
		if err := a.lookUp(ctx); err != nil {
			return err
		}
	}
	heartbeat := object{"callback_url": callbackURL, "agent_token": a.currentToken(), "agent_version": agentVersion}
	return a.send(ctx, http.MethodPost, "/v1/heartbeat/"+a.nodeUUID, heartbeatAPIVersion, heartbeat, nil)
}

// identity tells Ironic which node is calling. On real hardware it could also go
// by the BMC's address, but here all share one, so the ISO's name stands in.
func (a *agent) identity() url.Values {
	query := url.Values{}
	if uuid := a.medium.nodeUUID(); uuid != "" {
		query.Set("node_uuid", uuid)
	}
	return query
}

type lookupReply struct {
	Node struct {
		UUID string `json:"uuid"`
	} `json:"node"`
	Config struct {
		AgentToken string `json:"agent_token"`
	} `json:"config"`
}

func (a *agent) lookUp(ctx context.Context) error {
	query := a.identity()
	query.Set("addresses", a.server.lookupAddresses())
	var reply lookupReply
	if err := a.send(ctx, http.MethodGet, "/v1/lookup?"+query.Encode(), heartbeatAPIVersion, nil, &reply); err != nil {
		return err
	}
	a.nodeUUID = reply.Node.UUID
	if token := reply.Config.AgentToken; token != maskedToken {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.token = token
	}
	return nil
}

func (a *agent) sendInventory(ctx context.Context) error {
	path := "/v1/continue_inspection?" + a.identity().Encode()
	return a.send(ctx, http.MethodPost, path, inspectionAPIVersion, a.server.asRecorded(a.server.inspectionReport(a.medium)), nil)
}

func (a *agent) send(ctx context.Context, method, path, version string, body object, reply *lookupReply) error {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, a.server.options.IronicEndpoint+path, &encoded)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-OpenStack-Ironic-API-Version", version)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	if reply == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(reply)
}

func (a *agent) currentToken() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.token
}
