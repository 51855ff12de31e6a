package ironic

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const (
	// softPowerSeconds is how long an operating system gets to shut down before the power is cut, as in Metal3.
	softPowerSeconds = 180
	// customStepPriority puts a custom deploy where Ironic would write the image.
	customStepPriority = 80
	// wipeStepPriority puts a wipe first among the steps that the agent runs.
	wipeStepPriority = 99
)

type provisionBody struct {
	Target       node.Verb         `json:"target"`
	ConfigDrive  *spec.ConfigDrive `json:"configdrive,omitempty"`
	DeploySteps  []stepJSON        `json:"deploy_steps,omitempty"`
	CleanSteps   []driverStepJSON  `json:"clean_steps,omitempty"`
	ServiceSteps []driverStepJSON  `json:"service_steps,omitempty"`
	Password     string            `json:"rescue_password,omitempty"`
}

type stepJSON struct {
	Interface string   `json:"interface"`
	Step      string   `json:"step"`
	Args      struct{} `json:"args"`
	Priority  int      `json:"priority"`
}

type powerBody struct {
	Target  node.PowerState `json:"target"`
	Timeout int             `json:"timeout,omitempty"`
}

// Write implements core.Ironic.
func (c *Client) Write(ctx context.Context, n *node.Node, w step.Write) (*node.Node, error) {
	if create, ok := w.(step.CreateNode); ok {
		return c.createNode(ctx, create)
	}
	if update, ok := w.(step.UpdateNode); ok {
		return c.updateNode(ctx, n, update)
	}
	defer c.fleet.wrote(n.UUID)

	under := func(method string, path ...string) request {
		return request{method: method, path: append([]string{"nodes", n.UUID}, path...)}
	}
	var r request
	switch w := w.(type) {
	case step.DeleteNode:
		err := c.send(ctx, under(http.MethodDelete))
		if err == nil {
			c.fleet.lost(n.UUID) // or the plan of its replacement would find the name taken
		}
		return nil, err
	case step.SetState:
		version, err := c.Connect(ctx)
		if err != nil {
			return nil, err
		}
		r = under(http.MethodPut, "states", "provision")
		r.body = c.provisionBody(n, w, version)
	case step.SetRAIDTarget:
		r = under(http.MethodPut, "states", "raid")
		r.body = raidTarget(w.RAID)
	case step.SetPower:
		body := powerBody{Target: w.Target}
		if w.Target == node.SoftPowerOff || w.Target == node.SoftReboot {
			body.Timeout = softPowerSeconds
		}
		r = under(http.MethodPut, "states", "power")
		r.body = body
	case step.StartMaintenance:
		r = under(http.MethodPut, "maintenance")
		r.body = spec.Settings{"reason": maintenanceReasons[w.For]}
	case step.EndMaintenance:
		r = under(http.MethodDelete, "maintenance")
	case step.InsertMedium:
		r = c.insertRequest(n, w.URL)
	case step.EjectMedium:
		r = ejectRequest(n)
	case step.SetBootDevice:
		r = bootDeviceRequest(n, w.Device)
	case step.AddTrait:
		r = under(http.MethodPut, "traits", w.Trait)
	case step.RemoveTrait:
		r = under(http.MethodDelete, "traits", w.Trait)
	case step.CreatePort:
		return nil, c.createPort(ctx, n, w.Port)
	case step.EnablePXE:
		r = request{method: http.MethodPatch, path: []string{"ports", w.Port.UUID}, body: patch{{"add", "/pxe_enabled", true}}}
	case step.UpdatePort:
		r = updatePortRequest(w)
	case step.CreatePortGroup:
		r = createPortGroupRequest(n, w.Group)
	case step.UpdatePortGroup:
		r = updatePortGroupRequest(w)
	case step.DeletePortGroup:
		r = request{method: http.MethodDelete, path: []string{"portgroups", w.UUID}}
	case step.AttachVIF:
		return nil, c.attachVIF(ctx, n, w.ID)
	case step.DetachVIF:
		r = under(http.MethodDelete, "vifs", w.ID)
	case step.DeletePort:
		r = request{method: http.MethodDelete, path: []string{"ports", w.Port.UUID}}
	default:
		return nil, fmt.Errorf("no request is known for %T", w)
	}
	return nil, c.send(ctx, r)
}

func (c *Client) provisionBody(n *node.Node, w step.SetState, version Version) provisionBody {
	body := provisionBody{Target: w.Verb, ConfigDrive: w.ConfigDrive, Password: w.RescuePassword}
	c.secrets.add(w.RescuePassword)
	if w.ConfigDrive != nil {
		c.secrets.add(w.ConfigDrive.UserData)
	}
	for _, component := range w.Steps.Flash {
		c.secrets.addURL(component.URL)
	}
	for _, change := range w.Steps.Settings {
		c.secrets.addSetting(change.Name, change.Value, change.Type)
	}
	switch w.Verb {
	case node.Clean:
		body.CleanSteps = driverStepsJSON(n, w, version)
	case node.Service:
		body.ServiceSteps = driverStepsJSON(n, w, version)
	}
	if w.KeepDisks {
		body.DeploySteps = stepsThatKeepDisks(n)
	}
	if w.CustomMethod != "" {
		body.DeploySteps = []stepJSON{{Interface: "deploy", Step: w.CustomMethod, Priority: customStepPriority}}
	}
	if w.Verb == node.Deploy && w.Steps.Erase != "" {
		body.DeploySteps = append(body.DeploySteps, stepJSON{Interface: "deploy", Step: eraseSteps[w.Steps.Erase], Priority: wipeStepPriority})
	}
	return body
}

func (c *Client) createNode(ctx context.Context, create step.CreateNode) (*node.Node, error) {
	changes, err := c.patchFor(&node.Node{}, create.Fields)
	if err != nil {
		return nil, err
	}
	if create.UUID != "" {
		changes.set("/uuid", create.UUID)
	}
	if shard := shardOf(create.Fields); shard != "" {
		changes.set("/shard", shard)
	}
	node, err := c.sendForNode(ctx, request{method: http.MethodPost, path: []string{"nodes"}, body: changes.document()})
	if create.UUID != "" {
		err = adviseOnTakenName(err)
	}
	return node, adviseOnFourByteCharacter(err, create.Fields)
}

func (c *Client) updateNode(ctx context.Context, node *node.Node, update step.UpdateNode) (*node.Node, error) {
	if update.Deployment != nil {
		version, err := c.Connect(ctx)
		if err != nil {
			return nil, err
		}
		update.Deployment = new(c.pinImage(ctx, *update.Deployment, version))
		update.Claim = withPinnedDigest(update.Claim, *update.Deployment)
	}
	changes, err := c.patchFor(node, update)
	if err != nil {
		return nil, err
	}
	r := request{method: http.MethodPatch, path: []string{"nodes", node.UUID}, body: changes}
	if update.Driver != nil {
		r.query = url.Values{"reset_interfaces": {"true"}}
	}
	turn := c.patching.of(node.UUID)
	if err := turn.enter(ctx); err != nil {
		return nil, err
	}
	defer turn.leave()
	c.fleet.wrote(node.UUID)
	node, err = c.sendForNode(ctx, r)
	return node, adviseOnFourByteCharacter(adviseOnTakenName(err), update)
}

func (c *Client) patchFor(node *node.Node, update step.UpdateNode) (patch, error) {
	for _, secret := range update.Secrets {
		c.secrets.add(secret)
	}
	for _, value := range update.DriverInfo.Set {
		c.secrets.addURL(value)
	}
	if update.Deployment != nil {
		c.secrets.add(update.Deployment.PullSecret)
		c.HideImage(update.Deployment.Workload)
	}
	return nodePatch(node, update)
}

func (c *Client) sendForNode(ctx context.Context, r request) (*node.Node, error) {
	var reply nodeJSON
	r.reply = &reply
	if err := c.send(ctx, r); err != nil {
		return nil, err
	}
	return c.withLastError(ctx, c.fleet.saw(c.decodeNode(reply))), nil
}

func adviseOnTakenName(err error) error {
	if isKind(err, NameTaken) {
		return &Error{Kind: NameTaken, Reason: err.Error(), advice: "Another node has this host's name. Choose another name, " +
			"or, if that node is this machine, remove the host from state and import it."}
	}
	return err
}
