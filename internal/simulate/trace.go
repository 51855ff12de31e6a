package simulate

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// Detail says how much a trace tells.
type Detail int

// The levels of detail.
const (
	// NoTrace is the fastest.
	NoTrace Detail = iota
	// Writes tells the steps, the plans, each write, each event and each error's summary. It leaves out what depends on timing.
	Writes
	// Story adds the times, the provider's log, and the errors and warnings in full.
	Story
	// Everything adds each read.
	Everything
)

// trace is a history in words. A nil trace takes no notes.
type trace struct {
	detail Detail
	model  *model
	began  time.Time

	mu    sync.Mutex
	lines []string
}

func (t *trace) note(format string, args ...any) {
	if t == nil {
		return
	}
	line := fmt.Sprintf(format, args...)
	if t.detail >= Story {
		line = fmt.Sprintf("%10.6f %s", time.Since(t.began).Seconds(), line)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = append(t.lines, line)
}

func (t *trace) tells(detail Detail) bool { return t != nil && t.detail >= detail }

var effectWords = map[step.Effect]string{
	step.NoEffect: "no effect", step.ChangesPower: "changes power", step.Reboots: "reboots", step.RemovesSystem: "removes the system",
	step.ErasesRootDisk: "erases the root disk", step.ErasesAllDisks: "erases all disks",
}

// describe is what a plan says of a change.
func describe(change *terraform.Change) string {
	words := fmt.Sprintf("%s %s: %s", change.Action, change.Address, effectWords[change.Effect])
	if change.Erase != "" {
		words += " (" + string(change.Erase) + ")"
	}
	if change.ErasesNewHost {
		words += ", takes a host and erases it"
	} else if change.TakesHost {
		words += ", takes a host"
	}
	if change.MayAbandon {
		words += ", may abandon its host"
	}
	if change.Failure != nil {
		words += ", would fail"
	}
	return words
}

func (t *trace) plan(actor string, plan *terraform.Plan) {
	if t == nil {
		return
	}
	for _, change := range plan.Changes {
		t.note("  %s plans to %s", actor, describe(change))
	}
	t.report(actor, plan.Report)
}

func (t *trace) report(caller string, report app.Report) {
	if t == nil {
		return
	}
	for _, message := range report.Errors {
		t.message(caller, "error", message)
	}
	for _, message := range report.Warnings {
		t.message(caller, "warning", message)
	}
}

func (t *trace) message(caller, severity string, message app.Message) {
	if t.tells(Story) {
		message.Summary += ": " + strings.Join(strings.Fields(message.Detail), " ")
	}
	t.note("  %s: %s: %s", caller, severity, message.Summary)
}

var (
	anyUUID = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`)
	// stamps are the parts of a trait that are an id, a digest or a time.
	stamps = regexp.MustCompile(`_[0-9]{8}T[0-9]+Z|_P?[0-9A-F]{8}[0-9A-F_]*`)
)

// request returns the function that notes the request, given its reply.
func (t *trace) request(caller string, request *http.Request) func(*http.Response) {
	reads := request.Method == http.MethodGet || request.Method == http.MethodHead
	if t == nil || reads && !t.tells(Everything) {
		return func(*http.Response) {}
	}
	if reads {
		caller, _, _ = strings.Cut(caller, " ") // any operation may make a read that several share
	}
	target := anyUUID.ReplaceAllStringFunc(strings.TrimPrefix(request.URL.Path, "/v1/"), func(id string) string {
		if view, found := t.model.Node(id); found {
			return view.Name
		}
		return "*"
	})
	if !t.tells(Story) {
		target = stamps.ReplaceAllString(target, "_*")
	}
	line := strings.TrimSpace(fmt.Sprintf("%s: %s %s %s", caller, request.Method, target, gist(request)))
	return func(response *http.Response) {
		switch {
		case response == nil:
		case response.StatusCode < http.StatusBadRequest:
			t.note("    %s", line)
		case t.tells(Story):
			t.note("    %s: refused with %d", line, response.StatusCode)
		}
	}
}

// gist is the paths of a patch, or the target and the steps of a change of state.
func gist(request *http.Request) string {
	if request.GetBody == nil {
		return ""
	}
	body, err := request.GetBody()
	if err != nil {
		return ""
	}
	content, _ := io.ReadAll(body) // it is in memory
	var (
		words []string
		patch []struct{ Op, Path string }
		move  struct {
			Target     string
			CleanSteps []struct{ Step string } `json:"clean_steps"`
		}
	)
	if json.Unmarshal(content, &patch) != nil && json.Unmarshal(content, &move) == nil {
		words = append(words, move.Target)
	}
	for _, change := range patch {
		if !strings.Contains(change.Path, "/revision") {
			words = append(words, map[bool]string{true: "-"}[change.Op == "remove"]+change.Path[1:])
		}
	}
	for _, step := range move.CleanSteps {
		words = append(words, step.Step)
	}
	return strings.Join(words, " ")
}
