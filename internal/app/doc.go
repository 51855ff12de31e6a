// Package app has the operations on every resource, with no Terraform in them. The provider translates HCL to these
// calls, and any other caller that makes the same calls does what a user's run does.
//
// An App stands for one process. What outlives it is a resource's state, such as a Host or a Claim: the configuration
// as last applied, the ids, and a Memory. A run goes in three steps, and each may use a new App:
//
//  1. Refresh takes the state, and returns the next one.
//  2. Plan takes the configuration and the refreshed state, which is nil for a new resource. It only reads. It returns
//     an Announcement for the user, and a permit for the apply.
//  3. Apply takes the same configuration and state, and the permit. It returns the next state, and whether to save it.
//
// PlanDestroy and Destroy take only the state. An import returns a state that must be refreshed before it is planned.
// A timeout of zero means the operation's default limit.
package app
