package faultproxy

import "net/http"

// Action is the fate of one request. The zero value passes it on.
type Action struct {
	dropRequest   bool
	dropReply     bool
	withhold      bool
	answer        *reply
	replacement   *reply
	beforeRequest func()
	afterReply    func()
}

// followsIronic says whether the fault comes after Ironic has acted on the request.
func (a Action) followsIronic() bool {
	return a.dropReply || a.replacement != nil || a.afterReply != nil
}

// Pass forwards the request and its reply.
func Pass() Action {
	return Action{}
}

// DropRequest cuts the connection; Ironic never sees the request.
func DropRequest() Action {
	return Action{dropRequest: true}
}

// DropReply lets Ironic act on the request, then cuts the connection.
func DropReply() Action {
	return Action{dropReply: true}
}

// Answer replies in Ironic's place; Ironic never sees the request.
func Answer(status int, body string) Action {
	return Action{answer: jsonReply(status, body)}
}

// ReplaceReply lets Ironic act on the request, then gives the client this reply in place of Ironic's.
func ReplaceReply(status int, body string) Action {
	return Action{replacement: jsonReply(status, body)}
}

// Withhold answers 504, as a gateway that gave up would, and keeps the request for Proxy.DeliverWithheld.
func Withhold() Action {
	return Action{withhold: true}
}

// BeforeRequest calls callback, and forwards the request when it returns. Other requests pass meanwhile.
func BeforeRequest(callback func()) Action {
	return Action{beforeRequest: callback}
}

// AfterReply calls callback once Ironic has answered and before the client
// hears of it: the worst moment for the client to be killed.
func AfterReply(callback func()) Action {
	return Action{afterReply: callback}
}

func jsonReply(status int, body string) *reply {
	return &reply{status: status, header: http.Header{"Content-Type": {"application/json"}}, body: []byte(body)}
}
