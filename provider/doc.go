// Package provider is the Terraform provider itself: its configuration, its connections, the list of what it offers,
// and its server. Each resource has a package of its own below this one. None of them decides anything about a
// machine: they translate between HCL and package app.
package provider
