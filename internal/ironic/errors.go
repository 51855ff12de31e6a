package ironic

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// Kind says what went wrong with a request.
type Kind int

// Kinds of error.
const (
	// Rejected is a refusal that trying again does not change.
	Rejected Kind = iota
	// Locked, InTransition and Associated are Ironic's three kinds of 409. The first two pass.
	Locked
	InTransition
	Associated
	// Outdated means that the node was not as the request assumed: another state, or a name already taken.
	Outdated
	// NameTaken is Outdated for a node's name.
	NameTaken
	// InvalidName is a name that no node can have, and Unsupported a request that the node's driver does not take.
	InvalidName
	Unsupported
	// NotFound is Ironic's own 404, never a proxy's.
	NotFound
	// Overloaded is Ironic's 503.
	Overloaded
	// Internal is Ironic's 500, which is also how it reports a BMC's errors.
	Internal
	// Unreachable means that no answer came from Ironic itself, so a write may or may not have happened.
	Unreachable
	Unauthorized
	Forbidden
	BadCertificate
	// WrongServer means that something else answers at the URL.
	WrongServer
	TooOld
)

// Error is a failed request, with Ironic's reason as plain text and secrets removed.
type Error struct {
	Kind   Kind
	Reason string
	advice string
}

func (e *Error) Error() string { return e.Reason }

// Is tells the core whether trying again can help.
func (e *Error) Is(target error) bool {
	switch e.Kind {
	case Locked, InTransition, Overloaded:
		return target == step.ErrBusy
	case Unreachable:
		return target == step.ErrNoAnswer
	case Forbidden:
		return target == step.ErrForbidden
	case Internal:
		return target == step.ErrConflict || target == step.ErrInternal
	case Associated, Outdated, NameTaken, NotFound:
		return target == step.ErrConflict
	default:
		return false
	}
}

var adviceByKind = map[Kind]string{
	Unreachable: "Check the endpoint, and that Ironic is running. Then apply again: work that has begun is resumed.",
	TooOld:      "Upgrade Ironic to 21.4 (OpenStack 2023.1) or later.",
}

// Advice says what to do, if the kind of error tells.
func (e *Error) Advice() string { return cmp.Or(e.advice, adviceByKind[e.Kind]) }

// IsForbidden reports whether Ironic's policy keeps the credentials from the request.
func IsForbidden(err error) bool { return isKind(err, Forbidden) }

// IsInvalidName reports whether Ironic has refused a text as the name of a node.
func IsInvalidName(err error) bool { return isKind(err, InvalidName) }

// conductorAddress finds the conductor in what the API says when its JSON-RPC call does not get through.
var conductorAddress = regexp.MustCompile(`^Unable to establish connection to (https?://[^\s/]+?):? `)

func isKind(err error, kind Kind) bool {
	var e *Error
	return errors.As(err, &e) && e.Kind == kind
}

func (c *Client) classify(err error) error {
	var (
		renewal *gophercloud.ErrUnableToReauthenticate
		reply   gophercloud.ErrUnexpectedResponseCode
	)
	switch {
	case err == nil:
		return nil
	case errors.As(err, &renewal):
		return c.classifyLogin(renewal.ErrReauth)
	case !errors.As(err, &reply):
		return c.ironic().classifyTransport(err)
	}
	failure := cmp.Or(c.ironic().classifyGateway(reply), c.classifyReply(reply.Actual, reply.Body))
	failure.Reason = c.secrets.redact(failure.Reason)
	switch failure.Kind {
	case Unauthorized:
		failure.advice = c.adviseOnLogin(reply.ResponseHeader.Get("WWW-Authenticate"))
	case Forbidden:
		failure.advice = c.adviseOnRoles(refusedRule.FindString(failure.Reason))
	}
	return failure
}

func (c *Client) classifyReply(status int, body []byte) *Error {
	reason, fromIronic := parseErrorBody(body)
	failure := &Error{Reason: reason}
	says := func(phrase string) bool { return strings.Contains(reason, phrase) }
	if !fromIronic {
		failure.Reason = fmt.Sprintf("%s answered %d %s", c.ironic().url, status, http.StatusText(status))
	}

	switch {
	case status == http.StatusUnauthorized:
		failure.Kind, failure.Reason = Unauthorized, "Ironic did not accept the credentials (401): "+failure.Reason
	case status == http.StatusForbidden && !says("is protected"):
		failure.Kind, failure.Reason = Forbidden, "Ironic does not allow this (403): "+failure.Reason
	case says("Disallowed by operator configuration"): // a step that [api] disallow_deploy_steps or its like names
		failure.Kind = Forbidden
	case says("requires a scope of"): // Ironic answers 500 to this
		rule, _, _ := strings.Cut(reason, `": `)
		failure.Kind, failure.Reason = Forbidden, "Ironic does not allow this to a project's credentials: its policy keeps "+strings.Trim(rule, `"`)+" for the system"
	case status == http.StatusInternalServerError && conductorAddress.MatchString(reason):
		failure.Kind, failure.Reason = Unreachable, "Ironic's API cannot reach the node's conductor at "+conductorAddress.FindStringSubmatch(reason)[1]
		failure.advice = "Start that conductor, or wait until Ironic has given its nodes to another. Then apply again: work that has begun is resumed."
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable && fromIronic:
		failure.Kind = Overloaded
	case !fromIronic && status >= http.StatusInternalServerError, says("database is locked"), says("Deadlock found"):
		failure.Kind = Unreachable
	case !fromIronic:
		return c.ironic().impostor(fmt.Sprintf("it answered %d %s", status, http.StatusText(status)))
	case status == http.StatusNotFound && says("could not be found"), status == http.StatusNotFound && says("not found"):
		failure.Kind = NotFound
	case status == http.StatusConflict && says("is locked"), status == http.StatusConflict && says("presently locked"):
		failure.Kind = Locked
	case status == http.StatusConflict && (says("transition is in progress") || says("while it is in state")):
		failure.Kind = InTransition
	case status == http.StatusConflict && says("associated with"):
		failure.Kind = Associated
	case status == http.StatusConflict && says("A node with name"):
		failure.Kind = NameTaken
	case status == http.StatusBadRequest && (says("Expected a logical name or UUID") || says("Expected UUID or name")):
		failure.Kind = InvalidName
	case status != http.StatusConflict && says("does not support"):
		failure.Kind = Unsupported
	case status == http.StatusConflict, says("while it is in state"), says("in maintenance mode"), says("non-existent object"),
		says("Couldn't apply patch"):
		failure.Kind = Outdated
	case status >= http.StatusInternalServerError:
		failure.Kind = Internal
	}
	return failure
}

// parseErrorBody reads Ironic's three shapes of error: its usual one and that of a wrong API version, which both hold
// JSON inside a string, and that of its authentication layer.
func parseErrorBody(body []byte) (reason string, fromIronic bool) {
	var outer struct {
		Message string `json:"error_message"`
		Error   struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	if json.Unmarshal(body, &outer) != nil {
		return "", false
	}
	var inner struct {
		Fault       string `json:"faultstring"`
		Description string `json:"description"`
		Title       string `json:"title"`
	}
	_ = json.Unmarshal([]byte(outer.Message), &inner) // a message that is not JSON is itself the reason
	reason = cmp.Or(inner.Fault, inner.Description, inner.Title, outer.Message, outer.Error.Message)
	// A database error goes on to quote its SQL and the values in it.
	for _, tail := range []string{"\nTraceback", "[SQL:"} {
		reason, _, _ = strings.Cut(reason, tail)
	}
	reason = strings.TrimSpace(reason)
	return reason, reason != ""
}
