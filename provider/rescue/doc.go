// Package rescue is the resource baremetal_rescue.
package rescue
