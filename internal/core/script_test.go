package core_test

import (
	"context"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// script is the model with faults at chosen points.
type script struct {
	*core.Model
	// refuse, if set, may answer a write with an error. meddle, if set, may change the node before each poll.
	refuse func(step.Write) error
	meddle func(*node.Node) error
	// verbs are those that the last run sent.
	verbs []node.Verb
}

func newScript(n *node.Node) *script { return &script{Model: core.NewModel(step.Observed{Node: n})} }

func (s *script) Write(ctx context.Context, seen *node.Node, w step.Write) (*node.Node, error) {
	if s.refuse != nil {
		if err := s.refuse(w); err != nil {
			return nil, err
		}
	}
	if request, ok := w.(step.SetState); ok {
		s.verbs = append(s.verbs, request.Verb)
	}
	return s.Model.Write(ctx, seen, w)
}

func (s *script) Await(ctx context.Context, ref string) (*node.Node, time.Duration, error) {
	if s.meddle != nil {
		s.Node = new(*s.Node)
		if err := s.meddle(s.Node); err != nil {
			return nil, 0, err
		}
	}
	return s.Model.Await(ctx, ref)
}

func (s *script) run(goal step.Goal) *step.Failure {
	s.verbs = nil
	_, failure := (&core.Reconciler{Ironic: s}).Run(context.Background(), goal)
	return failure
}

// apply and destroy make a plan first, and run with its permit.
func (s *script) apply(want claim.Spec) *step.Failure {
	want.Permit = want.UpdatePermit(s.Node)
	return s.run(want.Goal())
}

func (s *script) destroy(want claim.Spec) *step.Failure {
	want.Permit = want.ReleasePermit(s.Node)
	return s.run(want.ReleaseGoal())
}

// byHand sends verbs as a person would.
func byHand(n *node.Node, verbs ...node.Verb) *node.Node {
	for _, verb := range verbs {
		n = step.Finished(step.Accepted(n, step.SetState{Verb: verb}))
	}
	return n
}

var errForbidden = step.ErrForbidden

// systemMember may not turn automated cleaning off.
func systemMember(w step.Write) error {
	if update, ok := w.(step.UpdateNode); ok && update.AutomatedClean != nil {
		return errForbidden
	}
	return nil
}

// projectMember may set no traits either.
func projectMember(w step.Write) error {
	switch w.(type) {
	case step.AddTrait, step.RemoveTrait:
		return errForbidden
	}
	return systemMember(w)
}

// reserved binds a new claim to the node, with nothing installed.
func reserved(n *node.Node) (claim.Spec, *node.Node) {
	want := testClaim()
	want.HostUUID = n.UUID
	record := node.ClaimRecord{ID: want.ID, UID: want.UID, Manager: want.Manager}
	return want, step.Accepted(n, step.UpdateNode{Claim: &record, InstanceUUID: new(want.ID.Binding())})
}
