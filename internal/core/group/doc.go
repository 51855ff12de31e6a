// Package group decides when a member of a group may go down, and where a new member goes. It also has the stages of a
// turn, which are shared by every resource that takes a claim's machine down.
//
// There is one rule. A member goes down only if the budget holds when every member that is not known to serve counts as
// down. A member is exempt only if it is known not to serve.
package group
