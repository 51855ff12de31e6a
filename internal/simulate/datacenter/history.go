package datacenter

import (
	"strings"
	"time"
)

type historyEvent struct {
	uuid, severity, kind, event, conductor string
	createdAt                              time.Time
}

func (e *historyEvent) field(name string) any {
	switch name {
	case "uuid":
		return &e.uuid
	case "severity":
		return &e.severity
	case "event_type":
		return &e.kind
	case "event":
		return &e.event
	case "conductor":
		return &e.conductor
	case "created_at":
		return &e.createdAt
	}
	return nil
}

var history = collection{
	name: "history", kind: "Node history record", brief: "uuid,created_at,severity,event", full: "uuid,created_at,severity,event,event_type,conductor",
}

// getHistory cuts long events short, unless detail is asked for.
func (c *call) getHistory(n *node) (reply, error) {
	const briefLength = 255
	events := cloneAll(n.history)
	for _, e := range events {
		if len(e.event) > briefLength && !isTrue(c.query.Get("detail")) {
			e.event = e.event[:briefLength-4] + "..."
		}
	}
	return list(c, &history, events, nil)
}

func (t *task) record(severity, kind, event string) {
	if !t.profile.NoHistory {
		t.n.history = append(t.n.history, &historyEvent{t.newUUID(), severity, kind, event, conductorHost, t.stamp()})
	}
}

// recordError sets last_error too.
func (t *task) recordError(kind, event string) {
	t.n.lastError = event
	t.record("ERROR", kind, event)
}

// flowName is what the history calls the task: as a type of event, and as the first words of a sentence.
func (t *task) flowName() (kind, title string) {
	switch {
	case t.flow == deploying:
		return "deployment", "Deployment"
	case t.flow == servicing:
		return "servicing", "Servicing"
	case t.manual():
		return "manual_cleaning", "Manual Cleaning"
	}
	return "automated_cleaning", "Automated Cleaning"
}

// listedSteps quotes driver_internal_info. A cleaning or servicing has emptied that by the time it records its end.
func (t *task) listedSteps() string {
	steps, _ := t.n.internal[t.flow.stepKind+"_steps"].([]any)
	return "steps=" + python(steps)
}

func (t *task) recordStart() {
	kind, title := t.flowName()
	t.record("INFO", kind+"_start", "Starting "+strings.ToLower(title)+" with "+t.listedSteps())
}

func (t *task) recordEnd() {
	kind, title := t.flowName()
	t.record("INFO", kind+"_end", title+" completed successfully with "+t.listedSteps())
}

// recordFailedStep is for a step that fails in the conductor. One that fails in the agent leaves no such event.
func (t *task) recordFailedStep(name string) {
	kind, title := t.flowName()
	t.recordError(kind+"_end", title+" aborted at step '"+name+"' with "+t.listedSteps())
}
