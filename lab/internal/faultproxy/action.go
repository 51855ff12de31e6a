package faultproxy

import "net/http"

// Action is the fate of one request. The zero value passes it on.
type Action struct {
	dropRequest bool
	dropReply   bool
	answer      *reply
	afterReply  func()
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
	header := http.Header{"Content-Type": {"application/json"}}
	return Action{answer: &reply{status: status, header: header, body: []byte(body)}}
}

// AfterReply calls callback once Ironic has answered and before the client
// hears of it: the worst moment for the client to be killed.
func AfterReply(callback func()) Action {
	return Action{afterReply: callback}
}
