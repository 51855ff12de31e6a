package sim

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
)

const (
	statusRunning   = "RUNNING"
	statusSucceeded = "SUCCEEDED"
	statusFailed    = "FAILED"
)

// command is the state of something that Ironic asked for.
type command struct {
	Name   string `json:"command_name"`
	Status string `json:"command_status"`
	Result object `json:"command_result"`
	Error  object `json:"command_error"`
}

type commandRequest struct {
	Name   string `json:"name"`
	Params struct {
		Step           json.RawMessage `json:"step"`
		RescuePassword string          `json:"rescue_password"`
		Node           node            `json:"node"`
	} `json:"params"`
}

// handler serves the agent's API. Steps end with ctx, the boot, not the request.
func (a *agent) handler(ctx context.Context) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/commands/", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, object{"commands": a.commandList()})
	})
	mux.HandleFunc("POST /v1/commands/", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("agent_token") != a.currentToken() {
			writeJSON(w, http.StatusUnauthorized, object{"faultstring": "Token invalid."})
			return
		}
		var request commandRequest
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			writeJSON(w, http.StatusBadRequest, object{"faultstring": err.Error()})
			return
		}
		started, known := a.execute(ctx, request)
		if !known {
			writeJSON(w, http.StatusBadRequest, object{"faultstring": "Unknown command: " + request.Name})
			return
		}
		writeJSON(w, http.StatusOK, started)
	})
	return mux
}

func (a *agent) execute(ctx context.Context, request commandRequest) (command, bool) {
	_, name, _ := strings.Cut(request.Name, ".")
	result := object{}
	switch name {
	case "get_clean_steps":
		result = offer("clean", cleanSteps)
	case "get_deploy_steps":
		result = offer("deploy", deploySteps)
	case "get_service_steps":
		result = offer("service", serviceSteps)
	case "execute_clean_step":
		return a.startStep(ctx, "clean", request), true
	case "execute_deploy_step":
		return a.startStep(ctx, "deploy", request), true
	case "execute_service_step":
		return a.startStep(ctx, "service", request), true
	case "get_partition_uuids":
		result = object{"root uuid": "0x1ab1ab00"}
	case "collect_system_logs":
		result = object{"system_logs": ""}
	case "install_bootloader", "sync":
	case "power_off":
		a.server.powerOff(SoftPowerOff)
	case "finalize_rescue":
		a.server.finalizeRescue(request.Params.RescuePassword)
	case "lockdown":
		a.server.mu.Lock()
		a.server.haltLocked()
		a.server.mu.Unlock()
	default:
		return command{}, false
	}
	done := command{Name: name, Status: statusSucceeded, Result: result}
	a.addCommand(done)
	return done, true
}

// startStep runs a step in the background. Ironic learns how it ended by
// listing the commands after a heartbeat.
func (a *agent) startStep(ctx context.Context, kind string, request commandRequest) command {
	started := command{Name: "execute_" + kind + "_step", Status: statusRunning}
	index := a.addCommand(started)
	a.steps.Go(func() {
		// Ironic reads a result only after a RAID step, and stores it as the node's raid_config.
		result := object{kind + "_step": request.Params.Step, kind + "_result": request.Params.Node.RAID}
		ended := command{Name: started.Name, Status: statusSucceeded, Result: result}
		if err := a.server.runStep(ctx, kind, request.Params.Step, request.Params.Node); err != nil {
			ended.Status, ended.Result = statusFailed, nil
			ended.Error = object{"type": "StepError", "code": http.StatusInternalServerError, "message": "Step failed", "details": err.Error()}
		}
		a.mu.Lock()
		a.commands[index] = ended
		a.mu.Unlock()
		select {
		case a.progress <- struct{}{}:
		default:
		}
	})
	return started
}

func (a *agent) addCommand(added command) (index int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.commands = append(a.commands, added)
	return len(a.commands) - 1
}

// commandList never returns nil, which Ironic could not iterate over.
func (a *agent) commandList() []command {
	a.mu.Lock()
	defer a.mu.Unlock()
	return append([]command{}, a.commands...)
}
