package datacenter

import (
	"net/http"
	"net/url"
	"strings"
)

// call is one request to Ironic.
type call struct {
	*Datacenter
	caller, method string
	// path begins with "v1".
	path  []string
	query url.Values
	body  []byte
}

type handler func() (reply, error)

func refusing(err error) handler { return func() (reply, error) { return reply{}, err } }

// id is the UUID or name in a path such as /v1/nodes/ID/states.
func (c *call) id() string { return c.path[2] }

// pattern is the request in a form such as "PUT nodes/*/traits/*".
func (c *call) pattern() string {
	parts := append([]string{}, c.path[1:]...)
	if len(parts) > 1 && parts[1] != "detail" {
		parts[1] = "*"
	}
	if len(parts) == 4 && parts[2] == "traits" {
		parts[3] = "*"
	}
	return c.method + " " + strings.Join(parts, "/")
}

// route finds the request's handler, and does the part of a PATCH that comes before the lock.
func (c *call) route() handler {
	if c.path[0] != "v1" {
		return refusing(errNoRoute())
	}
	pattern := c.pattern()
	switch pattern {
	case "GET ":
		return func() (reply, error) { return ok(object{"id": "v1"}) }
	case "GET drivers/*":
		return c.getDriver
	case "GET nodes", "GET nodes/detail":
		return c.listNodes
	case "POST nodes":
		return c.createNode
	case "PATCH nodes/*":
		return c.patchNode()
	case "GET ports", "GET ports/detail":
		return c.listPorts
	case "POST ports":
		return c.createPort
	case "GET ports/*", "PATCH ports/*", "DELETE ports/*":
		return c.onPort
	case "GET portgroups", "GET portgroups/detail":
		return c.listPortGroups
	case "POST portgroups":
		return c.createPortGroup
	case "GET portgroups/*", "PATCH portgroups/*", "DELETE portgroups/*":
		return c.onPortGroup
	case "GET chassis", "GET chassis/detail":
		return c.listChassis
	case "POST chassis":
		return c.createChassis
	case "GET chassis/*", "DELETE chassis/*":
		return c.onChassis
	case "PATCH chassis/*":
		return c.patchChassis()
	}
	serve, found := nodeRoutes[pattern]
	if !found {
		return refusing(errNoRoute())
	}
	return func() (reply, error) {
		n, err := c.db.node(c.id())
		if err != nil {
			return reply{}, err
		}
		return serve(c, n)
	}
}

func errNoRoute() error { return refuse(http.StatusNotFound, "Not Found") }

var nodeRoutes = map[string]func(*call, *node) (reply, error){
	"GET nodes/*":                        (*call).getNode,
	"DELETE nodes/*":                     (*call).deleteNode,
	"GET nodes/*/states":                 (*call).getStates,
	"PUT nodes/*/states/provision":       (*call).provision,
	"PUT nodes/*/states/power":           (*call).setPower,
	"PUT nodes/*/states/raid":            (*call).setRAIDTarget,
	"PUT nodes/*/maintenance":            (*call).setMaintenance,
	"DELETE nodes/*/maintenance":         (*call).setMaintenance,
	"GET nodes/*/traits":                 (*call).getTraits,
	"PUT nodes/*/traits":                 (*call).changeTraits,
	"DELETE nodes/*/traits":              (*call).changeTraits,
	"PUT nodes/*/traits/*":               (*call).changeTraits,
	"DELETE nodes/*/traits/*":            (*call).changeTraits,
	"GET nodes/*/history":                (*call).getHistory,
	"GET nodes/*/inventory":              (*call).getInventory,
	"GET nodes/*/bios":                   (*call).getBIOS,
	"GET nodes/*/firmware":               (*call).getFirmware,
	"GET nodes/*/validate":               (*call).validate,
	"GET nodes/*/vifs":                   (*call).getVIFs,
	"GET nodes/*/vmedia":                 (*call).getMedia,
	"POST nodes/*/vmedia":                (*call).changeMedia,
	"DELETE nodes/*/vmedia":              (*call).changeMedia,
	"GET nodes/*/management/boot_device": (*call).getBootDevice,
	"PUT nodes/*/management/boot_device": (*call).setBootDevice,
	"GET nodes/*/management/indicators":  (*call).getIndicators,
}
