package terraform

import (
	"context"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/app"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Action is what a change does to its resource. A replacement is a Destroy and a Create.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Destroy Action = "destroy"
)

// Change is one step of a plan.
type Change struct {
	Address Address
	Action  Action
	app.Announcement
	// TakesHost says that a claim may take a host, and ErasesNewHost that the plan announces the erase of that host.
	TakesHost, ErasesNewHost bool
	// Config is nil for a destroy that replaces nothing. Prior is nil for a create.
	Config Config
	Prior  Instance
	// Replacing is set on both halves of a replacement, and Tainted if a taint is its reason.
	Replacing, Tainted bool
	// Deposes is set on the create of a create_before_destroy, and Deposed on its destroy.
	Deposes, Deposed bool

	resource Resource
	// installs says that a claim's install_id is not known until apply.
	installs bool
	apply    applier
}

// Plan is a saved plan.
type Plan struct {
	app.Report
	Changes []*Change
	// State is the refreshed state, which an apply saves even if there is no change.
	State State
}

// Options are the flags of a plan.
type Options struct {
	Replace []Address
	// Target, if set, limits the plan to that resource.
	Target Address
}

type planRequest struct {
	// prior is nil for a create.
	prior Instance
	// replaces says that a create is known to be a replacement. Terraform does not say so if a taint is the reason.
	replaces bool
	// hostUnknown and installUnknown are for an Attachment whose claim may move or install.
	hostUnknown, installUnknown bool
}

type destroyRequest struct {
	// replacing says that the destroy is half of a replacement.
	replacing, tainted bool
	// successor is what the plan of a claim's create passes on to the destroy that comes before it, or nil.
	successor *app.Successor
}

type applier func(ctx context.Context, a *app.App, timeout time.Duration) Outcome

type planned struct {
	app.Report
	app.Announcement
	replaces, takesHost, erasesNewHost, installs bool
	successor                                    *app.Successor
	apply                                        applier
}

// MakePlan refreshes the state and plans the configuration. The plan must not be applied if it has an error.
func MakePlan(ctx context.Context, a *app.App, configuration Configuration, state State, options Options) (plan *Plan) {
	plan = &Plan{State: state.Clone()}
	defer recoverInto(&plan.Report)
	p := planner{Plan: plan, app: a, configuration: configuration, options: options, done: map[Address]bool{}}
	p.refresh(ctx, p.State.Objects)
	if p.refresh(ctx, p.State.Deposed); p.Failed() {
		return p.Plan
	}
	for _, address := range sortedKeys(p.State.Deposed) {
		p.destroy(address, p.State.Deposed[address], nil, nil).Deposed = true
	}
	for _, address := range sortedKeys(p.State.Objects) {
		if _, declared := configuration[address]; !declared && p.targets(address) {
			p.destroy(address, p.State.Objects[address], nil, nil)
		}
	}
	for _, address := range sortedKeys(configuration) {
		if p.targets(address) {
			p.declared(ctx, address)
		}
	}
	return p.Plan
}

type planner struct {
	*Plan
	app           *app.App
	configuration Configuration
	options       Options
	done          map[Address]bool
}

func (p planner) targets(address Address) bool {
	return p.options.Target == "" || p.options.Target == address
}

func (p planner) note(report app.Report) {
	p.Errors, p.Warnings = append(p.Errors, report.Errors...), append(p.Warnings, report.Warnings...)
}

func (p planner) refresh(ctx context.Context, objects map[Address]Object) {
	for _, address := range sortedKeys(objects) {
		if !p.targets(address) {
			continue
		}
		object := objects[address]
		instance, report := object.refresh(ctx, p.app)
		if p.note(report); report.Failed() {
			return
		}
		object.Instance = instance
		if objects[address] = object; instance == nil {
			delete(objects, address)
		}
	}
}

// add puts a change into the plan, unless it has nothing to do.
func (p planner) add(change *Change, result planned) *Change {
	change.Announcement, change.apply = result.Announcement, result.apply
	change.TakesHost, change.ErasesNewHost, change.installs = result.takesHost, result.erasesNewHost, result.installs
	p.note(result.Report)
	if failure := result.Failure; result.Refused && failure != nil {
		p.Errors = append(p.Errors, app.Message{Summary: failure.Summary(), Detail: failure.Detail(), Failure: failure})
	} else if result.Refused && !result.Failed() {
		p.note(refusal("The plan of "+string(change.Address)+" is refused", "Correct the configuration."))
	}
	if result.Acts {
		p.Changes = append(p.Changes, change)
	}
	return change
}

func (p planner) destroy(address Address, object Object, next Config, successor *app.Successor) *Change {
	change := &Change{
		Address: address, Action: Destroy, Config: next, Prior: object.Instance, Replacing: next != nil, Tainted: object.Tainted,
		resource: Resource{DependsOn: object.dependsOn, Timeout: object.timeout},
	}
	return p.add(change, object.planDestroy(destroyRequest{replacing: next != nil, successor: successor, tainted: object.Tainted}))
}

// declared plans a resource of the configuration, after those that it depends on.
func (p planner) declared(ctx context.Context, address Address) {
	resource, found := p.configuration[address]
	if !found || p.done[address] {
		return
	}
	p.done[address] = true
	for _, dependency := range resource.dependencies() {
		p.declared(ctx, dependency)
	}
	config, request := p.evaluate(resource)
	object, exists := p.State.Objects[address]
	if exists && !object.Tainted && !slices.Contains(p.options.Replace, address) {
		update := request
		update.prior = object.Instance
		if result := config.plan(ctx, p.app, update); !result.replaces {
			p.add(&Change{Address: address, Action: Update, Config: config, Prior: object.Instance, resource: resource}, result)
			return
		}
	}
	// State has room for one deposed object at an address, so a second replacement destroys first.
	_, occupied := p.State.Deposed[address]
	deposes := exists && resource.CreateBeforeDestroy && !occupied
	request.replaces = exists && !object.Tainted
	result := config.plan(ctx, p.app, request)
	if deposes {
		p.destroy(address, object, config, nil).Deposed = true
	} else if exists {
		p.destroy(address, object, config, result.successor)
	}
	create := &Change{Address: address, Action: Create, Config: config, Replacing: exists, Tainted: object.Tainted, Deposes: deposes, resource: resource}
	p.add(create, result)
}

// evaluate resolves the reference to a claim, as far as the plan of that claim leaves it known.
func (p planner) evaluate(resource Resource) (Config, planRequest) {
	if resource.On == "" {
		return resource.Config, planRequest{}
	}
	var request planRequest
	host, installID := p.State.placeOf(resource.On)
	for _, change := range p.Changes {
		if change.Address == resource.On && change.TakesHost {
			host, request.hostUnknown = spec.ID{}, true
		}
		if change.Address == resource.On && change.installs {
			installID, request.installUnknown = "", true
		}
	}
	return resource.Config.(Attachment).At(host, installID), request
}

// placeOf is the attributes host and install_id of a claim.
func (s State) placeOf(claim Address) (spec.ID, string) {
	state, _ := s.Objects[claim].Instance.(ClaimState)
	return state.Host, state.InstallID
}
