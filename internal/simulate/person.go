package simulate

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// personVerbs are what a person, or another tool, does to a node through Ironic's API. Ironic may refuse any of them.
var personVerbs = map[string]func(h hand){
	"abort":    func(h hand) { h.move("abort", nil) },
	"manage":   func(h hand) { h.move("manage", nil) },
	"provide":  func(h hand) { h.move("provide", nil) },
	"undeploy": func(h hand) { h.move("deleted", nil) },
	// clean runs a step that changes no disk, and erase one that overwrites them all.
	"clean": func(h hand) { h.clean("erase_pstore") },
	"erase": func(h hand) { h.clean("erase_devices") },
	// deploy is another tool, which takes a node only if Ironic offers it. With bind=yes it sets instance_uuid.
	"deploy": func(h hand) {
		if n := h.node(); n.State == "available" && n.InstanceUUID == "" && !n.Maintenance && !n.Retired && h.describeImage() {
			h.move("active", nil)
		}
	},
	// deploy-prepared deploys a node on which a claim has described its image. With drive=yes it sends a config drive too.
	"deploy-prepared": func(h hand) {
		more := document{}
		if h.step.yes("drive") {
			more["configdrive"] = document{"user_data": ""}
		}
		if n := h.node(); n.State == "available" && n.InstanceUUID != "" {
			h.move("active", more)
		}
	},
	"rebuild": func(h hand) {
		if h.node().State == "active" && h.describeImage() {
			h.move("rebuild", document{"configdrive": document{"user_data": ""}})
		}
	},
	"power-off":       func(h hand) { h.send(http.MethodPut, "/states/power", document{"target": "power off"}, nil) },
	"maintain":        func(h hand) { h.send(http.MethodPut, "/maintenance", document{"reason": handReason}, nil) },
	"end-maintenance": func(h hand) { h.send(http.MethodDelete, "/maintenance", nil, nil) },
	// replace-traits is a tool that knows only its own traits.
	"replace-traits": func(h hand) { h.send(http.MethodPut, "/traits", document{"traits": []string{"CUSTOM_RACK_1"}}, nil) },
	// park is what an operator is advised to do about a release that no state will finish.
	"park": func(h hand) { h.send(http.MethodPut, "/traits/"+node.ReleaseFailedTrait, nil, nil) },
	// unbind is what an operator is advised to do about a binding that a backup has brought back.
	"unbind": func(h hand) {
		h.send(http.MethodPatch, "", []document{{"op": "remove", "path": "/instance_uuid"}}, nil)
	},
	"eject": func(h hand) { h.send(http.MethodDelete, "/vmedia", nil, nil) },
	// fill-traits adds traits until the node has room for only two more.
	"fill-traits": func(h hand) {
		var found struct{ Traits []string }
		for h.send(http.MethodGet, "/traits", nil, &found); len(found.Traits) < 48; {
			found.Traits = append(found.Traits, "CUSTOM_OTHER_"+strconv.Itoa(len(found.Traits)))
		}
		h.send(http.MethodPut, "/traits", document{"traits": found.Traits}, nil)
	},
	"remove-filled-traits": func(h hand) {
		var found struct{ Traits []string }
		h.send(http.MethodGet, "/traits", nil, &found)
		if kept := slices.DeleteFunc(slices.Clone(found.Traits), isFilledTrait); len(kept) < len(found.Traits) {
			h.send(http.MethodPut, "/traits", document{"traits": kept}, nil)
		}
	},
}

func isFilledTrait(trait string) bool { return strings.HasPrefix(trait, "CUSTOM_OTHER_") }

const (
	handReason = "by hand"
	// handBinding is the instance_uuid that another tool sets. Its last digit is the machine's.
	handBinding = "00000000-0000-4000-8000-00000000000"
	handPoll    = 130 * time.Millisecond
)

type document map[string]any

// hand sends a person's requests about one node.
type hand struct {
	ctx  context.Context
	site Site
	step Step
	url  string
}

func (p *player) hand(ctx context.Context, step Step) hand {
	return hand{ctx, p.site, step, p.site.Endpoint() + "/v1/nodes/" + p.nodeName(step.Target)}
}

func (p *player) nodeName(machine string) string {
	return spec.ID{Namespace: p.actors[operator].namespace, Name: machine}.NodeName()
}

// handNode is what a person reads of a node.
type handNode struct {
	State             string   `json:"provision_state"`
	InstanceUUID      string   `json:"instance_uuid"`
	Reservation       string   `json:"reservation"`
	Maintenance       bool     `json:"maintenance"`
	MaintenanceReason string   `json:"maintenance_reason"`
	Retired           bool     `json:"retired"`
	Traits            []string `json:"traits"`
}

func (n handNode) busy() bool {
	return n.Reservation != "" || strings.HasSuffix(n.State, "ing") || strings.Contains(n.State, "wait")
}

func (h hand) node() (n handNode) {
	h.send(http.MethodGet, "?fields=provision_state,instance_uuid,reservation,maintenance,maintenance_reason,retired,traits", nil, &n)
	return n
}

// send tries again while the node is locked, as Ironic's own client does. It reports whether Ironic accepted.
func (h hand) send(method, path string, body, reply any) bool {
	var content []byte
	if body != nil {
		content, _ = json.Marshal(body) // a document always encodes
	}
	for range 8 {
		request, err := http.NewRequestWithContext(h.ctx, method, h.url+path, bytes.NewReader(content))
		if err != nil {
			return false
		}
		request.Header = http.Header{"Content-Type": {"application/json"}, "X-Openstack-Ironic-Api-Version": {"latest"}}
		response, err := h.site.Send(person, request, func() {})
		if err != nil {
			return false
		}
		if reply != nil {
			_ = json.NewDecoder(response.Body).Decode(reply) // an error's body leaves the reply empty
		}
		if _ = response.Body.Close(); response.StatusCode != http.StatusConflict {
			return response.StatusCode < http.StatusMultipleChoices
		}
		time.Sleep(handPoll)
	}
	return false
}

// move asks for a change of provision state, and waits until Ironic has finished with it.
func (h hand) move(verb string, more document) {
	body := document{"target": verb}
	for key, value := range more {
		body[key] = value
	}
	if !h.send(http.MethodPut, "/states/provision", body, nil) {
		return
	}
	for deadline := time.Now().Add(h.site.Patience() / 8); h.node().busy() && time.Now().Before(deadline); {
		time.Sleep(handPoll)
	}
}

func (h hand) clean(step string) {
	h.move("clean", document{"clean_steps": []document{{"interface": "deploy", "step": step}}})
}

func (h hand) describeImage() bool {
	image := h.site.Image("foreign")
	patch := []document{
		{"op": "add", "path": "/instance_info/image_source", "value": image.URL},
		{"op": "add", "path": "/instance_info/image_os_hash_algo", "value": "sha256"},
		{"op": "add", "path": "/instance_info/image_os_hash_value", "value": image.Checksum},
	}
	if h.step.yes("bind") {
		patch = append(patch, document{"op": "add", "path": "/instance_uuid", "value": handBinding + h.step.Target[len(h.step.Target)-1:]})
	}
	return h.send(http.MethodPatch, "", patch, nil)
}
