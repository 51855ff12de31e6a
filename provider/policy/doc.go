// Package policy is the resource baremetal_host_deploy_policy.
package policy
