// Package core runs goals. Reconciler.Run observes a node, takes the goal's next step and repeats. Foresee runs the
// same loop against a model of Ironic, so that a plan can say what apply will do. The rules that hold for every write
// belong here. What to do for one kind of resource belongs in that resource's package.
//
// Everything that must outlive a process is kept in Ironic. A run remembers only what it has tried and how long it has
// waited.
package core
