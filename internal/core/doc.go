// Package core decides what to do to a bare metal host next.
//
// Each kind of object has a pure function from what is wanted and what was observed to one Step: NextHost,
// NextHostRemoval, NextClaim, NextRelease and so on. Reconciler.Run observes, takes that step and repeats. Foresee
// runs the same loop against a model in which every step succeeds, so that a plan can say what apply will do.
//
// Everything that must outlive a process is kept in Ironic. A run remembers only what it has already tried and how
// long it has waited, and losing that costs one more attempt at most.
package core
