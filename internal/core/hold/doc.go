// Package hold decides the steps of a power hold, which keeps a host off for as long as it exists.
package hold
