// Package hold is the resource baremetal_power_hold.
package hold
