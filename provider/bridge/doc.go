// Package bridge has what the resource packages share to connect Terraform's plugin framework to package app: schema
// attributes, the reader of configurations, the editor of plans, private state, identities, and the wording of
// warnings. It also has the adapters that serve several resources of one shape.
package bridge
