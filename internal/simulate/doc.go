// Package simulate runs the whole system in one process, on a false clock, repeatably from a seed. It is for tests.
//
// A Scenario is a list of steps by operators, tenants, a person and the world. Generate makes one from a seed, Run plays
// it on a model of Ironic and checks the provider's promises throughout, and Shrink cuts one that fails down to what
// matters. Play plays a scenario on any Site, such as the lab's real Ironic. README.md says how to use them.
package simulate
