package step

// Step is the one thing to do next. The zero value means that there is nothing left to do.
type Step struct {
	// Name says what the step does, for logs and errors. No decision reads it.
	Name   string
	Action Action
	Key    Key
	// Optional lets the run go on when Ironic refuses the write, so that the next step can fall back.
	Optional bool
	// Privileged is like Optional, but only for a refusal by Ironic's policy.
	Privileged bool
	// Announces says that the write stores an intent.
	Announces bool
}

// Key identifies a step within a run, which counts attempts and waits by it.
type Key string

// Action is a Question, a Write, an Errand, a Wait, a Finish or a *Failure.
type Action interface{ isAction() }

// Wait lets time pass, then observes again.
type Wait struct{}

// Finish ends the run with success before the later stages have their say, with a warning if Notice is set.
type Finish struct{ Notice string }

func (Wait) isAction()   {}
func (Finish) isAction() {}

// Done is the step that finishes a run.
func Done(notice string) Step { return Step{Action: Finish{notice}} }

// Done reports whether the run is over and has succeeded.
func (s Step) Done() bool {
	_, finished := s.Action.(Finish)
	return finished || s.Action == nil
}

// Failed reports whether the step stops the run.
func (s Step) Failed() bool {
	_, failed := s.Action.(*Failure)
	return failed
}

// As gives the step a key by which a later decision can ask about it.
func (s Step) As(key Key) Step {
	if s.Key = key; s.Failed() {
		s.Action.(*Failure).Key = key
	}
	return s
}

// IfAllowed makes the step optional.
func (s Step) IfAllowed() Step {
	s.Optional = true
	return s
}

// IfPermitted lets the run go on if the credentials may not make the write. Any other refusal stops it.
func (s Step) IfPermitted() Step {
	s.Privileged = true
	return s
}

// Or is the step itself, unless that is zero.
func (s Step) Or(next Step) Step {
	if s.Action != nil {
		return s
	}
	return next
}

// OrElse is the step itself or, if that is zero, the step of the first stage that has one.
func (s Step) OrElse(stages ...func() Step) Step {
	for _, stage := range stages {
		if s.Action != nil {
			break
		}
		s = stage()
	}
	return s
}

// FirstOf returns the step of the first stage that has one.
func FirstOf(stages ...func() Step) Step { return Step{}.OrElse(stages...) }
