package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
)

const (
	scriptWorkers = 10
	scriptPoll    = 300 * time.Millisecond
)

// script is the baseline: the provider's transitions as bare requests, with no records and no checks.
type script struct{ counted }

// run enrols all hosts, then deploys, undeploys and deletes all, as an apply and a destroy do.
func (s script) run(ctx context.Context, count int) error {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = uuid.NewString()
	}
	for _, phase := range []func(i int, id string) []call{s.enrol, s.deploy, s.undeploy, s.remove} {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(scriptWorkers)
		for i, id := range ids {
			group.Go(func() error { return s.make(ctx, id, phase(i, id)) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// call is a request, and the provision or power state to wait for after it, if any.
type call struct{ method, path, body, until string }

func provision(id, verb, until, more string) call {
	return call{http.MethodPut, "/nodes/" + id + "/states/provision", fmt.Sprintf(`{"target": %q%s}`, verb, more), until}
}

func power(id, target string) call {
	return call{http.MethodPut, "/nodes/" + id + "/states/power", fmt.Sprintf(`{"target": %q}`, target), target}
}

func (script) enrol(i int, id string) []call {
	return []call{
		{method: http.MethodPost, path: "/nodes", body: fmt.Sprintf(`{"uuid": %q, "name": "raw%d", "driver": "fake-hardware"}`, id, i)},
		{method: http.MethodPost, path: "/ports", body: fmt.Sprintf(`{"node_uuid": %q, "address": "52:54:00:01:00:%02x"}`, id, i)},
		provision(id, "manage", "manageable", ""),
	}
}

func (s script) deploy(_ int, id string) []call {
	return []call{
		provision(id, "provide", "available", ""),
		{method: http.MethodPatch, path: "/nodes/" + id, body: fmt.Sprintf(`[{"op": "add", "path": "/instance_uuid", "value": %q},
			{"op": "add", "path": "/instance_info", "value": {"image_source": %q, "image_os_hash_algo": "sha256", "image_os_hash_value": %q}}]`,
			uuid.NewString(), s.ImageURL, s.ImageChecksum)},
		provision(id, "active", "active", fmt.Sprintf(`, "configdrive": {"meta_data": {"uuid": %q}}`, id)),
		power(id, "power on"), // an install leaves fake hardware without power
	}
}

func (script) undeploy(_ int, id string) []call {
	return []call{provision(id, "deleted", "available", "")}
}

func (script) remove(_ int, id string) []call {
	return []call{power(id, "power off"), {method: http.MethodDelete, path: "/nodes/" + id}}
}

func (s script) make(ctx context.Context, id string, calls []call) error {
	for _, c := range calls {
		if _, err := s.send(ctx, c); err != nil {
			return err
		}
		for reached := c.until == ""; !reached; {
			time.Sleep(scriptPoll)
			reply, err := s.send(ctx, call{method: http.MethodGet, path: "/nodes/" + id})
			if err != nil {
				return err
			}
			var node struct {
				State       string `json:"provision_state"`
				Power       string `json:"power_state"`
				Reservation string `json:"reservation"`
			}
			if err := json.Unmarshal(reply, &node); err != nil {
				return err
			}
			if strings.HasSuffix(node.State, " failed") {
				return fmt.Errorf("node %s is in state %q", id, node.State)
			}
			reached = node.Reservation == "" && (node.State == c.until || node.Power == c.until)
		}
	}
	return nil
}

func (s script) send(ctx context.Context, c call) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, c.method, s.proxy.URL+"/v1"+c.path, bytes.NewBufferString(c.body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("X-OpenStack-Ironic-API-Version", "latest")
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: %s", c.method, c.path, reply)
	}
	return reply, err
}
